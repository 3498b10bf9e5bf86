package sdk

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	roles "github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/internal/value/set"
	"github.com/allot/allot/internal/value/spans"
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
	// Labels admits only what has all of these labels on its last reservation,
	// which may have others too. That is how a task finds its own reservation
	// again. A need without Labels may take from a labelled reservation; to
	// prevent that, see [Policy.Allow] and [Resource.IsLabelled].
	Labels map[string]string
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
	// ReadOnly has the task mount the Volume only to read. The volume in
	// [Fit.Taken] and [Fit.Disks] then says so, and the offer's is unchanged.
	ReadOnly bool
}

// A DiskType is a sort of disk that a [Need] can ask for.
type DiskType string

// The types of disk. All but RootDisk are the types of a disk's source.
const (
	// RootDisk holds the agent's work directory, and has no source.
	RootDisk DiskType = "ROOT"
	// PathDisk is a directory, which can be divided.
	PathDisk DiskType = "PATH"
	// MountDisk is a whole file system.
	MountDisk DiskType = "MOUNT"
	// BlockDisk is a whole device.
	BlockDisk DiskType = "BLOCK"
	// RawDisk is storage that a provider has yet to prepare.
	RawDisk DiskType = "RAW"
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
	owner needOwner
}

// A needOwner says whom a need is for.
type needOwner uint8

const (
	forTask needOwner = iota
	forExecutor
)

// A selector is the part of a need that says which resources will do.
type selector struct {
	name, role string
	labels     wantedLabels
	revocable  bool
	readOnly   bool
	oneDisk    bool // It is true if any field of disk is set.
	disk       diskSelector
}

func (s *selector) sameSelector(other *selector) bool {
	return s.name == other.name &&
		s.role == other.role &&
		s.revocable == other.revocable &&
		s.readOnly == other.readOnly &&
		s.disk == other.disk &&
		slices.Equal(s.labels, other.labels)
}

// admitsReservationsOf reports whether s admits every reservation that other does.
func (s *selector) admitsReservationsOf(other *selector) bool {
	return (s.role == "" || s.role == other.role) && other.labels.include(s.labels)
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
	wanted, err := n.value()
	if err != nil {
		return need{}, err
	}
	exact := need{selector: n.selector(), value: wanted}
	return exact, exact.validate()
}

// value copies and checks the amount or the members that n asks for.
func (n Need) value() (value, error) {
	amount, err := thousandths(n.Amount)
	if err != nil {
		return value{}, err
	}
	hasSpans, hasItems := len(n.Spans) > 0, len(n.Items) > 0
	switch {
	case hasSpans && hasItems, amount > 0 && (hasSpans || hasItems):
		return value{}, errors.New("give only one of Amount, Spans and Items")
	case hasItems:
		return itemsValue(set.Merge(slices.Clone(n.Items))), nil
	case !hasSpans:
		return value{n: amount}, nil
	}
	list := make([]spans.Span, len(n.Spans))
	for i, span := range n.Spans {
		list[i] = spans.Span(span)
		if err := list[i].Check(); err != nil {
			return value{}, err
		}
	}
	return spansValue(spans.Merge(list)), nil
}

func (n Need) selector() selector {
	disk := diskSelector{diskType: n.Disk, root: n.Root, profile: n.Profile, volume: n.Volume}
	return selector{
		name:      n.Name,
		role:      n.Role,
		labels:    newWantedLabels(n.Labels),
		revocable: n.Revocable,
		readOnly:  n.ReadOnly,
		oneDisk:   disk != diskSelector{},
		disk:      disk,
	}
}

func (n *need) validate() error {
	disk := n.disk
	switch {
	case n.name == "":
		return errors.New("it has no name")
	case n.oneDisk && n.name != "disk":
		return errors.New(`only "disk" has a type of disk, a root, a profile or a volume`)
	case n.oneDisk && n.members != nil:
		return errors.New("the size of a disk is a number")
	case disk.diskType != "" && !slices.Contains(diskTypes[:], disk.diskType):
		return fmt.Errorf("the type of disk is %.40q, not ROOT, PATH, MOUNT, BLOCK or RAW", disk.diskType)
	case disk.root != "" && disk.diskType != PathDisk && disk.diskType != MountDisk:
		return errors.New("only a PATH or MOUNT disk has a root")
	case disk.profile != "" && disk.diskType == RootDisk:
		return errors.New("the root disk has no profile")
	case disk.volume != "" && n.revocable:
		return errors.New("a volume is never revocable")
	case disk.volume == "" && n.readOnly:
		return errors.New("only a volume can be mounted read-only")
	case len(n.labels) > 0 && n.role == roles.Any:
		return errors.New("what is unreserved has no labels")
	case n.role != "":
		return roles.Validate(n.role)
	}
	return nil
}

// public returns n as a new Need.
func (n *need) public() Need {
	return Need{
		Name:      n.name,
		Amount:    fixed.Float(n.n),
		Spans:     publicSpans(n.spans()),
		Items:     slices.Clone(n.items()),
		Role:      n.role,
		Labels:    n.labels.public(),
		Revocable: n.revocable,
		Disk:      n.disk.diskType,
		Root:      n.disk.root,
		Profile:   n.disk.profile,
		Volume:    n.disk.volume,
		ReadOnly:  n.readOnly,
	}
}

// isAmountOnly reports whether n is no more than a name and an amount.
func (n *need) isAmountOnly() bool {
	return n.members == nil && n.role == "" && n.labels == nil && !n.revocable && !n.oneDisk
}

// valueType returns the type of resource that n calls for. It is not known for
// an amount, which may count a scalar, numbers in ranges or items of a set.
func (n *need) valueType() (valueType pb.Value_Type, known bool) {
	switch {
	case n.spans() != nil:
		return pb.Value_RANGES, true
	case n.items() != nil:
		return pb.Value_SET, true
	}
	return pb.Value_SCALAR, n.oneDisk
}
