package reservation

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/planner"
	"github.com/allot/allot/internal/quantity"
)

// ErrBadSnapshot is the cause when [Load] finds a snapshot damaged, or of a
// version that it does not know.
var ErrBadSnapshot = errors.New("bad plan snapshot")

var errTooLarge = fmt.Errorf("it is past the limit of %d MiB", maxSnapshot>>20)

// Load reads to its end what [Plan.Save] wrote, and returns that plan with now
// as its clock. A nil clock is [time.Now].
//
// A snapshot loads whole or not at all. It must match its checksum, and each
// booking must be a legal placement of its definition.
func Load(r io.Reader, now func() time.Time) (*Plan, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSnapshot+1))
	if err != nil {
		return nil, fmt.Errorf("load plan: %w", err)
	}
	p := &Plan{}
	p.setClock(now)
	state, err := unwrap(data)
	if err == nil {
		err = p.restore(state)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadSnapshot, err)
	}
	return p, nil
}

func unwrap(data []byte) (*pb.PlanState, error) {
	if len(data) > maxSnapshot {
		return nil, errTooLarge
	}
	snapshot, state := &pb.PlanSnapshot{}, &pb.PlanState{}
	if proto.Unmarshal(data, snapshot) != nil || snapshot.Version == nil {
		return nil, errors.New("it is cut short, or is no snapshot")
	}
	if version := snapshot.GetVersion(); version != snapshotVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads version %d", version, snapshotVersion)
	}
	if sum := sha256.Sum256(snapshot.GetState()); !bytes.Equal(sum[:], snapshot.GetSha256()) {
		return nil, errors.New("it does not match its checksum")
	}
	// Protobuf would skip what follows, or let a second snapshot replace the first.
	if len(snapshot.ProtoReflect().GetUnknown()) > 0 || proto.Size(snapshot) != len(data) {
		return nil, errors.New("it has bytes that are no part of it")
	}
	return state, proto.Unmarshal(snapshot.GetState(), state)
}

func (p *Plan) restore(m *pb.PlanState) (err error) {
	var l loader
	c := planner.Config{
		Capacity: quantity.Of(l.amounts(m.GetCapacity())...), MaxContainer: quantity.LimitsOf(l.amounts(m.GetMaxContainer())...),
		Step: m.GetStep(), MaxPeriod: m.GetMaxPeriod(),
		UserPeak: m.GetUserPeak(), UserAverage: m.GetUserAverage(), UserWindow: m.GetUserWindow(),
		ListedOrder: m.GetListedOrder(), Earliest: m.GetEarliest(),
	}
	list := make([]*planner.Booking, len(m.GetBookings()))
	for i, b := range m.GetBookings() {
		list[i] = l.booking(b)
	}
	if l.err != nil {
		return l.err
	}
	p.last = IDFromProto(m.GetLastId())
	p.planner, err = planner.Restore(c, m.GetCapacitySince(), list)
	return err
}

// A loader converts messages, and remembers a fault.
type loader struct{ err error }

func (l *loader) booking(m *pb.PlanState_Booking) *planner.Booking {
	b := &planner.Booking{ID: planner.ID(IDFromProto(m.GetId())), User: m.GetUser(), Accepted: m.GetAccepted()}
	b.Request = planner.Request{
		Interpreter: planner.Interpreter(m.GetInterpreter()), Name: m.GetName(), Priority: m.GetPriority(),
		Arrival: m.GetArrival(), Deadline: m.GetDeadline(), Period: m.GetPeriod(), Until: m.GetUntil(),
	}
	for _, s := range m.GetStages() {
		b.Request.Stages = append(b.Request.Stages, planner.Stage{
			Size: quantity.Of(l.amounts(s.GetSize())...), Containers: s.GetContainers(), Gang: s.GetGang(), Duration: s.GetDuration(),
		})
	}
	for _, run := range m.GetRuns() {
		b.Runs = append(b.Runs, planner.Run{Stage: int(run.GetStage()), Start: run.GetStart(), Gangs: run.GetGangs(), Waves: run.GetWaves()})
	}
	return b
}

func (l *loader) amounts(list []*pb.PlanState_Amount) []quantity.Item {
	items, before := make([]quantity.Item, len(list)), ""
	for i, a := range list {
		if a.GetName() <= before || a.GetThousandths() < 0 {
			l.err = fmt.Errorf("the amount of %.80q is negative, unnamed or out of order", a.GetName())
			return nil
		}
		items[i], before = quantity.Item{Name: a.GetName(), Amount: a.GetThousandths()}, a.GetName()
	}
	return items
}
