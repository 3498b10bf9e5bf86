package planner

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// horizon is how far ahead the random histories are checked, a millisecond at a time.
const horizon = 150

// A history is a site to which random things happen.
type history struct {
	*site
	random *rand.Rand
}

func TestRandomHistoriesPassNoLimit(t *testing.T) {
	for seed := range uint64(250) {
		h := history{random: rand.New(rand.NewPCG(seed, 0))}
		h.site = newSite(t, h.drawConfig())
		for range 25 {
			h.step()
			h.checkLimits()
			_, err := Restore(h.Settings(), h.Bookings())
			h.must(err)
		}
	}
}

func TestUndoTakesBackAnything(t *testing.T) {
	for seed := range uint64(100) {
		h := history{random: rand.New(rand.NewPCG(seed, 1))}
		h.site = newSite(t, h.drawConfig())
		for range 10 {
			h.step()
		}
		bookings, outages := h.Bookings(), len(h.Outages())
		checkpoint := h.Checkpoint()
		for range 5 {
			h.change()
		}
		checkpoint.Undo()
		if !slices.Equal(bookings, h.Bookings()) || outages != len(h.Outages()) {
			t.Fatalf("seed %d: the plan is not as it was", seed)
		}
		h.checkLimits()
	}
}

func (h *history) between(least, most int64) int64 { return least + h.random.Int64N(most-least+1) }

func (h *history) drawConfig() Config {
	config := tenCPUs()
	config.Capacity = cpus(h.between(5, 10))
	config.MaxPeriod = 24
	config.UserPeak = []int64{Whole, Whole, Whole * 7 / 10}[h.random.IntN(3)]
	config.UserAverage = []int64{Whole, Whole, Whole * 4 / 10}[h.random.IntN(3)]
	config.UserWindow = h.between(3, 30)
	config.Earliest = h.random.IntN(3) == 0
	return config
}

func (h *history) drawRequest() *Request {
	request := &Request{Interpreter: Interpreter(h.random.IntN(4)), Arrival: h.now + h.between(0, 12), Priority: h.between(0, 1)}
	for range h.between(1, 3) {
		request.Stages = append(request.Stages, gangs(h.between(1, 4), h.between(1, 4), h.between(1, 3)))
	}
	request.Deadline = request.Arrival + h.between(3, 24)
	if h.random.IntN(4) == 0 {
		request.Period = []int64{12, 24}[h.random.IntN(2)]
		request.Until = []int64{0, request.Deadline + h.between(0, 60)}[h.random.IntN(2)]
	}
	if h.random.IntN(4) == 0 {
		request.Earliest, request.Deadline = true, 0
	}
	return request
}

// allow fails on any error but a refusal or an unknown id.
func (h *history) allow(err error) {
	h.t.Helper()
	if !errors.As(err, new(*Refusal)) && !errors.Is(err, ErrUnknownID) && !errors.Is(err, ErrUnknownOutage) {
		h.must(err)
	}
}

func (h *history) step() {
	switch h.random.IntN(12) {
	case 0:
		var err error
		h.Planner, _, err = h.Reconfigure(h.drawConfig(), h.now)
		h.must(err)
	case 1:
		h.now += h.between(1, 9)
		h.Expire(h.now)
	default:
		h.change()
	}
}

func (h *history) change() {
	id, user := ID{Sequence: h.between(1, h.last+1)}, []string{"ana", "ben"}[h.random.IntN(2)]
	var err error
	switch h.random.IntN(10) {
	case 0:
		_, err = h.Update(id, user, h.drawRequest(), h.now)
	case 1:
		err = h.Delete(id)
	case 2:
		_, err = h.SetEnd(id, h.now+h.between(0, 20), h.now)
	case 3:
		start := h.now + h.between(0, 30)
		h.outage(h.between(1, 5), start, start+h.between(1, 30))
	case 4:
		_, err = h.CancelOutage(h.between(1, 3), h.now)
	default:
		_, err = h.submit(user, h.drawRequest())
	}
	h.allow(err)
}

// checkLimits adds up the bookings at each moment, and holds that against the limits
// and against the planner's own sum.
func (h *history) checkLimits() {
	h.t.Helper()
	config, capacity := h.Config(), h.config.Capacity.Get("cpus")
	var total [horizon]int64
	byUser := map[string]*[horizon]int64{"ana": {}, "ben": {}}
	for _, b := range h.Bookings() {
		for held := range b.Held(Span{Start: h.now, End: h.now + horizon}) {
			for at := max(held.Start-h.now, 0); at < min(held.End-h.now, horizon); at++ {
				total[at] += held.Amount.Get("cpus")
				byUser[b.User][at] += held.Amount.Get("cpus")
			}
		}
	}
	taken, err := h.Taken(Span{Start: h.now, End: h.now + horizon})
	h.must(err)
	for _, interval := range taken {
		for at := interval.Start; at < interval.End; at++ {
			left := capacity
			for _, outage := range h.Outages() {
				if outage.Start <= at && at < outage.End {
					left = max(0, left-outage.Less.Get("cpus"))
				}
			}
			if booked := total[at-h.now]; booked > left || booked != interval.Booked.Get("cpus") {
				h.t.Fatalf("at %d, %d of %d cpus are booked, and the planner says %v", at, booked, left, interval.Booked)
			}
		}
	}
	if h.Count("ana")+h.Count("ben")+len(h.Evicted()) != h.Len() {
		h.t.Fatalf("the users have %v bookings, of %d", h.counts, h.Len())
	}
	for user, used := range byUser {
		for at := range horizon - config.UserWindow {
			var sum int64
			for _, amount := range used[at : at+config.UserWindow] {
				sum += amount
			}
			if used[at]*Whole > capacity*config.UserPeak || sum*Whole > capacity*config.UserAverage*config.UserWindow {
				h.t.Fatalf("from %d on, %s holds %v under %+v", h.now+at, user, used[at:at+config.UserWindow], config)
			}
		}
	}
}
