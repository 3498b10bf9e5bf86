package sdk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
	roles "github.com/allot/allot/internal/role"
	"github.com/allot/allot/internal/set"
	"github.com/allot/allot/internal/spans"
)

// A Need is one item of a [Request]. Most have only a Name and an Amount.
//
// With any of Disk, Root, Profile and Volume, it asks for one disk or volume,
// which comes back in [Fit.Disks], and its Name is "disk". Without them, "disk"
// is room for the sandbox: space on the root disk, in any number of pieces.
type Need struct {
	// Name is the resource's name, such as "cpus".
	Name string
	// Amount is how much of a scalar, or how many members of ranges or of a set,
	// whichever they are. Zero asks for nothing, except of a Volume.
	Amount float64
	// Spans asks for these very numbers, in place of an Amount.
	Spans []Span
	// Items asks for these very members of a set, in place of an Amount.
	Items []string

	// Role admits only what is reserved for that role, or with "*" only what is
	// unreserved. If it is empty, any reservation will do, and so will none.
	Role string
	// Revocable asks for revocable resources in place of ordinary ones.
	Revocable bool

	// Disk asks for Amount on one disk of this type. A disk that cannot be
	// divided is taken whole, and may be larger.
	Disk DiskType
	// Root narrows a PathDisk or a MountDisk to the one at this path.
	Root string
	// Profile asks for Amount on one disk that has this profile.
	Profile string
	// Volume asks for the existing persistent volume with this id, if it is at
	// least as large as Amount. Nothing else ever takes a volume.
	Volume string
}

// A DiskType is a sort of disk that a [Need] can ask for.
type DiskType string

// The types of disk. All but RootDisk are the types of a disk's source.
const (
	RootDisk  DiskType = "ROOT"  // holds the agent's work directory; has no source
	PathDisk  DiskType = "PATH"  // a directory, which can be divided
	MountDisk DiskType = "MOUNT" // a whole file system
	BlockDisk DiskType = "BLOCK" // a whole device
	RawDisk   DiskType = "RAW"   // storage that a provider has yet to prepare
)

// diskTypes is indexed by the type of a valid source, or by that of none.
var diskTypes = [...]DiskType{
	pb.Resource_DiskInfo_Source_UNKNOWN: RootDisk,
	pb.Resource_DiskInfo_Source_PATH:    PathDisk,
	pb.Resource_DiskInfo_Source_MOUNT:   MountDisk,
	pb.Resource_DiskInfo_Source_BLOCK:   BlockDisk,
	pb.Resource_DiskInfo_Source_RAW:     RawDisk,
}

// A need is a Need with an exact value.
type need struct {
	selector
	value
	owner int // forTask or forExecutor
}

// Whom a need is for.
const (
	forTask = iota
	forExecutor
)

// A selector is the part of a need that says which resources will do.
type selector struct {
	name, role string
	revocable  bool
	oneDisk    bool // whether disk is set
	disk       diskSelector
}

type diskSelector struct {
	diskType              DiskType
	root, profile, volume string
}

func (d diskSelector) matches(disk *pb.Resource_DiskInfo) bool {
	source := disk.GetSource()
	return (d.diskType == "" || d.diskType == diskTypes[source.GetType()]) &&
		(d.root == "" || d.root == source.GetPath().GetRoot() || d.root == source.GetMount().GetRoot()) &&
		(d.profile == "" || d.profile == source.GetProfile())
}

// exact copies and checks n.
func (n Need) exact() (need, error) {
	amount, err := thousandths(n.Amount)
	if err != nil {
		return need{}, err
	}
	v := value{n: amount}
	switch {
	case len(n.Spans) > 0 && len(n.Items) > 0, amount > 0 && len(n.Spans)+len(n.Items) > 0:
		return need{}, errors.New("give only one of Amount, Spans and Items")
	case len(n.Items) > 0:
		v = itemsValue(set.Merge(slices.Clone(n.Items)))
	case len(n.Spans) > 0:
		list := make([]spans.Span, len(n.Spans))
		for i, s := range n.Spans {
			list[i] = spans.Span(s)
			err = cmp.Or(err, list[i].Check())
		}
		v = spansValue(spans.Merge(list))
	}
	exact := need{selector: n.selector(), value: v}
	return exact, cmp.Or(err, exact.validate())
}

func (n Need) selector() selector {
	disk := diskSelector{n.Disk, n.Root, n.Profile, n.Volume}
	return selector{name: n.Name, role: n.Role, revocable: n.Revocable, oneDisk: disk != diskSelector{}, disk: disk}
}

func (n *need) validate() error {
	switch d := n.disk; {
	case n.name == "":
		return errors.New("it has no name")
	case n.oneDisk && n.name != "disk":
		return errors.New(`only "disk" has a type of disk, a root, a profile or a volume`)
	case n.oneDisk && n.members != nil:
		return errors.New("the size of a disk is a number")
	case d.diskType != "" && !slices.Contains(diskTypes[:], d.diskType):
		return fmt.Errorf("the type of disk is %.40q, not ROOT, PATH, MOUNT, BLOCK or RAW", d.diskType)
	case d.root != "" && d.diskType != PathDisk && d.diskType != MountDisk:
		return errors.New("only a PATH or MOUNT disk has a root")
	case d.profile != "" && d.diskType == RootDisk:
		return errors.New("the root disk has no profile")
	case d.volume != "" && n.revocable:
		return errors.New("a volume is never revocable")
	case n.role != "":
		return roles.Validate(n.role)
	}
	return nil
}

// public returns n as a new Need.
func (n *need) public() Need {
	return Need{
		Name: n.name, Amount: fixed.Float(n.n), Spans: Resource{size: n.value}.Spans(), Items: slices.Clone(n.items()),
		Role: n.role, Revocable: n.revocable,
		Disk: n.disk.diskType, Root: n.disk.root, Profile: n.disk.profile, Volume: n.disk.volume,
	}
}

// isPlain reports whether n is only a name and an amount.
func (n *need) isPlain() bool { return n.members == nil && n.role == "" && !n.revocable && !n.oneDisk }

// valueType returns the type of resource that n calls for. For a plain amount any will do.
func (n *need) valueType() (t pb.Value_Type, known bool) {
	switch {
	case n.spans() != nil:
		return pb.Value_RANGES, true
	case n.items() != nil:
		return pb.Value_SET, true
	}
	return pb.Value_SCALAR, n.oneDisk
}
