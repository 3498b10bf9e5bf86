package sdk

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/intern"
	"github.com/allot/allot/internal/key"
	"github.com/allot/allot/internal/recode"
	"github.com/allot/allot/internal/role"
)

// A kind is all of a resource but how much of it there is. It is validated
// once, when it is made, and never written again.
//
// Resources merge when their kinds have the same key. Kinds are interned, so
// that usually shows as one pointer. Two kinds share a key only if they differ
// in what is not identity, such as the order of labels.
type kind struct {
	key   string // sorts by name first, and by allocation last
	start uint64 // key from its name on, for eight bytes; mostly they decide the order
	most  int64  // where an entry's number saturates
	*metadata
	allocation  *pb.Resource_AllocationInfo // or nil
	unallocated *kind                       // itself, if allocation is nil
}

// metadata is the part of a kind that its allocation does not change.
type metadata struct {
	name        string
	valueType   pb.Value_Type
	role        string // of the last reservation, or role.Any
	indivisible bool
	size        value        // of one copy, if indivisible
	msg         *pb.Resource // in the current format, with no value or allocation
	spelling    string       // the exact key of msg and size
}

// kinds finds a kind by its exact key. It keeps none alive, because a master
// sees new labels and volume ids for years.
var kinds intern.Table[kind]

// keyBuffer holds the usual key on the stack.
type keyBuffer [192]byte

func (k *kind) compare(o *kind) int {
	if k == o {
		return 0
	} else if k.start != o.start {
		return cmp.Compare(k.start, o.start)
	}
	return strings.Compare(k.key, o.key)
}

func (k *kind) same(o *kind) bool { return k == o || k.start == o.start && k.key == o.key }

func (m *metadata) isReserved() bool  { return m.role != role.Any }
func (m *metadata) isShared() bool    { return m.msg.Shared != nil }
func (m *metadata) isRevocable() bool { return m.msg.Revocable != nil }
func (m *metadata) isVolume() bool    { return m.msg.GetDisk().GetPersistence() != nil }

// mount says how a task mounts the volume. It is nil if nothing is said.
func (m *metadata) mount() *pb.Volume { return m.msg.GetDisk().GetVolume() }

func (m *metadata) allocatableTo(name string) bool {
	return !m.isReserved() || role.Within(name, m.role)
}

func isIndivisible(disk *pb.Resource_DiskInfo) bool {
	switch source := disk.GetSource(); {
	case disk.GetPersistence() != nil:
		return true
	case source.GetType() == pb.Resource_DiskInfo_Source_RAW:
		return source.Id != nil
	default:
		return source.GetType() == pb.Resource_DiskInfo_Source_MOUNT || source.GetType() == pb.Resource_DiskInfo_Source_BLOCK
	}
}

// kindOf returns the kind of m, given that its value is v. m's own value fields
// are ignored. A kind that is in use costs one lookup.
func kindOf(m *pb.Resource, v value) (*kind, error) {
	var buf keyBuffer
	spelling := appendKey(buf[:0], m, v, true)
	k := kinds.Get(append(spelling, key.Absent))
	if k == nil {
		var err error
		if k, err = newKind(m, v, string(spelling)); err != nil {
			return nil, invalid(m.GetName(), err)
		}
	}
	return k.allocated(m.AllocationInfo), nil
}

func appendKey(b []byte, m *pb.Resource, v value, exact bool) []byte {
	b = appendResourceKey(b, m, exact)
	if m.Disk != nil && isIndivisible(m.Disk) {
		b = v.appendKey(b)
	}
	return b
}

// newKind validates m, and interns its kind without an allocation.
func newKind(m *pb.Resource, v value, spelling string) (*kind, error) {
	if err := validateMetadata(m); err != nil {
		return nil, err
	}
	// Unlike a clone, this copies strings too, which may be parts of a long text.
	msg, err := recode.To[pb.Resource](m)
	if err != nil {
		return nil, err
	}
	msg.Scalar, msg.Ranges, msg.Set, msg.AllocationInfo = nil, nil, nil, nil
	exactKey := spelling + string(rune(key.Absent))
	if msg.Role != nil || msg.Reservation != nil {
		toCurrentFormat(msg)
		k, err := kindOf(msg, v)
		if err != nil {
			return nil, err
		}
		return kinds.Put(exactKey, k), nil
	}

	var buf keyBuffer
	k := &kind{
		key:      string(append(appendKey(buf[:0], msg, v, false), key.Absent)),
		most:     fixed.Max,
		metadata: &metadata{name: msg.GetName(), valueType: msg.GetType(), role: role.Any, msg: msg, spelling: exactKey[:len(spelling)]},
	}
	k.start, k.unallocated = binary.BigEndian.Uint64([]byte(k.key[2:10])), k
	if n := len(msg.Reservations); n > 0 {
		k.role = msg.Reservations[n-1].GetRole()
	}
	if isIndivisible(msg.Disk) {
		k.indivisible, k.size, k.most = true, v, maxCopies
	}
	return kinds.Put(exactKey, k), nil
}

// allocated returns k with the given allocation, which it copies, or with none.
func (k *kind) allocated(info *pb.Resource_AllocationInfo) *kind {
	k = k.unallocated
	if info == nil {
		return k
	}
	var buf keyBuffer
	exactKey := appendResourceAllocationInfoKey(append(buf[:0], k.spelling...), info, true)
	if known := kinds.Get(exactKey); known != nil {
		return known
	}
	name := string(exactKey)
	identity := appendResourceAllocationInfoKey(append(buf[:0], k.key[:len(k.key)-1]...), info, false)
	if info = proto.CloneOf(info); info.Role != nil {
		*info.Role = strings.Clone(*info.Role)
	}
	return kinds.Put(name, &kind{key: string(identity), start: k.start, most: k.most, metadata: k.metadata, allocation: info, unallocated: k})
}

// message returns a new message of this kind, with no value.
func (k *kind) message() *pb.Resource {
	m := proto.CloneOf(k.msg)
	m.AllocationInfo = proto.CloneOf(k.allocation)
	return m
}

// canonicalLabels is the one spelling of labels that are equal in any order,
// and where an empty value equals an absent one.
func canonicalLabels(m *pb.Labels) *pb.Labels {
	labels := make([]*pb.Label, len(m.GetLabels()))
	for i, l := range m.GetLabels() {
		if labels[i] = l; l != nil && l.Value != nil && *l.Value == "" {
			labels[i] = proto.CloneOf(l)
			labels[i].Value = nil
		}
	}
	slices.SortFunc(labels, func(a, b *pb.Label) int {
		return cmp.Or(strings.Compare(a.GetKey(), b.GetKey()), strings.Compare(a.GetValue(), b.GetValue()))
	})
	return &pb.Labels{Labels: labels}
}
