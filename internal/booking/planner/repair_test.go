package planner

import (
	"errors"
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
