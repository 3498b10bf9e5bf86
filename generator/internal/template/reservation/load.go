package reservation

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/quantity"
)

// ErrBadSnapshot is the cause when [Load] or [LoadRecords] finds what it reads
// damaged, or of a version that it does not know.
var ErrBadSnapshot = errors.New("bad plan snapshot")

// Load reads to its end what [Plan.Save] wrote, and returns that plan with now
// as its clock. A nil clock is [time.Now].
//
// A snapshot loads whole or not at all. It must match its checksum, each booking
// must be a legal placement of its definition, and together they must be within
// every limit of the plan.
func Load(r io.Reader, now func() time.Time) (*Plan, error) {
	if r == nil {
		return nil, errors.New("load plan: the reader is nil")
	}
	data, err := io.ReadAll(io.LimitReader(r, maxSnapshot+1))
	if err != nil {
		return nil, fmt.Errorf("load plan: %w", err)
	}
	p, err := loadSnapshot(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadSnapshot, err)
	}
	p.setClock(now)
	return p, nil
}

func loadSnapshot(data []byte) (*Plan, error) {
	state := &pb.PlanState{}
	version, err := unseal(data, state)
	if err != nil {
		return nil, err
	}
	var l loader
	list := make([]*planner.Booking, len(state.GetBookings()))
	needsThird := false
	for i, m := range state.GetBookings() {
		list[i] = l.booking(m)
		list[i].Order = int64(i + 1)
		needsThird = needsThird || versionFor(list[i]) == thirdVersion
	}
	// The checksum does not cover the version, so the content must bear it out.
	if (version > firstVersion) != (state.BookingCount != nil) || (version == thirdVersion) != needsThird {
		return nil, cmp.Or(l.err, fmt.Errorf("its content is not that of version %d", version))
	}
	return l.plan(state, list)
}

// unseal undoes seal, and returns the version.
func unseal(data []byte, content proto.Message) (uint32, error) {
	if len(data) > maxSnapshot {
		return 0, errTooLarge
	}
	sealed := &pb.PlanSnapshot{}
	if proto.Unmarshal(data, sealed) != nil || sealed.Version == nil {
		return 0, errors.New("it is cut short, or is no snapshot")
	}
	version := sealed.GetVersion()
	if version < firstVersion || version > thirdVersion {
		return 0, fmt.Errorf("it has version %d, and this release reads versions %d to %d", version, firstVersion, thirdVersion)
	}
	if sum := sha256.Sum256(sealed.GetState()); !bytes.Equal(sum[:], sealed.GetSha256()) {
		return 0, errors.New("it does not match its checksum")
	}
	// Protobuf would skip what follows, or let a second snapshot replace the first.
	if len(sealed.ProtoReflect().GetUnknown()) > 0 || proto.Size(sealed) != len(data) {
		return 0, errors.New("it has bytes that are no part of it")
	}
	return version, proto.Unmarshal(sealed.GetState(), content)
}

// A loader converts messages, and remembers a fault.
type loader struct {
	err error
	// zones has the last that was read of each name, since most bookings share a few.
	zones map[string]loadedZone
}

type loadedZone struct {
	message *pb.PlanState_Zone
	zone    *planner.Zone
}

// plan checks and returns the plan with the settings of m and the given
// bookings, oldest first. It has no clock yet.
func (l *loader) plan(m *pb.PlanState, list []*planner.Booking) (*Plan, error) {
	settings := l.settings(m)
	if l.err != nil {
		return nil, l.err
	}
	if m.BookingCount != nil && m.GetBookingCount() != int64(len(list)) {
		return nil, fmt.Errorf("it has %d bookings, and should have %d", len(list), m.GetBookingCount())
	}
	restored, err := planner.Restore(settings, list)
	if err != nil {
		return nil, err
	}
	return &Plan{planner: restored, last: IDFromProto(m.GetLastId())}, nil
}

