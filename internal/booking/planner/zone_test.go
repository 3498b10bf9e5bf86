package planner

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/allot/allot/internal/booking/timeline"
)

const hour = timeline.Day / 24

func zoneNamed(t *testing.T, name string) *Zone {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	zone, err := ZoneOf(location)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestAStoredZoneKeepsItsClocks(t *testing.T) {
	for _, name := range []string{"Europe/Dublin", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Asia/Tokyo", "UTC"} {
		zone := zoneNamed(t, name)
		restored, err := RestoreZone(name, zone.Changes, zone.Offsets)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := ZoneOf(restored.Location); err != nil || !again.equal(zone) {
			t.Errorf("%s is another zone once it has been stored: %v", name, err)
		}
		for at := time.Unix(0, 0); at.Year() < lastZoneYear; at = at.Add(1001 * time.Hour) {
			if _, want := at.In(zone.Location).Zone(); zone.Wall(at.UnixMilli())-at.UnixMilli() != int64(want)*1000 {
				t.Fatalf("%s has the wrong offset at %v", name, at)
			}
		}
	}
}

// A plainZone has the offset in each hour of some years, as package time gives it.
type plainZone struct {
	*Zone
	offsets []int64
}

const (
	modelStart = 1_835_000_000_000 / hour // That is in February 2028.
	modelHours = 7 * 366 * 24
)

func newPlainZone(t *testing.T, name string) *plainZone {
	zone := &plainZone{Zone: zoneNamed(t, name)}
	for at := range int64(modelHours + 1000) {
		_, offset := time.UnixMilli((modelStart + at) * hour).In(zone.Location).Zone()
		zone.offsets = append(zone.offsets, int64(offset/3600))
	}
	return zone
}

// starts returns the hours at which a request's occurrences start, if the first does at
// the given one. It returns none if that is on the wrong day.
func (z *plainZone) starts(request *Request, first int64) (starts []int64) {
	step := request.Period / hour
	if request.Days != 0 {
		step = 24
	}
	for later := int64(0); first+later < modelHours; later += step {
		start, wall := first+later, first+z.offsets[first]+later
		if request.Days != 0 && request.Days>>time.UnixMilli((modelStart+wall)*hour).UTC().Weekday()&1 == 0 {
			if later == 0 {
				return nil
			}
			continue
		}
		if request.Zone != nil && later > 0 {
			before, after := z.offsets[start-20], z.offsets[start+20]
			start = wall - before
			if z.offsets[start] != before && z.offsets[wall-after] == after {
				start = wall - after
			}
		}
		starts = append(starts, start)
	}
	return starts
}

// TestRepeatsInZonesStartAsEarlyAsTheyFit mixes zones, days and fixed periods, and
// holds each answer against the sum in every hour of seven years.
func TestRepeatsInZonesStartAsEarlyAsTheyFit(t *testing.T) {
	zones := []*plainZone{newPlainZone(t, "Europe/Madrid"), newPlainZone(t, "America/New_York"), newPlainZone(t, "Australia/Sydney")}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 4))
		config := tenCPUs()
		config.MaxPeriod = 2 * timeline.Week
		s, sum := newSite(t, config), make([]int64, modelHours+24)
		s.now = modelStart * hour
		for range 10 {
			zone, width, length, arrival := zones[random.IntN(1+int(seed%3))], 4+random.Int64N(5), 1+random.Int64N(8), 24+random.Int64N(40*24)
			request := &Request{Interpreter: All, Stages: []Stage{gangs(1, width, length*hour)}, Earliest: true, Zone: zone.Zone}
			request.Period = []int64{timeline.Day, timeline.Week, timeline.Week, 2 * timeline.Week}[random.IntN(4)]
			request.Arrival = (modelStart + arrival) * hour
			request.Deadline = request.Arrival + (length+40)*hour
			if random.IntN(5) == 0 {
				request.Zone = nil
			} else if request.Period == timeline.Week {
				request.Days = timeline.Weekdays(random.IntN(128))
			}
			fits := func(starts []int64) bool {
				for _, start := range starts {
					for _, held := range sum[start : start+length] {
						if held+width > 10 {
							return false
						}
					}
				}
				return len(starts) > 0
			}
			var want []int64
			for first := arrival; first <= arrival+40 && want == nil; first++ {
				if starts := zone.starts(request, first); fits(starts) {
					want = starts
				}
			}

			booking, err := s.submit("ana", request)
			if (err == nil) != (want != nil) {
				t.Fatalf("seed %d: %+v gets %v, and fits %d times", seed, request, err, len(want))
			}
			for number, start := range want {
				if got := booking.occurrence(int64(number)).Start/hour - modelStart; got != start {
					t.Fatalf("seed %d: occurrence %d of %+v starts in hour %d, want %d", seed, number, request, got, start)
				}
				for at := start; at < start+length; at++ {
					sum[at] += width
				}
			}
		}
		_, err := Restore(s.Settings(), s.Bookings())
		s.must(err)
	}
}

