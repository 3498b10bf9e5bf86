package sdk

import (
	"strconv"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/text"
)

// noRole stands for an allocation that names no role.
const noRole = "<none>"

// String returns r as Mesos logs it, in the order of [Resources.All], or "{}"
// if r is empty. [Parse] reads it back as an equal value.
//
// Where Mesos's form would lose or confuse part of a resource's identity, this
// one adds it or quotes it as Go does. It never holds a control character, or a
// secret that a volume carries. Nor does it hold a volume's mode or creator, so
// store JSON or messages instead.
func (r Resources) String() string {
	if r.IsEmpty() {
		return "{}"
	}
	return string(text.AppendList(nil, r.list(), "; ", appendEntry))
}

// MarshalText returns the text of [Resources.String].
func (r Resources) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// String returns r as [Resources.String] does, without a count of copies.
func (r Resource) String() string {
	if r.kind == nil {
		return "{}"
	}
	return string(appendResource(nil, r))
}

func appendEntry(b []byte, e entry) []byte {
	start := len(b)
	b = appendResource(b, e.resource())
	if e.kind.isShared() {
		return append(strconv.AppendInt(append(b, '<'), e.n, 10), '>')
	}
	one := b[start:]
	for range e.copies() - 1 {
		b = append(append(b, "; "...), one...)
	}
	return b
}

func appendResource(b []byte, r Resource) []byte {
	b = append(appendMetadata(text.AppendWord(b, r.Name()), r.kind), ':')
	switch r.Type() {
	case pb.Value_RANGES:
		return text.AppendSpans(b, r.size.spans())
	case pb.Value_SET:
		return text.AppendSet(b, r.size.items())
	default:
		return fixed.Append(b, r.size.n)
	}
}

func appendMetadata(b []byte, k *kind) []byte {
	m := k.msg
	if k.allocation != nil {
		if b = append(b, "(allocated: "...); k.allocation.Role == nil {
			b = append(b, noRole...)
		}
		b = append(appendOptional(b, "", k.allocation.Role), ')')
	}
	if k.isReserved() {
		b = append(text.AppendList(append(b, "(reservations: ["...), m.Reservations, ",", appendReservation), "])"...)
	}
	if m.ProviderId != nil {
		b = append(appendOptional(b, "(provider: ", m.ProviderId.Value), ')')
	}
	if m.Disk != nil {
		b = append(appendDisk(append(b, '['), m.Disk), ']')
	}
	if k.isRevocable() {
		b = append(b, "{REV}"...)
	}
	if k.isShared() {
		b = append(b, "<SHARED>"...)
	}
	return b
}

// appendOptional appends prefix and word, unless word is nil.
func appendOptional(b []byte, prefix string, word *string) []byte {
	if word == nil {
		return b
	}
	return text.AppendWord(append(b, prefix...), *word)
}

func appendReservation(b []byte, r *pb.Resource_ReservationInfo) []byte {
	b = append(append(b, '('), r.GetType().String()...)
	b = appendOptional(appendOptional(b, ",", r.Role), ",", r.Principal)
	if r.Labels != nil {
		b = appendLabels(append(b, ','), r.Labels)
	}
	return append(b, ')')
}

func appendLabels(b []byte, labels *pb.Labels) []byte {
	b = text.AppendList(append(b, '{'), canonicalLabels(labels).Labels, ", ", func(b []byte, l *pb.Label) []byte {
		return appendOptional(text.AppendWord(b, l.GetKey()), ": ", l.Value)
	})
	return append(b, '}')
}

func appendDisk(b []byte, disk *pb.Resource_DiskInfo) []byte {
	if disk.Source != nil {
		if b = appendSource(b, disk.Source); disk.Persistence == nil {
			return b // a volume's path here would read as the source's root
		}
		b = append(b, ',')
	}
	if disk.Persistence != nil {
		id := disk.Persistence.GetId()
		if _, likeSource := pb.Resource_DiskInfo_Source_Type_value[id]; likeSource {
			b = strconv.AppendQuote(b, id)
		} else {
			b = text.AppendWord(b, id)
		}
	}
	if volume := disk.Volume; volume != nil {
		b = appendOptional(appendOptional(b, ":", volume.HostPath), ":", volume.ContainerPath)
		if volume.HostPath != nil && volume.GetMode() == pb.Volume_RO {
			b = append(b, ":ro"...)
		} else if volume.HostPath != nil {
			b = append(b, ":rw"...)
		}
	}
	return b
}

func appendSource(b []byte, s *pb.Resource_DiskInfo_Source) []byte {
	b = append(b, s.GetType().String()...)
	if s.Vendor != nil || s.Id != nil || s.Profile != nil {
		b = appendOptional(append(b, '('), "", s.Vendor)
		b = appendOptional(append(b, ','), "", s.Id)
		b = append(appendOptional(append(b, ','), "", s.Profile), ')')
	}
	// The root that goes with the type follows a colon. Anything odder is spelled out.
	path, mount := s.Path, s.Mount
	if s.GetType() == pb.Resource_DiskInfo_Source_PATH && path != nil && path.Root != nil {
		b, path = appendOptional(b, ":", path.Root), nil
	} else if s.GetType() == pb.Resource_DiskInfo_Source_MOUNT && mount != nil && mount.Root != nil {
		b, mount = appendOptional(b, ":", mount.Root), nil
	}
	if path != nil {
		b = append(appendOptional(append(b, "<path"...), ":", path.Root), '>')
	}
	if mount != nil {
		b = append(appendOptional(append(b, "<mount"...), ":", mount.Root), '>')
	}
	if s.Metadata != nil {
		b = appendLabels(b, s.Metadata)
	}
	return b
}
