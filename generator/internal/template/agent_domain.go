package sdk

import (
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A Domain says which machines are likely to fail along with an agent. The zero
// Domain is that of an agent that has none, which counts as local.
type Domain struct {
	// Region names a group of zones that have fast links between them.
	Region string
	// Zone names a part of the region that fails on its own.
	Zone string
}

// DomainFromProto reads a message. Nil, or one with no fault domain, gives the zero Domain.
func DomainFromProto(msg *pb.DomainInfo) Domain {
	fault := msg.GetFaultDomain()
	return Domain{Region: fault.GetRegion().GetName(), Zone: fault.GetZone().GetName()}
}

// IsZero reports whether d names neither a region nor a zone.
func (d Domain) IsZero() bool { return d == Domain{} }

// Proto returns d as a new message, or nil for the zero Domain.
func (d Domain) Proto() *pb.DomainInfo {
	if d.IsZero() {
		return nil
	}
	return &pb.DomainInfo{FaultDomain: &pb.DomainInfo_FaultDomain{
		Region: &pb.DomainInfo_FaultDomain_RegionInfo{Name: &d.Region},
		Zone:   &pb.DomainInfo_FaultDomain_ZoneInfo{Name: &d.Zone},
	}}
}

// An Unavailability is a window in which an operator plans to take an agent down
// for maintenance. The agent is still offered, before the window and during it.
// The zero Unavailability means that nothing is planned.
type Unavailability struct {
	// Start is when the window opens.
	Start time.Time
	// End is when it closes, or the zero time if no end is known.
	End time.Time
}

// UnavailabilityFromProto reads a message, with its times in UTC. Nil gives the
// zero Unavailability.
func UnavailabilityFromProto(msg *pb.Unavailability) Unavailability {
	if msg == nil {
		return Unavailability{}
	}
	window := Unavailability{Start: time.Unix(0, msg.GetStart().GetNanoseconds()).UTC()}
	if msg.Duration != nil {
		window.End = window.Start.Add(time.Duration(msg.Duration.GetNanoseconds()))
	}
	return window
}

// IsZero reports whether nothing is planned.
func (u Unavailability) IsZero() bool { return u.Start.IsZero() && u.End.IsZero() }

// Overlaps reports whether the window is open at any moment from begin to end,
// both included. A zero end means no end. The window is closed again at its End.
func (u Unavailability) Overlaps(begin, end time.Time) bool {
	opensInTime := end.IsZero() || !u.Start.After(end)
	closesLater := u.End.IsZero() || u.End.After(begin)
	return !u.IsZero() && opensInTime && closesLater
}

// Proto returns u as a new message, or nil for the zero Unavailability. A message
// counts nanoseconds in 64 bits, so a start outside the years 1678 to 2262, or a
// length above 292 years, becomes the nearest that it can hold.
func (u Unavailability) Proto() *pb.Unavailability {
	if u.IsZero() {
		return nil
	}
	epoch := time.Unix(0, 0)
	sinceEpoch := u.Start.Sub(epoch)
	msg := &pb.Unavailability{Start: &pb.TimeInfo{Nanoseconds: proto.Int64(int64(sinceEpoch))}}
	if !u.End.IsZero() {
		length := u.End.Sub(epoch.Add(sinceEpoch))
		msg.Duration = &pb.DurationInfo{Nanoseconds: proto.Int64(int64(length))}
	}
	return msg
}