func TestWorkBesideARepeatThatFollowsClocks(t *testing.T) {
	config := tenCPUs()
	config.MaxPeriod = timeline.Week
	s, madrid := newSite(t, config), zoneNamed(t, "Europe/Madrid")
	s.now = time.Date(2028, 2, 9, 12, 0, 0, 0, madrid.Location).UnixMilli()
	earliest := func(hours int64) *Request {
		return &Request{Interpreter: All, Stages: []Stage{gangs(1, 10, hours*hour)}, Earliest: true}
	}
	daily := func(hours int64) *Request {
		request := every(timeline.Day, earliest(hours))
		request.Zone = madrid
		return request
	}
	_, err := s.submit("ana", daily(24))
	wantRefusal(t, err, WindowOverPeriod, "only 23h")
	s.book(daily(2))

	// Only the night on which the clocks go back leaves 23 hours in between.
	if got, want := s.book(earliest(23)).Span().Start, time.Date(2028, 10, 28, 14, 0, 0, 0, madrid.Location); got != want.UnixMilli() {
		t.Errorf("it starts at %s, want %v", timeText(got), want)
	}
	_, err = s.submit("ana", earliest(24))
	wantRefusal(t, err, NoRoom, "cpus")
}

func TestARecurrenceWhoseArrivalHasPassedKeepsItsTimeOfDay(t *testing.T) {
	config, madrid := tenCPUs(), zoneNamed(t, "Europe/Madrid")
	config.MaxPeriod = timeline.Week
	at := func(month time.Month, day, hour, minute int) int64 {
		return time.Date(2028, month, day, hour, minute, 0, 0, madrid.Location).UnixMilli()
	}
	s := newSite(t, config)
	s.now = at(3, 25, 15, 20)
	for arrival, want := range map[int64]int64{at(2, 8, 10, 0): at(3, 28, 10, 0), at(3, 19, 2, 30): at(4, 2, 2, 30), s.now - 5: s.now, 0: s.now} {
		request := &Request{Interpreter: All, Stages: []Stage{gangs(1, 1, hour)}, Earliest: true, Arrival: arrival, Period: timeline.Week, Zone: madrid}
		if got := s.book(request).Span().Start; got != want {
			t.Errorf("with the arrival %s it starts at %s, want %s", timeText(arrival), timeText(got), timeText(want))
		}
	}
}

// TestHistoriesAcrossClockChangesPassNoLimit has outages, new ends and new limits
// befall repeats in two zones, in the weeks in which the clocks of both change.
func TestHistoriesAcrossClockChangesPassNoLimit(t *testing.T) {
	zones := []*Zone{nil, zoneNamed(t, "Europe/Madrid"), zoneNamed(t, "America/New_York")}
	for seed := range uint64(4) {
		h := history{random: rand.New(rand.NewPCG(seed, 5))}
		drawConfig := func() Config {
			config := h.drawConfig()
			config.MaxPeriod, config.UserWindow = timeline.Week, config.UserWindow*hour
			return config
		}
		h.site = newSite(t, drawConfig())
		h.now = time.Date(2028, 3, 8, 0, 0, 0, 0, time.UTC).UnixMilli()
		for range 30 {
			var err error
			soon, action := h.now+h.between(0, 100)*hour, h.random.IntN(12)
			switch action {
			case 0:
				h.Planner, _, err = h.Reconfigure(drawConfig(), h.now)
			case 1, 2:
				h.outage(h.between(2, 5), soon, soon+h.between(1, 300)*hour)
			case 3:
				_, err = h.CancelOutage(h.between(1, 3), h.now)
			case 4:
				_, err = h.SetEnd(ID{Sequence: h.between(1, h.last+1)}, soon, h.now)
			case 5, 6:
				h.now = soon
			default:
				request := &Request{Interpreter: All, Stages: []Stage{gangs(h.between(1, 2), h.between(1, 4), h.between(1, 9)*hour)}, Earliest: true, Arrival: soon}
				request.Period, request.Zone = []int64{timeline.Day, timeline.Week}[h.random.IntN(2)], zones[h.random.IntN(3)]
				if request.Zone != nil && request.Period == timeline.Week {
					request.Days = timeline.Weekdays(h.random.IntN(128))
				}
				_, err = h.submit([]string{"ana", "ben"}[h.random.IntN(2)], request)
			}
			h.allow(err)
			h.checkHours(seed)
		}
		_, err := Restore(h.Settings(), h.Bookings())
		h.must(err)
	}
}

// checkHours adds up the bookings in the middle of each hour of the next 40 days.
func (h *history) checkHours(seed uint64) {
	const hours = 40 * 24
	var total [hours]int64
	for _, b := range h.Bookings() {
		for held := range b.Held(Span{Start: h.now, End: h.now + hours*hour}) {
			for i := max(held.Start-h.now+hour/2-1, 0) / hour; i < hours && h.now+i*hour+hour/2 < held.End; i++ {
				total[i] += held.Amount.Get("cpus")
			}
		}
	}
	for i, booked := range total {
		at, left := h.now+int64(i)*hour+hour/2, h.config.Capacity.Get("cpus")
		for _, outage := range h.Outages() {
			if outage.Start <= at && at < outage.End {
				left = max(0, left-outage.Less.Get("cpus"))
			}
		}
		if booked > left {
			h.t.Fatalf("seed %d: at %s, %d of %d cpus are booked", seed, timeText(at), booked, left)
		}
	}
}
