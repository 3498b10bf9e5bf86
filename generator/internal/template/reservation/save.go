package reservation

import (
	"crypto/sha256"
	"fmt"
	"io"
	"iter"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/planner"
)

const (
	snapshotVersion = 1
	maxSnapshot     = 256 << 20
)

// Save writes the whole plan, other than its clock, as a [pb.PlanSnapshot] of
// at most 256 MiB. Every later release of either SDK can [Load] it.
//
// To replace a file safely, save to a new one, sync it, and rename it.
func (p *Plan) Save(w io.Writer) error {
	state, err := proto.Marshal(p.state())
	if err != nil {
		return fmt.Errorf("save plan: %w", err)
	}
	sum := sha256.Sum256(state)
	data, err := proto.Marshal(&pb.PlanSnapshot{Version: proto.Uint32(snapshotVersion), State: state, Sha256: sum[:]})
	if len(data) > maxSnapshot {
		err = errTooLarge
	} else if err == nil {
		_, err = w.Write(data)
	}
	if err != nil {
		return fmt.Errorf("save plan: %w", err)
	}
	return nil
}

func (p *Plan) state() *pb.PlanState {
	p.lock()
	c, since, last, list := p.planner.Config(), p.planner.Since(), p.last, p.planner.Bookings()
	p.mu.Unlock()
	state := &pb.PlanState{
		Capacity: saveAmounts(c.Capacity.All()), MaxContainer: saveAmounts(c.MaxContainer.All()),
		Step: &c.Step, MaxPeriod: &c.MaxPeriod, UserPeak: &c.UserPeak, UserAverage: &c.UserAverage, UserWindow: &c.UserWindow,
		ListedOrder: &c.ListedOrder, Earliest: &c.Earliest, CapacitySince: &since, LastId: last.Proto(),
	}
	for _, b := range list {
		state.Bookings = append(state.Bookings, saveBooking(b))
	}
	return state
}

func saveBooking(b *planner.Booking) *pb.PlanState_Booking {
	r := &b.Request
	m := &pb.PlanState_Booking{
		Id: ID(b.ID).Proto(), User: &b.User, Accepted: &b.Accepted, Name: &r.Name, Priority: &r.Priority,
		Arrival: &r.Arrival, Deadline: &r.Deadline, Period: &r.Period, Until: &r.Until,
		Interpreter: pb.YarnReservationRequestInterpreter(r.Interpreter).Enum(),
	}
	for _, s := range r.Stages {
		m.Stages = append(m.Stages, &pb.PlanState_Stage{Size: saveAmounts(s.Size.All()), Containers: &s.Containers, Gang: &s.Gang, Duration: &s.Duration})
	}
	for _, run := range b.Runs {
		m.Runs = append(m.Runs, &pb.PlanState_Run{Stage: proto.Int32(int32(run.Stage)), Start: &run.Start, Gangs: &run.Gangs, Waves: &run.Waves})
	}
	return m
}

func saveAmounts(amounts iter.Seq2[string, int64]) (list []*pb.PlanState_Amount) {
	for name, amount := range amounts {
		list = append(list, &pb.PlanState_Amount{Name: &name, Thousandths: &amount})
	}
	return list
}
