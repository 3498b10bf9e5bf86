package reservation

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/booking/planner"
)

// The versions of a snapshot. The second adds outages, requests for the earliest
// start, changed ends, and records. The third adds zones and histories.
const (
	firstVersion  = 1
	secondVersion = 2
	thirdVersion  = 3
)

const maxSnapshot = 256 << 20

var errTooLarge = fmt.Errorf("it is past the limit of %d MiB", maxSnapshot>>20)

// Save writes the whole plan, other than its clock, as a [pb.PlanSnapshot] of
// at most 256 MiB. Every later release of either SDK can [Load] it. It has the
// earliest version that can hold the plan, so that earlier releases can too.
//
// To replace a file safely, save to a new one, sync it, and rename it.
func (p *Plan) Save(w io.Writer) error {
	if w == nil {
		return errors.New("save plan: the writer is nil")
	}
	data, err := p.snapshot()
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil {
		return fmt.Errorf("save plan: %w", err)
	}
	return nil
}

func (p *Plan) snapshot() ([]byte, error) {
	p.lock()
	settings, lastID, list := p.planner.Settings(), p.last, p.planner.Bookings()
	p.mu.Unlock()

	state := saveSettings(settings, lastID)
	version := uint32(firstVersion)
	if settings.LastOutage != 0 {
		version = secondVersion
	}
	for _, b := range list {
		state.Bookings = append(state.Bookings, saveBooking(b))
		version = max(version, versionFor(b))
	}
	if version > firstVersion {
		state.BookingCount = proto.Int64(int64(len(list)))
	}
	return seal(version, state)
}

// versionFor returns the earliest version that can hold a booking.
func versionFor(b *planner.Booking) uint32 {
	switch {
	case b.Request.Zone != nil || len(b.History) > 0 || b.Evicted:
		return thirdVersion
	case b.Request.Earliest || len(b.Ends) > 0 || len(b.Skipped) > 0:
		return secondVersion
	}
	return firstVersion
}

// seal encodes content inside a message that gives its version and its checksum.
func seal(version uint32, content proto.Message) ([]byte, error) {
	state, err := proto.Marshal(content)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(state)
	data, err := proto.Marshal(&pb.PlanSnapshot{Version: &version, State: state, Sha256: sum[:]})
	if len(data) > maxSnapshot {
		return nil, errTooLarge
	}
	return data, err
}

// saveSettings returns all of a plan but its bookings.
func saveSettings(settings planner.Settings, lastID ID) *pb.PlanState {
	c := &settings.Config
	state := &pb.PlanState{
		Capacity: saveAmounts(c.Capacity.All()), MaxContainer: saveAmounts(c.MaxContainer.All()),
		Step: &c.Step, MaxPeriod: &c.MaxPeriod,
		UserPeak: &c.UserPeak, UserAverage: &c.UserAverage, UserWindow: &c.UserWindow,
		ListedOrder: &c.ListedOrder, Earliest: &c.Earliest,
		CapacitySince: &settings.Since, LastId: lastID.Proto(), LastOutage: unlessZero(settings.LastOutage),
	}
	for _, outage := range settings.Outages {
		state.Outages = append(state.Outages, &pb.PlanState_Outage{
			Id: &outage.ID, Name: &outage.Name, Start: &outage.Start, End: &outage.End, Less: saveAmounts(outage.Less.All()),
		})
	}
	return state
}

func saveBooking(b *planner.Booking) *pb.PlanState_Booking {
	request := &b.Request
	m := &pb.PlanState_Booking{
		Id: ID(b.ID).Proto(), User: &b.User, Accepted: &b.Accepted, Name: &request.Name, Priority: &request.Priority,
		Arrival: &request.Arrival, Deadline: &request.Deadline, Earliest: unlessZero(request.Earliest),
		Period: &request.Period, Until: &request.Until, Zone: saveZone(request.Zone), Days: unlessZero(uint32(request.Days)),
		Interpreter: pb.YarnReservationRequestInterpreter(request.Interpreter).Enum(),
	}
	for _, stage := range request.Stages {
		m.Stages = append(m.Stages, &pb.PlanState_Stage{
			Size: saveAmounts(stage.Size.All()), Containers: &stage.Containers, Gang: &stage.Gang, Duration: &stage.Duration,
		})
	}
	for _, run := range b.Runs {
		m.Runs = append(m.Runs, &pb.PlanState_Run{Stage: proto.Int32(int32(run.Stage)), Start: &run.Start, Gangs: &run.Gangs, Waves: &run.Waves})
	}
	for _, end := range b.Ends {
		m.Ends = append(m.Ends, &pb.PlanState_End{Occurrence: &end.Occurrence, Time: &end.Time, Wanted: unlessZero(end.Wanted)})
	}
	for _, skipped := range b.Skipped {
		m.Skipped = append(m.Skipped, &pb.PlanState_Occurrences{First: &skipped.Start, Count: proto.Int64(skipped.Length())})
	}
	for _, event := range b.History {
		m.History = append(m.History, &pb.PlanState_Event{
			Kind: pb.PlanState_Event_Kind(event.Kind).Enum(), At: &event.At, Outage: unlessZero(event.Outage), OutageName: unlessZero(event.OutageName),
			Start: &event.Start, End: &event.End, Occurrences: unlessZero(event.Occurrences),
		})
	}
	if b.Evicted {
		m.EvictedAt = &b.EvictedAt
	}
	return m
}

func saveZone(zone *planner.Zone) *pb.PlanState_Zone {
	if zone == nil {
		return nil
	}
	m := &pb.PlanState_Zone{Name: proto.String(zone.Location.String())}
	var before int64
	for _, change := range zone.Changes {
		m.Gaps = append(m.Gaps, (change-before)/1000)
		before = change
	}
	for _, offset := range zone.Offsets {
		m.Offsets = append(m.Offsets, int32(offset/1000))
	}
	return m
}

func saveAmounts(amounts iter.Seq2[string, int64]) (list []*pb.PlanState_Amount) {
	for name, amount := range amounts {
		list = append(list, &pb.PlanState_Amount{Name: &name, Thousandths: &amount})
	}
	return list
}
