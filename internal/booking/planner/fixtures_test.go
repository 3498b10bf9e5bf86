package planner

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/allot/allot/internal/value/quantity"
)

func cpus(amount int64) quantity.Vector {
	return quantity.Of(quantity.Item{Name: "cpus", Amount: amount})
}

// tenCPUs has no limits on users, and a step of one millisecond.
func tenCPUs() Config {
	return Config{Capacity: cpus(10), Step: 1, MaxPeriod: 120, UserPeak: Whole, UserAverage: Whole, UserWindow: 20, Earliest: true}
}

// gangs is a stage of so many gangs, each of width cpus.
func gangs(count, width, duration int64) Stage {
	return Stage{Size: cpus(1), Containers: count * width, Gang: width, Duration: duration}
}

func within(arrival, deadline int64, interpreter Interpreter, stages ...Stage) *Request {
	return &Request{Interpreter: interpreter, Stages: stages, Arrival: arrival, Deadline: deadline}
}

// exactly asks for some cpus over just the given time.
func exactly(width, start, end int64) *Request {
	return within(start, end, All, gangs(1, width, end-start))
}

func every(period int64, request *Request) *Request {
	request.Period = period
	return request
}

// A site is a planner with a clock. Its bookings are numbered from 1.
type site struct {
	*Planner
	t         *testing.T
	now, last int64
}

func newSite(t *testing.T, config Config) *site {
	t.Helper()
	s := &site{t: t}
	var err error
	s.Planner, err = New(config, 0)
	s.must(err)
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) submit(user string, request *Request) (*Booking, error) {
	s.last++
	return s.Submit(ID{Sequence: s.last}, user, request, s.now)
}

func (s *site) book(request *Request) *Booking {
	s.t.Helper()
	booking, err := s.submit("ana", request)
	s.must(err)
	return booking
}

// holdings describes what a booking holds before the time 120, like "0-5:4 5-7:2".
func holdings(b *Booking) string {
	var list []string
	for held := range b.Held(Span{Start: 0, End: 120}) {
		list = append(list, fmt.Sprintf("%d-%d:%d", held.Start, held.End, held.Amount.Get("cpus")))
	}
	return strings.Join(list, " ")
}

func wantHoldings(t *testing.T, b *Booking, want string) {
	t.Helper()
	if got := holdings(b); got != want {
		t.Errorf("the booking holds %s, want %s", got, want)
	}
}

func wantChanges(t *testing.T, changes []Change, want string) {
	t.Helper()
	var list []string
	for _, change := range changes {
		after := "evicted"
		if !change.After.Evicted {
			after = holdings(change.After)
		}
		list = append(list, fmt.Sprint(change.Before.ID.Sequence, " ", after))
	}
	if got := strings.Join(list, "; "); got != want {
		t.Errorf("the changes are %q, want %q", got, want)
	}
}

func wantRefusal(t *testing.T, err error, reason, detail string) {
	t.Helper()
	var refusal *Refusal
	if !errors.As(err, &refusal) || refusal.Reason != reason || !strings.Contains(refusal.Error(), detail) {
		t.Errorf("the error is %#v, want %s with %q", err, reason, detail)
	}
}
