package sdk

import (
	"strconv"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/value/fixed"
)

// noRole stands for an allocation that names no role.
const noRole = "<none>"

// String returns r as Mesos logs it, in the order of [Resources.All], or "{}"
// if r is empty. [Parse] reads it back as an equal value.
//
// Where Mesos's form would lose or confuse part of a resource's identity, this
// one adds it or quotes it as Go does. It never holds a control character, or a
// secret that a volume carries. Nor does it hold a volume's creator, or as a rule
// its mode, so store [Resources.MarshalText], JSON or messages instead.
func (r Resources) String() string { return string(r.appendText(nil, logForm)) }

// MarshalText returns the text of [Resources.String], with what that leaves out
// of a volume added after its brackets:
//
//	disk(reservations: [(STATIC,db)])[v1:data](mode: ro)(creator: ops):64
//
// [Parse] reads all of it back. It lacks only unknown fields, and the values of
// any secrets that a volume carries.
func (r Resources) MarshalText() ([]byte, error) {
	for _, e := range r.list() {
		if _, err := volumeJSON(e.kind.msg.Disk); err != nil {
			return nil, invalid(e.resource().Name(), err)
		}
	}
	return r.appendText(nil, fullForm), nil
}

// String returns r as [Resources.String] does, without a count of copies.
func (r Resource) String() string {
	if r.kind == nil {
		return "{}"
	}
	return string(appendResource(nil, r, logForm))
}

// A textForm says how much of a volume is printed.
type textForm int

const (
	logForm textForm = iota
	fullForm
)

func (r Resources) appendText(b []byte, form textForm) []byte {
	if r.IsEmpty() {
		return append(b, "{}"...)
	}
	return text.AppendList(b, r.list(), "; ", func(b []byte, e entry) []byte { return appendEntry(b, e, form) })
}

func appendEntry(b []byte, e entry, form textForm) []byte {
	start := len(b)
	b = appendResource(b, e.resource(), form)
	if e.kind.isShared() {
		b = append(b, '<')
		b = strconv.AppendInt(b, e.n, 10)
		return append(b, '>')
	}
	oneCopy := b[start:]
	for range e.copies() - 1 {
		b = append(b, "; "...)
		b = append(b, oneCopy...)
	}
	return b
}

func appendResource(b []byte, r Resource, form textForm) []byte {
	b = text.AppendWord(b, r.Name())
	b = appendMetadata(b, r.kind, form)
	b = append(b, ':')
	switch r.Type() {
	case pb.Value_RANGES:
		return text.AppendSpans(b, r.size.spans())
	case pb.Value_SET:
		return text.AppendSet(b, r.size.items())
	default:
		return fixed.Append(b, r.size.n)
	}
}

func appendMetadata(b []byte, k *kind, form textForm) []byte {
	m := k.msg
	if k.allocation != nil {
		b = appendGroup(b, "allocated: ", k.allocation.Role)
		if k.allocation.Role == nil {
			b = append(b, "(allocated: "+noRole+")"...)
		}
	}
	if k.isReserved() {
		b = append(b, "(reservations: ["...)
		b = text.AppendList(b, m.Reservations, ",", appendReservation)
		b = append(b, "])"...)
	}
	if m.ProviderId != nil {
		b = appendGroup(b, "provider: ", m.ProviderId.Value)
	}
	if m.Disk != nil {
		b = append(b, '[')
		b = appendDisk(b, m.Disk)
		b = append(b, ']')
		if form == fullForm {
			b = appendVolumeDetails(b, m.Disk)
		}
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
	b = append(b, prefix...)
	return text.AppendWord(b, *word)
}

// appendGroup appends label and word in parentheses, unless word is nil.
func appendGroup(b []byte, label string, word *string) []byte {
	if word == nil {
		return b
	}
	b = append(b, '(')
	b = appendOptional(b, label, word)
	return append(b, ')')
}

func appendReservation(b []byte, r *pb.Resource_ReservationInfo) []byte {
	b = append(b, '(')
	b = append(b, r.GetType().String()...)
	b = appendOptional(b, ",", r.Role)
	b = appendOptional(b, ",", r.Principal)
	if r.Labels != nil {
		b = append(b, ',')
		b = appendLabels(b, r.Labels)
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
		b = appendSource(b, disk.Source)
		if disk.Persistence == nil {
			return b // A volume's path here would read as the source's root.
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
		b = appendOptional(b, ":", volume.HostPath)
		b = appendOptional(b, ":", volume.ContainerPath)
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
		b = append(b, '(')
		b = appendOptional(b, "", s.Vendor)
		b = append(b, ',')
		b = appendOptional(b, "", s.Id)
		b = append(b, ',')
		b = appendOptional(b, "", s.Profile)
		b = append(b, ')')
	}
	// The root that goes with the type follows a colon. Anything odder is spelled out.
	path, mount := s.Path, s.Mount
	if s.GetType() == pb.Resource_DiskInfo_Source_PATH && path != nil && path.Root != nil {
		b = appendOptional(b, ":", path.Root)
		path = nil
	} else if s.GetType() == pb.Resource_DiskInfo_Source_MOUNT && mount != nil && mount.Root != nil {
		b = appendOptional(b, ":", mount.Root)
		mount = nil
	}
	if path != nil {
		b = append(b, "<path"...)
		b = appendOptional(b, ":", path.Root)
		b = append(b, '>')
	}
	if mount != nil {
		b = append(b, "<mount"...)
		b = appendOptional(b, ":", mount.Root)
		b = append(b, '>')
	}
	if s.Metadata != nil {
		b = appendLabels(b, s.Metadata)
	}
	return b
}
