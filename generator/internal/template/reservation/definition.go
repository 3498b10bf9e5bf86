package reservation

import (
	"time"

	"github.com/allot/allot/internal/booking/planner"
)

// A Definition says what a user wants, and between which times. Its JSON is the
// reservation-definition of YARN's REST API.
type Definition struct {
	// Stages is the work, as made by [AllOf], [AnyOf], [InOrder] or [BackToBack].
	Stages Stages
	// Arrival and Deadline are the window that all the work must lie in. Nothing
	// is booked in the past, so a zero Arrival means from now on.
	Arrival, Deadline time.Time
	// Earliest asks for the earliest start at or after Arrival, and lets a zero
	// Deadline mean that there is none. Of [AnyOf] it books the alternative that
	// starts first. A recurrence starts at the first time from which every
	// occurrence fits; its Deadline, if it has one, bounds the first occurrence,
	// and may be more than a period away. If it has no nearer one, and its Arrival
	// passed over a minute ago, the search starts when that next comes round. YARN
	// has no such request.
	Earliest bool

	// Period, unless zero, repeats the placement found for the first window. It
	// must divide [Config.MaxPeriod], and be no shorter than the window or, with
	// Earliest, than the work. Without a Zone it is a fixed length of time.
	Period time.Duration
	// Zone, unless nil, keeps a recurrence at the same time of day on that zone's
	// clocks when they change. The Period must then be whole days, and the work is
	// placed as early as it fits. Each occurrence keeps its length. One that would
	// start in an hour that is skipped starts that much later, so 02:30 becomes
	// 03:30. In an hour that comes twice, it takes the first.
	//
	// A booking keeps the zone's rules as they are known when it is made, up to the
	// year 2200. YARN's messages have no place for Zone and Days, and leave them out.
	Zone *time.Location
	// Days, with a Zone and a Period of one week, lists the days on each of which
	// the work starts. The first occurrence is on one of them too.
	Days []time.Weekday
	// Until, unless zero, ends the recurrence: the last occurrence is the last
	// whose window closes by then. YARN has no such end.
	Until time.Time

	// Name is a label.
	Name string
	// Priority decides who is evicted when capacity shrinks. Smaller is more important.
	Priority int32
}

// Equal reports whether a plan would take d and o for the same definition.
func (d Definition) Equal(o Definition) bool {
	a, faultOfA := d.request()
	b, faultOfB := o.request()
	return a.Equal(&b) && (faultOfA == nil && faultOfB == nil || d.Zone == o.Zone)
}

// request returns d as the planner takes it, or a [*Refusal] for a zone that makes no sense.
func (d Definition) request() (r planner.Request, err error) {
	r = d.fixedRequest()
	for _, day := range d.Days {
		// The bit past Saturday stands for whatever is no day, and the planner refuses it.
		r.Days |= 1 << min(uint(day), 7)
	}
	if d.Zone == nil {
		return r, nil
	}
	r.Zone, err = planner.ZoneOf(d.Zone)
	if err != nil {
		return r, refused(planner.Refuse(planner.BadDefinition, "%v", err))
	}
	return r, nil
}

// fixedRequest is request without the zone and the days.
func (d Definition) fixedRequest() planner.Request {
	return planner.Request{
		Interpreter: d.Stages.interpreter, Stages: d.Stages.list,
		Arrival: ceil(d.Arrival), Deadline: floor(d.Deadline), Period: millis(d.Period), Until: floor(d.Until),
		Earliest: d.Earliest, Name: d.Name, Priority: int64(d.Priority),
	}
}

func definitionOf(r *planner.Request) Definition {
	d := Definition{
		Stages:  Stages{r.Interpreter, r.Stages},
		Arrival: instant(r.Arrival), Deadline: instant(r.Deadline), Period: duration(r.Period),
		Earliest: r.Earliest, Name: r.Name, Priority: int32(r.Priority),
	}
	if r.LacksDeadline() {
		d.Deadline = time.Time{}
	}
	if r.Earliest && r.Arrival == 0 {
		d.Arrival = time.Time{}
	}
	if r.Until != 0 {
		d.Until = instant(r.Until)
	}
	if r.Zone != nil {
		d.Zone = r.Zone.Location
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if r.Days>>day&1 == 1 {
			d.Days = append(d.Days, day)
		}
	}
	return d
}
