package planner

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func (s *site) outage(less, start, end int64) []Change {
	s.t.Helper()
	_, changes, err := s.AddOutage(Outage{Span: Span{Start: start, End: end}, Less: cpus(less)}, s.now)
	s.must(err)
	return changes
}

func TestAnOutageTouchesOnlyWhatOverlapsIt(t *testing.T) {
	s := newSite(t, tenCPUs())
	s.book(exactly(10, 100, 110))
	s.book(within(10, 50, All, gangs(1, 4, 10)))
	s.book(exactly(3, 10, 20))
	s.book(exactly(3, 10, 20))
	wantChanges(t, s.outage(7, 15, 25), "2 25-35:4; 4 evicted")
}

func TestARecurrenceLosesAndRegainsOccurrences(t *testing.T) {
	s := newSite(t, tenCPUs())
	s.book(every(30, exactly(4, 0, 5)))
	wantChanges(t, s.outage(8, 32, 62), "1 0-5:4 90-95:4")

	changes, err := s.CancelOutage(1, 40)
	s.must(err)
	wantChanges(t, changes, "1 0-5:4 60-65:4 90-95:4")
	if _, err := s.CancelOutage(1, 40); !errors.Is(err, ErrUnknownOutage) {
		t.Errorf("cancelling again gives %v", err)
	}
}

func TestAnExtendedBookingMovesAsAWhole(t *testing.T) {
	s := newSite(t, tenCPUs())
	_, err := s.SetEnd(s.book(within(10, 60, All, gangs(1, 4, 5))).ID, 18, 0)
	s.must(err)
	wantChanges(t, s.outage(10, 16, 30), "1 30-38:4")
}

func TestSetEndStopsAtAnotherBooking(t *testing.T) {
	s := newSite(t, tenCPUs())
	running := s.book(exactly(6, 0, 1000))
	s.book(exactly(6, 4000, 5000))
	_, err := s.SetEnd(running.ID, 4001, 500)
	wantRefusal(t, err, NoRoom, "at most 3s")

	cut, err := s.SetEnd(running.ID, 1, 60)
	s.must(err)
	wantHoldings(t, cut, "0-60:6")
	_, err = s.SetEnd(running.ID, 90, 61)
	wantRefusal(t, err, BadEnd, "has ended")
}

func TestRestoreChecksEveryOneOfManyBookings(t *testing.T) {
	const count = 16_000
	config := tenCPUs()
	config.Capacity = cpus(count)
	s := newSite(t, config)
	for i := range int64(count) {
		s.book(exactly(1, i, i+count))
	}
	for _, capacity := range []int64{count / 10, count - 1} {
		settings := s.Settings()
		settings.Config.Capacity = cpus(capacity)
		if _, err := Restore(settings, s.Bookings()); err == nil || !strings.Contains(err.Error(), "cpus") {
			t.Errorf("on a capacity of %d the error is %v", capacity, err)
		}
	}
	_, err := Restore(s.Settings(), s.Bookings())
	s.must(err)
}

// story describes a booking's history, like "cut@5 30-50".
func story(b *Booking) string {
	var list []string
	for _, event := range b.History {
		kind := []string{Moved: "moved", Evicted: "evicted", CutShort: "cut", Skipped: "skipped", Restored: "restored"}[event.Kind]
		list = append(list, fmt.Sprintf("%s@%d %d-%d", kind, event.At, event.Start, event.End))
	}
	return strings.Join(list, ", ")
}

func (s *site) wantBooking(id ID, held, history string) {
	s.t.Helper()
	wantHoldings(s.t, s.bookings[id], held)
	if got := story(s.bookings[id]); got != history {
		s.t.Errorf("the history is %q, want %q", got, history)
	}
	_, err := Restore(s.Settings(), s.Bookings())
	s.must(err)
}

func (s *site) cancelOutage(id int64) {
	s.t.Helper()
	_, err := s.CancelOutage(id, s.now)
	s.must(err)
}

func (s *site) setCPUs(capacity int64) {
	s.t.Helper()
	config := s.Config()
	config.Capacity = cpus(capacity)
	var err error
	s.Planner, _, err = s.Reconfigure(config, s.now)
	s.must(err)
}

func TestWhatRunsKeepsItsResourcesUntilTheOutage(t *testing.T) {
	for _, now := range []int64{0, 5} {
		s := newSite(t, tenCPUs())
		id := s.book(within(0, 500, All, gangs(1, 8, 50))).ID
		s.now = now
		wantChanges(t, s.outage(5, 30, 31), "1 0-30:8")
		s.outage(5, 20, 21)
		s.book(exactly(5, 40, 45))
		s.now = 10
		s.cancelOutage(1)
		s.cancelOutage(2)
		s.wantBooking(id, "0-40:8", fmt.Sprintf("cut@%d 30-50, cut@%[1]d 20-30, restored@10 20-40", now))
	}
}

func TestAnEvictedBookingKeepsTheTimeThatItHad(t *testing.T) {
	s := newSite(t, tenCPUs())
	running, upcoming := s.book(exactly(8, 0, 50)).ID, s.book(exactly(8, 50, 60)).ID
	s.now = 5
	wantChanges(t, s.outage(5, 5, 55), "1 evicted; 2 evicted")
	s.wantBooking(running, "0-5:8", "evicted@5 5-50")
	if s.Get(running) != nil || len(s.List(Span{End: 100})) > 0 || s.Count("ana") > 0 {
		t.Error("an evicted booking is still found")
	}

	s.now = 7
	s.cancelOutage(1)
	s.wantBooking(running, "0-50:8", "evicted@5 5-50, restored@7 5-50")
	s.wantBooking(upcoming, "", "evicted@5 50-60")
	s.Expire(59)
	if len(s.Evicted()) != 1 {
		t.Error("the record is forgotten before its time is over")
	}
	s.Expire(60)
	if s.Len() > 0 {
		t.Error("the record is never forgotten")
	}
}

func TestARunningOccurrenceIsCutAndLaterOnesAreSkipped(t *testing.T) {
	s := newSite(t, tenCPUs())
	id := s.book(every(40, exactly(8, 0, 20))).ID
	s.now = 5
	s.outage(5, 10, 45)
	s.wantBooking(id, "0-10:8 80-100:8", "cut@5 10-20, skipped@5 40-60")
	s.cancelOutage(1)
	s.wantBooking(id, "0-20:8 40-60:8 80-100:8", "cut@5 10-20, skipped@5 40-60, restored@5 10-20, restored@5 40-60")
}

func TestLessCapacityTakesNothingBeforeItIsLacking(t *testing.T) {
	s := newSite(t, tenCPUs())
	s.book(exactly(5, 45, 50))
	long, repeating := s.book(exactly(2, 0, 60)).ID, s.book(every(40, exactly(3, 0, 20))).ID
	s.now = 5
	s.setCPUs(5)
	s.wantBooking(long, "0-45:2", "cut@5 45-60")
	s.wantBooking(repeating, "0-20:3", "cut@5 40-60")
	s.now = 8
	s.setCPUs(2)
	s.wantBooking(repeating, "0-8:3", "cut@5 40-60, evicted@8 8-20")
}

func TestALowerAverageEndsARunningBookingWhenItIsReached(t *testing.T) {
	s := newSite(t, tenCPUs())
	id := s.book(exactly(10, 0, 50)).ID
	config := tenCPUs()
	config.UserAverage = Whole / 2
	var err error
	s.Planner, _, err = s.Reconfigure(config, 2)
	s.must(err)
	s.wantBooking(id, "0-10:10", "cut@2 10-50")
}
