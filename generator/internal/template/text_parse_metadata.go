package sdk

import (
	"errors"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/syntax/text"
)

// parseMetadata reads what stands between a name and its colon. text_print.go writes it.
func parseMetadata(s *text.Scanner, m *pb.Resource) {
	for s.Take("(") {
		parseGroup(s, m)
		s.Expect(")")
	}
	if s.Take("[") {
		m.Disk = parseDisk(s)
		s.Expect("]")
		parseVolumeDetails(s, m.Disk)
	}
	if s.Take("{REV}") {
		m.Revocable = &pb.Resource_RevocableInfo{}
	}
	if s.Take("<SHARED>") {
		m.Shared = &pb.Resource_SharedInfo{}
	}
}

// parseGroup reads what is in one pair of parentheses.
func parseGroup(s *text.Scanner, m *pb.Resource) {
	var repeated bool
	at := s.Offset()
	switch {
	case s.TakeSpaced("allocated:"):
		repeated = m.AllocationInfo != nil
		m.AllocationInfo = &pb.Resource_AllocationInfo{}
		if !s.Take(noRole) {
			m.AllocationInfo.Role = s.Optional(")")
		}
	case s.TakeSpaced("provider:"):
		repeated = m.ProviderId != nil
		m.ProviderId = &pb.ResourceProviderID{Value: s.Optional(")")}
	case s.TakeSpaced("reservations:"):
		repeated = m.Reservations != nil
		s.Expect("[")
		s.List("]", func() { m.Reservations = append(m.Reservations, parseReservation(s)) })
	default: // It is a role, to which Mesos before 1.4 adds a dynamic reservation.
		name := s.Role()
		repeated = m.Role != nil
		m.Role = &name
		if s.Peek() == ',' {
			m.Reservation = &pb.Resource_ReservationInfo{}
			parseReserver(s, m.Reservation)
		}
	}
	if repeated {
		s.Fail(at, errors.New("a resource has one role, one allocation, one provider and one stack of reservations"))
	}
}

func parseReservation(s *text.Scanner) *pb.Resource_ReservationInfo {
	r := &pb.Resource_ReservationInfo{}
	s.Expect("(")
	switch {
	case s.Take("STATIC"):
		r.Type = pb.Resource_ReservationInfo_STATIC.Enum()
	case s.Take("DYNAMIC"):
		r.Type = pb.Resource_ReservationInfo_DYNAMIC.Enum()
	default:
		s.Unexpected("STATIC or DYNAMIC")
	}
	s.Expect(",")
	r.Role = s.Optional(",)")
	parseReserver(s, r)
	s.Expect(")")
	return r
}

// parseReserver reads ",principal" and ",{labels}", if they are there.
func parseReserver(s *text.Scanner, r *pb.Resource_ReservationInfo) {
	if !s.Take(",") {
		return
	}
	if s.Peek() != '{' {
		principal, _ := s.Word(",)")
		r.Principal = &principal
		if !s.Take(",") {
			return
		}
	}
	r.Labels = parseLabels(s)
}

func parseLabels(s *text.Scanner) *pb.Labels {
	labels := &pb.Labels{}
	s.Expect("{")
	s.List("}", func() {
		key, _ := s.Word(":,}")
		label := &pb.Label{Key: &key}
		if s.Take(":") {
			value, _ := s.Word(",}")
			label.Value = &value
		}
		labels.Labels = append(labels.Labels, label)
	})
	return labels
}

// parseDisk reads "SOURCE,id:volume", of which any part may be absent.
func parseDisk(s *text.Scanner) *pb.Resource_DiskInfo {
	disk := &pb.Resource_DiskInfo{Source: parseSource(s)}
	if disk.Source != nil && !s.Take(",") {
		return disk
	}
	if id := s.Optional(":,]"); id != nil {
		disk.Persistence = &pb.Resource_DiskInfo_Persistence{Id: id}
	}
	if s.Take(":") {
		disk.Volume = parseVolume(s)
	}
	return disk
}

// parseVolume reads "container", "host:container" or "host:container:mode".
func parseVolume(s *text.Scanner) *pb.Volume {
	first, _ := s.Word(":]")
	volume := &pb.Volume{Mode: pb.Volume_RW.Enum(), ContainerPath: &first}
	if s.Take(":") {
		second, _ := s.Word(":]")
		volume.HostPath, volume.ContainerPath = &first, &second
		if !s.Take(":rw") && s.Take(":ro") {
			volume.Mode = pb.Volume_RO.Enum()
		}
	}
	return volume
}

// parseSource returns nil unless a source comes next.
func parseSource(s *text.Scanner) *pb.Resource_DiskInfo_Source {
	ahead := *s
	word, _ := ahead.Word("(:,]{<")
	number, known := pb.Resource_DiskInfo_Source_Type_value[word]
	if !known || s.Peek() == '"' {
		return nil
	}
	*s = ahead
	source := &pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_Type(number).Enum()}
	if s.Take("(") {
		source.Vendor = s.Optional(",)")
		s.Expect(",")
		source.Id = s.Optional(",)")
		s.Expect(",")
		source.Profile = s.Optional(",)")
		s.Expect(")")
	}
	root := parseRoot(s)
	if root != nil && source.GetType() == pb.Resource_DiskInfo_Source_PATH {
		source.Path = &pb.Resource_DiskInfo_Source_Path{Root: root}
	} else if root != nil {
		source.Mount = &pb.Resource_DiskInfo_Source_Mount{Root: root}
	}
	if source.Path == nil && s.Take("<path") {
		source.Path = &pb.Resource_DiskInfo_Source_Path{Root: parseRoot(s)}
		s.Expect(">")
	}
	if source.Mount == nil && s.Take("<mount") {
		source.Mount = &pb.Resource_DiskInfo_Source_Mount{Root: parseRoot(s)}
		s.Expect(">")
	}
	if s.Peek() == '{' {
		source.Metadata = parseLabels(s)
	}
	return source
}

func parseRoot(s *text.Scanner) *string {
	if !s.Take(":") {
		return nil
	}
	root, _ := s.Word(",]{<>")
	return &root
}
