package reservation_test

import (
	"bytes"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/allot/allot/generator/internal/template/reservation"
)

func TestHistoriesAndEvictionsOutliveTheProcess(t *testing.T) {
	p := planOfTen(t, reservation.Config{})
	running := p.book(t, "ana", within(0, 60, gang(5, 60))).ID()
	upcoming := p.book(t, "ben", within(30, 40, gang(5, 10)))
	down := outage("cpus:10", 30, 35)
	down.Name = "rewiring"
	_, changes, err := p.AddOutage(down)
	if err != nil || len(changes) != 2 || changes[0].Evicted || changes[0].Moved() || !changes[1].Evicted {
		t.Fatalf("the changes are %+v, %v", changes, err)
	}
	cut := reservation.Event{Kind: reservation.CutShort, At: second(0), Outage: 1, OutageName: "rewiring", Start: second(30), End: second(60)}
	wantSame(t, "the events", []reservation.Event{cut}, changes[0].Events())

	for _, plan := range []*reservation.Plan{
		ok(reservation.Load(bytes.NewReader(p.saved(t)), p.clock))(t), ok(reservation.LoadRecords(ok(p.Records())(t), p.clock))(t),
	} {
		record := plan.Evicted()[0]
		if _, isFound := plan.Get(upcoming.ID()); isFound || !record.Evicted() || record.History()[0].Kind != reservation.Evicted || len(plan.Guarantees()) != 1 {
			t.Errorf("%v is still booked, or has the history %v", record, record.History())
		}
		regained := ok(plan.CancelOutage(1))(t)[0].After
		wantSame(t, "who regains its rest", running, regained.ID())
		wantSame(t, "its end", second(60), regained.End())

		again := ok(plan.Submit(upcoming.ID(), "ben", upcoming.Definition()))(t)
		if again.Evicted() || len(again.History()) != 1 || len(plan.Evicted()) > 0 {
			t.Errorf("booked again, it has the history %v", again.History())
		}
	}
}

func TestARepeatInAZone(t *testing.T) {
	berlin := ok(time.LoadLocation("Europe/Berlin"))(t)
	p := planOfTen(t, reservation.Config{MaxPeriod: 7 * 24 * time.Hour})
	class := reservation.Definition{
		Stages: reservation.AllOf(gang(10, 3600)), Earliest: true, Arrival: time.Date(2027, 3, 22, 10, 0, 0, 0, berlin),
		Period: 7 * 24 * time.Hour, Zone: berlin, Days: []time.Weekday{time.Thursday, time.Monday}, Until: time.Date(2027, 4, 1, 11, 0, 0, 0, berlin),
	}
	id := p.book(t, "ana", class).ID()

	loaded := ok(reservation.Load(bytes.NewReader(p.saved(t)), p.clock))(t)
	booking := ok(loaded.Submit(id, "ana", class))(t) // It is the same definition, so this is a retry.
	var starts []string
	for occurrence := range booking.Occurrences(time.Time{}, time.Time{}) {
		starts = append(starts, occurrence.Start.In(booking.Definition().Zone).Format("Mon 2 15:04"))
	}
	wantSame(t, "the starts", []string{"Mon 22 10:00", "Thu 25 10:00", "Mon 29 10:00", "Thu 1 10:00"}, starts)
	wantSame(t, "the definition is kept", true, booking.Definition().Equal(class))
	wantSame(t, "the allocations for YARN", 2, len(booking.Proto().GetAllocationRequests()))

	for cause, change := range map[string]func(*reservation.Definition){
		"need a zone":        func(d *reservation.Definition) { d.Zone = nil },
		"no day of the week": func(d *reservation.Definition) { d.Days = slices.Concat(d.Days, []time.Weekday{-1}) },
		"whole days":         func(d *reservation.Definition) { d.Days, d.Period = nil, 12*time.Hour },
		"more than a day":    func(d *reservation.Definition) { d.Zone = time.FixedZone("", 99*3600) },
	} {
		bad := class
		change(&bad)
		_, err := p.DryRun("ana", bad)
		wantError(t, cause, err, cause)
	}
}
