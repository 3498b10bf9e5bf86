package planner

import "testing"

func TestPlacements(t *testing.T) {
	for name, test := range map[string]struct {
		request *Request
		want    string
	}{
		"gangs fill the room in waves":     {within(0, 30, All, gangs(5, 4, 5)), "0-10:8 10-15:4"},
		"a wide gang waits for room":       {within(8, 30, All, gangs(1, 7, 5)), "20-25:7"},
		"the cheapest alternative":         {within(0, 9, Any, gangs(1, 2, 4), gangs(1, 7, 1)), "0-1:7"},
		"ordered stages may leave a gap":   {within(5, 30, Ordered, gangs(1, 8, 3), gangs(1, 7, 4)), "5-8:8 20-24:7"},
		"a chain slides to where it fits":  {within(5, 30, NoGap, gangs(1, 2, 3), gangs(1, 7, 4)), "17-20:2 20-24:7"},
		"a recurrence repeats a placement": {every(60, within(9, 30, All, gangs(1, 7, 2))), "20-22:7 80-82:7"},
		"the earliest start has no deadline": {
			&Request{Interpreter: All, Stages: []Stage{gangs(1, 7, 50)}, Earliest: true}, "20-70:7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, tenCPUs())
			s.book(exactly(6, 10, 20))
			wantHoldings(t, s.book(test.request), test.want)
		})
	}
}

func TestWorkSettlesAwayFromABusyTime(t *testing.T) {
	config := tenCPUs()
	config.Earliest = false
	s := newSite(t, config)
	s.book(exactly(7, 0, 10))
	if start := s.book(within(0, 40, All, gangs(1, 2, 5))).Span().Start; start < 10 {
		t.Errorf("it starts at %d, while the plan is busy", start)
	}
	urgent := within(0, 40, All, gangs(1, 2, 5))
	urgent.Earliest = true
	wantHoldings(t, s.book(urgent), "0-5:2")
}

func TestRefusalsNameTheLimit(t *testing.T) {
	config := tenCPUs()
	config.UserPeak, config.UserAverage = Whole*8/10, Whole/2
	s := newSite(t, config)
	s.book(exactly(6, 0, 5))
	for reason, request := range map[string]*Request{
		NoRoom:         within(0, 6, All, gangs(1, 5, 2)),
		UserPeak:       within(10, 40, All, gangs(1, 9, 1)),
		UserAverage:    within(10, 90, All, gangs(1, 6, 18)),
		GangTooBig:     within(10, 40, All, gangs(1, 11, 1)),
		WindowTooShort: within(10, 12, Ordered, gangs(1, 1, 2), gangs(1, 1, 2)),
	} {
		_, err := s.submit("ben", request)
		wantRefusal(t, err, reason, "")
	}
	if deadline, err := s.Suggest("ben", *within(0, 6, All, gangs(1, 5, 2)), 0); deadline != 7 || err != nil {
		t.Errorf("the suggested deadline is %d, %v; want 7", deadline, err)
	}
}