func (l *loader) settings(m *pb.PlanState) planner.Settings {
	settings := planner.Settings{Since: m.GetCapacitySince(), LastOutage: m.GetLastOutage()}
	settings.Config = planner.Config{
		Capacity: quantity.Of(l.amounts(m.GetCapacity())...), MaxContainer: quantity.LimitsOf(l.amounts(m.GetMaxContainer())...),
		Step: m.GetStep(), MaxPeriod: m.GetMaxPeriod(),
		UserPeak: m.GetUserPeak(), UserAverage: m.GetUserAverage(), UserWindow: m.GetUserWindow(),
		ListedOrder: m.GetListedOrder(), Earliest: m.GetEarliest(),
	}
	for _, outage := range m.GetOutages() {
		settings.Outages = append(settings.Outages, planner.Outage{
			ID: outage.GetId(), Name: outage.GetName(),
			Span: planner.Span{Start: outage.GetStart(), End: outage.GetEnd()},
			Less: quantity.Of(l.amounts(outage.GetLess())...),
		})
	}
	return settings
}

func (l *loader) booking(m *pb.PlanState_Booking) *planner.Booking {
	b := &planner.Booking{ID: planner.ID(IDFromProto(m.GetId())), User: m.GetUser(), Accepted: m.GetAccepted(), Order: m.GetOrder()}
	b.Request = planner.Request{
		Interpreter: planner.Interpreter(m.GetInterpreter()), Name: m.GetName(), Priority: m.GetPriority(),
		Arrival: m.GetArrival(), Deadline: m.GetDeadline(), Earliest: m.GetEarliest(), Period: m.GetPeriod(), Until: m.GetUntil(),
		Zone: l.zone(m.GetZone()), Days: timeline.Weekdays(min(m.GetDays(), math.MaxUint8)),
	}
	for _, stage := range m.GetStages() {
		b.Request.Stages = append(b.Request.Stages, planner.Stage{
			Size: quantity.Of(l.amounts(stage.GetSize())...), Containers: stage.GetContainers(), Gang: stage.GetGang(), Duration: stage.GetDuration(),
		})
	}
	for _, run := range m.GetRuns() {
		b.Runs = append(b.Runs, planner.Run{Stage: int(run.GetStage()), Start: run.GetStart(), Gangs: run.GetGangs(), Waves: run.GetWaves()})
	}
	for _, end := range m.GetEnds() {
		b.Ends = append(b.Ends, planner.End{Occurrence: end.GetOccurrence(), Time: end.GetTime(), Wanted: end.GetWanted()})
	}
	for _, skipped := range m.GetSkipped() {
		b.Skipped = append(b.Skipped, planner.Span{Start: skipped.GetFirst(), End: skipped.GetFirst() + skipped.GetCount()})
	}
	for _, event := range m.GetHistory() {
		b.History = append(b.History, planner.Event{
			Kind: planner.EventKind(event.GetKind()), At: event.GetAt(), Outage: event.GetOutage(), OutageName: event.GetOutageName(),
			Span: planner.Span{Start: event.GetStart(), End: event.GetEnd()}, Occurrences: event.GetOccurrences(),
		})
	}
	b.Evicted, b.EvictedAt = m.EvictedAt != nil, m.GetEvictedAt()
	return b
}

func (l *loader) zone(m *pb.PlanState_Zone) *planner.Zone {
	if m == nil {
		return nil
	}
	last, isKnown := l.zones[m.GetName()]
	if isKnown && slices.Equal(last.message.GetGaps(), m.GetGaps()) && slices.Equal(last.message.GetOffsets(), m.GetOffsets()) {
		return last.zone
	}
	var changes, offsets []int64
	var change int64
	for _, gap := range m.GetGaps() {
		change += planner.Clamp(gap) * 1000
		changes = append(changes, change)
	}
	for _, offset := range m.GetOffsets() {
		offsets = append(offsets, int64(offset)*1000)
	}
	zone, err := planner.RestoreZone(m.GetName(), changes, offsets)
	if err != nil {
		l.err = err
		return nil
	}
	if l.zones == nil {
		l.zones = map[string]loadedZone{}
	}
	l.zones[m.GetName()] = loadedZone{m, zone}
	return zone
}

func (l *loader) amounts(list []*pb.PlanState_Amount) []quantity.Item {
	items := make([]quantity.Item, len(list))
	nameBefore := ""
	for i, amount := range list {
		if amount.GetName() <= nameBefore || amount.GetThousandths() < 0 {
			l.err = fmt.Errorf("the amount of %.80q is negative, unnamed or out of order", amount.GetName())
			return nil
		}
		items[i] = quantity.Item{Name: amount.GetName(), Amount: amount.GetThousandths()}
		nameBefore = amount.GetName()
	}
	return items
}
