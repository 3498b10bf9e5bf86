package sdk

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/intern"
	"github.com/allot/allot/internal/value/key"
	"github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/internal/wire/recode"
)

// A kind is all of a resource but how much of it there is. It is validated
// once, when it is made, and never written again.
//
// Resources merge when their kinds have the same key. Kinds are interned, so
// that usually shows as one pointer. Two kinds share a key only if they differ
// in what is not identity, such as the order of labels.
type kind struct {
	// key is the kind's identity. It sorts by name first, and by allocation last.
	key string
	// keyPrefix is the first eight bytes of key from the name on. They usually
	// decide the order of two kinds.
	keyPrefix uint64
	// most is the largest number that an entry of this kind can have.
	most int64
	*metadata
	// allocation is nil if the kind is not allocated to a role.
	allocation *pb.Resource_AllocationInfo
	// unallocated is the same kind without an allocation, which may be this one.
	unallocated *kind
}

// metadata is the part of a kind that its allocation does not change.
type metadata struct {
	name      string
	valueType pb.Value_Type
	// role is that of the last reservation, or role.Any if there is none.
	role        string
	indivisible bool
	// size is the value of one copy, if the resource is indivisible.
	size value
	// msg is the resource in the current format, with no value or allocation.
	msg *pb.Resource
	// bare says that msg has a name and a type, and nothing else.
	bare bool
	// exactKey encodes all of msg and size, whether it is identity or not.
	exactKey string
}

// kinds finds a kind by its exact key. It keeps none alive, because a master
// sees new labels and volume ids for years.
var kinds intern.Table[kind]

// keyBuffer holds the usual key on the stack.
type keyBuffer [192]byte

func (k *kind) compare(o *kind) int {
	if k == o {
		return 0
	}
	if k.keyPrefix != o.keyPrefix {
		return cmp.Compare(k.keyPrefix, o.keyPrefix)
	}
	return strings.Compare(k.key, o.key)
}

func (k *kind) same(o *kind) bool { return k == o || k.keyPrefix == o.keyPrefix && k.key == o.key }

// capped returns the sum of two numbers, which may have wrapped, cut down to k.most.
func (k *kind) capped(sum int64) int64 {
	if uint64(sum) <= maxCopies {
		return sum // No kind's bound is lower, so the kind need not be read.
	}
	return int64(min(uint64(sum), uint64(k.most)))
}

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
	source := disk.GetSource()
	switch {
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
	exactKey := appendKey(buf[:0], m, v, true)
	k := kinds.Get(append(exactKey, key.Absent))
	if k == nil {
		var err error
		k, err = newKind(m, v, string(exactKey))
		if err != nil {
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
func newKind(m *pb.Resource, v value, exactKey string) (*kind, error) {
	if err := validateMetadata(m); err != nil {
		return nil, err
	}
	// Unlike a clone, this copies strings too, which may be parts of a long text.
	msg, err := recode.To[pb.Resource](m)
	if err != nil {
		return nil, err
	}
	msg.Scalar, msg.Ranges, msg.Set, msg.AllocationInfo = nil, nil, nil, nil
	tableKey := exactKey + string(rune(key.Absent)) // The mark stands for the absent allocation.
	if msg.Role != nil || msg.Reservation != nil {
		toCurrentFormat(msg)
		k, err := kindOf(msg, v)
		if err != nil {
			return nil, err
		}
		return kinds.Put(tableKey, k), nil
	}

	var buf keyBuffer
	k := &kind{
		key:  string(append(appendKey(buf[:0], msg, v, false), key.Absent)),
		most: fixed.Max,
		metadata: &metadata{
			name:      msg.GetName(),
			valueType: msg.GetType(),
			role:      role.Any,
			msg:       msg,
			exactKey:  tableKey[:len(exactKey)],
		},
	}
	// The name comes after the marks that say that the message and its name are present.
	k.keyPrefix = binary.BigEndian.Uint64([]byte(k.key[2:10]))
	k.unallocated = k
	k.bare = proto.Size(msg) == proto.Size(&pb.Resource{Name: &k.name, Type: &k.valueType})
	if last := k.topReservation(); last != nil {
		k.role = last.GetRole()
	}
	if isIndivisible(msg.Disk) {
		k.indivisible = true
		k.size = v
		k.most = maxCopies
	}
	return kinds.Put(tableKey, k), nil
}

// allocated returns k with the given allocation, which it copies, or with none.
func (k *kind) allocated(info *pb.Resource_AllocationInfo) *kind {
	k = k.unallocated
	if info == nil {
		return k
	}
	var buf keyBuffer
	exactKey := appendResourceAllocationInfoKey(append(buf[:0], k.exactKey...), info, true)
	if known := kinds.Get(exactKey); known != nil {
		return known
	}
	tableKey := string(exactKey) // It is copied before the buffer is used again.
	identity := appendResourceAllocationInfoKey(append(buf[:0], k.key[:len(k.key)-1]...), info, false)
	info = proto.CloneOf(info)
	if info.Role != nil {
		*info.Role = strings.Clone(*info.Role)
	}
	return kinds.Put(tableKey, &kind{
		key:         string(identity),
		keyPrefix:   k.keyPrefix,
		most:        k.most,
		metadata:    k.metadata,
		allocation:  info,
		unallocated: k,
	})
}

// message returns a new message of this kind, with no value.
func (k *kind) message() *pb.Resource {
	var m *pb.Resource
	if k.bare {
		// Most resources are bare, and cloning one by reflection takes several times as long.
		m = &pb.Resource{Name: proto.String(k.name), Type: k.valueType.Enum()}
	} else {
		m = proto.CloneOf(k.msg)
	}
	if k.allocation != nil {
		m.AllocationInfo = proto.CloneOf(k.allocation)
	}
	return m
}

// canonicalLabels is the one spelling of labels that are equal in any order,
// and where an empty value equals an absent one.
func canonicalLabels(m *pb.Labels) *pb.Labels {
	labels := make([]*pb.Label, len(m.GetLabels()))
	for i, label := range m.GetLabels() {
		if label != nil && label.Value != nil && *label.Value == "" {
			label = proto.CloneOf(label)
			label.Value = nil
		}
		labels[i] = label
	}
	slices.SortFunc(labels, func(a, b *pb.Label) int {
		return cmp.Or(strings.Compare(a.GetKey(), b.GetKey()), strings.Compare(a.GetValue(), b.GetValue()))
	})
	return &pb.Labels{Labels: labels}
}
