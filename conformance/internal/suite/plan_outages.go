package suite

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// outageHorizon is how many milliseconds ahead the machine looks. It is past every
// outage, and the end of every booking that has one, by more than the longest period.
const outageHorizon = 260

// An outageMachine keeps a plan with no limits on users, and a store of its records.
type outageMachine struct {
	*planRig
	store map[string][]byte
}

// CheckPlanOutagesStateMachine holds outages, earliest starts, changed ends and
// records to their laws, a millisecond at a time.
func CheckPlanOutagesStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := reservation.Config{Capacity: planDrawCapacity(t), Step: time.Millisecond, MaxPeriod: 24 * time.Millisecond}
		m := &outageMachine{planRig: newPlanRig(t, config, 1000), store: map[string][]byte{}}
		m.write(ok(m.Records())(t))
		t.Repeat(map[string]func(*rapid.T){
			"submit": m.submit, "submit earliest": m.submitEarliest, "set end": m.setEnd, "outage": m.addOutage,
			"cancel outage": m.cancelOutage, "wait": m.wait, "reload": m.reload, "": m.agree,
		})
	})
}

func (m *outageMachine) write(records []reservation.Record) {
	for _, record := range records {
		m.store[record.Key] = record.Value
		if record.Value == nil {
			delete(m.store, record.Key)
		}
	}
}

func (m *outageMachine) transact(change func(tx *reservation.Plan) error) error {
	return m.Transact(change, func(changed []reservation.Record) error {
		m.write(changed)
		return nil
	})
}

func (m *outageMachine) book(t *rapid.T, d reservation.Definition) (booking reservation.Booking, refusal *reservation.Refusal) {
	err := m.transact(func(tx *reservation.Plan) (err error) {
		booking, err = tx.Submit(tx.NewID(), "", d)
		return err
	})
	return booking, planRefusal(t, err)
}

// left returns what the outages and the given bookings leave at a time, and whether they fit.
func (m *outageMachine) left(at int64, bookings []reservation.Booking) (left sdk.ResourceQuantities, fits bool) {
	left = m.Config().Capacity
	for _, outage := range m.Outages() {
		if outage.Start.UnixMilli() <= at && at < outage.End.UnixMilli() {
			left = left.Sub(outage.Less)
		}
	}
	var booked sdk.ResourceQuantities
	for _, booking := range bookings {
		booked = booked.Add(booking.At(time.UnixMilli(at)))
	}
	return left.Sub(booked), left.Contains(booked)
}

func (m *outageMachine) hasRoom(amount sdk.ResourceQuantities, from, to int64, bookings []reservation.Booking) bool {
	for at := from; at < to; at++ {
		if left, _ := m.left(at, bookings); !left.Contains(amount) {
			return false
		}
	}
	return true
}

// submit takes any answer, since the invariants judge what is booked.
func (m *outageMachine) submit(t *rapid.T) { _, _ = m.book(t, planDrawDefinition(t, m.clock(), 3, 12)) }

// submitEarliest wants one gang to start at the first moment from which it fits.
func (m *outageMachine) submitEarliest(t *rapid.T) {
	size := sdk.MustParseQuantities(planPick(t, "size", "cpus:1", "cpus:3", "cpus:2;mem:3"))
	length, before := planMillis(t, "duration", 1, 9), m.all()
	stage := reservation.Stage{Size: size, Containers: 1, Gang: 1, Duration: length}
	booking, refusal := m.book(t, reservation.Definition{Stages: reservation.AllOf(stage), Earliest: true})
	for start := m.now; start < m.now+outageHorizon; start++ {
		if m.hasRoom(size, start, start+length.Milliseconds(), before) {
			wantSame(t, "the refusal", nil, refusal)
			wantSame(t, "the start", start, booking.Start().UnixMilli())
			return
		}
	}
}

// setEnd wants the start kept, and an extension refused only for lack of room.
func (m *outageMachine) setEnd(t *rapid.T) {
	before := m.all()
	if len(before) == 0 {
		t.Skip("no bookings")
	}
	old := planPick(t, "booking", before...)
	occurrence, found := old.Next(m.clock())
	if !found {
		t.Skip("it has ended")
	}
	end := occurrence.End.Add(planMillis(t, "change", -3, 6))
	var changed reservation.Booking
	refusal := planRefusal(t, m.transact(func(tx *reservation.Plan) (err error) {
		changed, err = tx.SetEnd(old.ID(), end)
		return err
	}))
	if refusal != nil {
		wantSame(t, "the bookings after a refusal", before, m.all())
		// An occurrence that was cut short may get back gangs other than its last.
		last := old.At(occurrence.End.Add(-time.Millisecond))
		isOneGang := len(old.Definition().Stages.List()) == 1 && old.Definition().Earliest
		if refusal.Reason != reservation.BadEnd && isOneGang && m.hasRoom(last, occurrence.End.UnixMilli(), end.UnixMilli(), before) {
			t.Fatalf("%v could have been extended to %v: %v", old, end, refusal)
		}
		return
	}
	for after := range changed.Occurrences(occurrence.Start, time.Time{}) {
		wantSame(t, "the start", occurrence.Start, after.Start)
		if after.End.UnixMilli() > max(end.UnixMilli(), m.now) {
			t.Fatalf("it ends at %v, after %v", after.End, end)
		}
		break
	}
}

