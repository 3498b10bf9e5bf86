package reservation_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/reservation"
)

func outage(less string, from, to int) reservation.Outage {
	return reservation.Outage{Less: sdk.MustParseQuantities(less), Start: second(from), End: second(to)}
}

func everyMinute(d reservation.Definition) reservation.Definition {
	d.Period = time.Minute
	return d
}

func TestARecurrenceAroundAnOutage(t *testing.T) {
	p := planOfTen(t, reservation.Config{})
	id := p.book(t, "ana", everyMinute(within(0, 10, gang(4, 10)))).ID()
	ok(p.SetEnd(id, second(15)))(t)
	added, changes, err := p.AddOutage(outage("cpus:7", 65, 70))
	if err != nil || len(changes) != 1 || changes[0].Skipped != 1 || changes[0].Moved() {
		t.Fatalf("the changes are %+v, %v", changes, err)
	}
	booking := changes[0].After
	wantSame(t, "occurrences", []reservation.Occurrence{
		{Index: 0, Start: second(0), End: second(15)},
		{Index: 1, Start: second(60), End: second(70), Skipped: true},
		{Index: 2, Start: second(120), End: second(130)},
	}, slices.Collect(booking.Occurrences(time.Time{}, second(121))))
	held := sdk.MustParseQuantities("cpus:4; mem:4")
	wantSame(t, "allocations", []reservation.Allocation{{Start: second(0), End: second(15), Amount: held}, {Start: second(120), End: second(130), Amount: held}},
		slices.Collect(booking.AllocationsDuring(second(14), second(121))))
	next, _ := booking.Next(second(15))
	wantSame(t, "the next start", second(120), next.Start)
	wantSame(t, "the peak in between", "{}", booking.PeakDuring(second(15), second(120)).String())

	during := ok(p.Timeline(second(65), second(70)))(t)[0]
	wantSame(t, "away and free", "cpus:7 cpus:3; mem:100", fmt.Sprint(during.Away, " ", during.Free))
	wantSame(t, "outages", []reservation.Outage{added}, p.Outages())

	wantSame(t, "skipped after cancelling", 0, ok(p.CancelOutage(added.ID))(t)[0].After.Skipped())
	if _, err := p.CancelOutage(added.ID); !errors.Is(err, reservation.ErrUnknownOutage) {
		t.Errorf("cancelling again gives %v", err)
	}
}

func TestBadOutagesChangeNothing(t *testing.T) {
	p := planOfTen(t, reservation.Config{})
	before := p.saved(t)
	for _, bad := range []reservation.Outage{outage("", 0, 9), outage("cpus:11", 0, 9), outage("gpus:1", 0, 9), outage("cpus:1", 9, 5), outage("cpus:1", -9, 0)} {
		if _, _, err := p.AddOutage(bad); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
	wantSame(t, "the plan", before, p.saved(t))
}

func TestATimelineWithNoEnd(t *testing.T) {
	p := planOfTen(t, reservation.Config{})
	p.book(t, "ana", within(5, 10, gang(4, 5)))
	intervals := ok(p.Timeline(p.clock(), time.Time{}))(t)
	if len(intervals) != 3 || intervals[1].Booked.Get("cpus") != 4 || intervals[2].End.Year() != 9999 {
		t.Errorf("the timeline is %+v", intervals)
	}
}
