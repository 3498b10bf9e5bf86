package promise

import (
	"fmt"
	"maps"
	"slices"
)

// A hold is an amount of one resource for one stretch of time.
type hold struct {
	user               string
	start, end, amount int64
}

// holds lists every occurrence of every batch, far enough ahead that all that
// follows is a repeat.
func (r Rules) holds(name string, promises []Promise, horizon int64) (holds []hold) {
	for _, p := range promises {
		for _, shift := range p.Shifts(horizon) {
			for _, b := range p.batchesAfter(shift) {
				if amount := p.Stages[b.Stage].Gang[name]; amount > 0 {
					holds = append(holds, hold{p.User, b.Start, b.End, amount * b.Gangs})
				}
			}
		}
	}
	return holds
}

// Kept returns which limit is passed, from time since on, while one of the
// promises under test holds the resource. The others only take up room.
func (r Rules) Kept(since int64, others []Promise, tested ...Promise) error {
	all, horizon, names := slices.Concat(others, tested), since, Amounts{}
	for _, p := range all {
		horizon = max(horizon, p.Deadline, p.Until)
		for _, s := range p.Stages {
			maps.Copy(names, s.Gang)
		}
	}
	horizon += 2*r.MaxPeriod + 2*r.Window
	for name := range names {
		holds := r.holds(name, all, horizon)
		for _, h := range r.holds(name, tested, horizon) {
			h.start = max(h.start, since)
			if h.start >= h.end {
				continue
			}
			if err := r.check(h, holds, r.Capacity[name]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// check checks the limits while h lasts.
func (r Rules) check(h hold, holds []hold, capacity int64) error {
	var beside, own []hold
	for _, o := range holds {
		if o.start < h.end && o.end > h.start {
			beside = append(beside, o)
		}
		if o.user == h.user && o.start < h.end+r.Window && o.end > h.start-r.Window {
			own = append(own, o)
		}
	}
	for _, o := range beside { // a sum peaks where something starts
		t := max(o.start, h.start)
		if total := area(beside, t, t+1); total > capacity {
			return fmt.Errorf("at %d, %d is booked of %d", t, total, capacity)
		}
		if held := area(own, t, t+1); held*100 > capacity*r.Peak {
			return fmt.Errorf("at %d, %s holds %d of %d", t, h.user, held, capacity)
		}
	}
	if r.Average >= r.Peak { // no average is above the peak
		return nil
	}
	for _, o := range own { // an area peaks where an edge of the window meets an edge of a hold
		for _, t := range []int64{o.start, o.end, o.start - r.Window, o.end - r.Window} {
			t = min(max(t, h.start-r.Window+1), h.end-1)
			if used := area(own, t, t+r.Window); used*100 > capacity*r.Average*r.Window {
				return fmt.Errorf("from %d, %s averages %d of %d", t, h.user, used/r.Window, capacity)
			}
		}
	}
	return nil
}

func area(holds []hold, from, to int64) (sum int64) {
	for _, h := range holds {
		sum += h.amount * max(min(h.end, to)-max(h.start, from), 0)
	}
	return sum
}