// addOutage wants only what overlaps the outage to change, and of a recurrence only those occurrences.
func (m *outageMachine) addOutage(t *rapid.T) {
	outage := reservation.Outage{Less: sdk.MustParseQuantities(planPick(t, "less", "cpus:1", "cpus:3", "cpus:2;mem:4"))}
	outage.Start = m.clock().Add(planMillis(t, "start", 0, 30))
	outage.End = outage.Start.Add(planMillis(t, "length", 1, 30))
	before := m.all()
	var changes []reservation.Change
	wantSame(t, "error", nil, m.transact(func(tx *reservation.Plan) (err error) {
		_, changes, err = tx.AddOutage(outage)
		return err
	}))
	for _, old := range before {
		place := slices.IndexFunc(changes, func(change reservation.Change) bool { return change.Before.Equal(old) })
		if place < 0 {
			kept, _ := m.Get(old.ID())
			wantSame(t, "a booking that is not reported", old, kept)
			continue
		}
		m.wantHarmedByOutage(t, changes[place], outage, before)
	}
}

func (m *outageMachine) wantHarmedByOutage(t *rapid.T, change reservation.Change, outage reservation.Outage, before []reservation.Booking) {
	old, wasOverbooked := change.Before, false
	for at := outage.Start; at.Before(outage.End); at = at.Add(time.Millisecond) {
		_, fits := m.left(at.UnixMilli(), before)
		wasOverbooked = wasOverbooked || !fits && !old.At(at).IsEmpty()
	}
	if !wasOverbooked {
		t.Fatalf("%v was a bystander", old)
	}
	if occurrence, exists := old.Next(m.clock()); exists && !occurrence.Start.After(m.clock()) {
		for at := m.clock(); at.Before(outage.Start) && at.Before(occurrence.End); at = at.Add(time.Millisecond) {
			wantSame(t, "what a running booking holds before the outage", old.At(at), change.After.At(at))
		}
	}
	if old.Definition().Period == 0 || change.Evicted {
		return
	}
	for occurrence := range old.Occurrences(time.Time{}, m.clock().Add(outageHorizon*time.Millisecond)) {
		overlaps := occurrence.Start.Before(outage.End) && occurrence.End.After(outage.Start)
		if !overlaps && !change.After.At(occurrence.Start).Equal(old.At(occurrence.Start)) {
			t.Fatalf("%v lost the occurrence %+v, outside %+v", old, occurrence, outage)
		}
	}
}

func (m *outageMachine) cancelOutage(t *rapid.T) {
	outages := m.Outages()
	if len(outages) == 0 {
		t.Skip("no outages")
	}
	id := planPick(t, "outage", outages...).ID
	wantSame(t, "error", nil, m.transact(func(tx *reservation.Plan) error {
		changes, err := tx.CancelOutage(id)
		for _, change := range changes {
			isHarm := func(event reservation.Event) bool { return event.Kind != reservation.Restored }
			if change.Evicted || change.Skipped > 0 || slices.ContainsFunc(change.Events(), isHarm) {
				t.Fatalf("cancelling an outage did harm: %+v", change)
			}
		}
		return err
	}))
}

func (m *outageMachine) wait(t *rapid.T) { m.now += int64(planBetween(t, "wait", 1, 9)) }

// reload goes on from the stored records, which must make the same plan as its snapshot does.
func (m *outageMachine) reload(t *rapid.T) {
	snapshot := m.saved(t)
	m.Plan = ok(reservation.Load(bytes.NewReader(snapshot), m.clock))(t)
	wantSame(t, "the snapshot after loading it", snapshot, m.saved(t))

	var records []reservation.Record
	for _, key := range slices.Sorted(maps.Keys(m.store)) {
		records = append(records, reservation.Record{Key: key, Value: m.store[key]})
	}
	m.Plan = ok(reservation.LoadRecords(records, m.clock))(t)
	wantSame(t, "the snapshot after loading the records", snapshot, m.saved(t))
}

func (m *outageMachine) agree(t *rapid.T) {
	bookings := m.all()
	for _, interval := range ok(m.Timeline(m.clock(), m.clock().Add(outageHorizon*time.Millisecond)))(t) {
		for _, at := range []int64{interval.Start.UnixMilli(), interval.End.UnixMilli() - 1} {
			if left, fits := m.left(at, bookings); !fits || !left.Equal(interval.Free) {
				t.Fatalf("at %d the bookings fit: %v, and leave %v; the timeline says %v", at, fits, left, interval.Free)
			}
		}
	}
}
