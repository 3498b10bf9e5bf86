// Package promise says whether timed reservations can be kept. It is slow and
// plain, and shares no code with the planner. Times are milliseconds.
package promise

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Amounts maps resources to thousandths.
type Amounts map[string]int64

// The interpreters, by YARN's numbers.
const (
	Any = iota
	All
	Ordered
	NoGap
)

// Rules are a plan's settings. The shares are whole percentages.
type Rules struct {
	Capacity                Amounts
	Step, MaxPeriod, Window int64
	Peak, Average           int64
}

// A Stage is Gangs gangs, each of which holds Gang.
type Stage struct {
	Gang            Amounts
	Gangs, Duration int64
}

// A Batch is gangs that start together.
type Batch struct {
	Stage             int
	Start, End, Gangs int64
}

// A Promise is a definition with the placement of its first occurrence.
type Promise struct {
	User                             string
	Interpreter                      int
	Stages                           []Stage
	Arrival, Deadline, Period, Until int64
	Batches                          []Batch
	// Lost has the times at which it holds nothing, whatever its batches say.
	Lost []Loss
}

// A Loss is the end of one occurrence, or all time from an eviction on.
type Loss struct{ Start, End int64 }

// batchesAfter returns what is left of the batches of the occurrence that comes shift after the first.
func (p Promise) batchesAfter(shift int64) (batches []Batch) {
	for _, b := range p.Batches {
		b.Start, b.End = b.Start+shift, b.End+shift
		for _, loss := range p.Lost {
			if b.Start < loss.End {
				b.End = min(b.End, loss.Start)
			}
		}
		if b.Start < b.End {
			batches = append(batches, b)
		}
	}
	return batches
}

// Length returns how long a gang of s is held.
func (r Rules) Length(s Stage) int64 {
	if over := s.Duration % r.Step; over != 0 {
		return s.Duration - over + r.Step
	}
	return s.Duration
}

// Placed returns why p's batches are no placement of it made at time now, if they are not.
func (r Rules) Placed(p Promise, now int64) error {
	gangs := make([]int64, len(p.Stages))
	for _, b := range p.Batches {
		switch {
		case b.Gangs < 1 || b.End-b.Start != r.Length(p.Stages[b.Stage]):
			return fmt.Errorf("%+v has no gangs or the wrong length", b)
		case b.Start < p.Arrival || b.Start < now || b.End > p.Deadline:
			return fmt.Errorf("%+v is outside the window or in the past", b)
		}
		gangs[b.Stage] += b.Gangs
	}
	booked := 0
	for i, n := range gangs {
		if n == p.Stages[i].Gangs {
			booked++
		} else if n != 0 {
			return fmt.Errorf("stage %d has %d gangs, not %d", i, n, p.Stages[i].Gangs)
		}
	}
	if p.Interpreter == Any && booked != 1 || p.Interpreter != Any && booked != len(p.Stages) {
		return fmt.Errorf("%d of %d stages are booked", booked, len(p.Stages))
	}
	if p.Interpreter >= Ordered {
		return inOrder(p)
	}
	return nil
}

func inOrder(p Promise) error {
	batches := slices.SortedFunc(slices.Values(p.Batches), func(a, b Batch) int {
		return cmp.Or(a.Stage-b.Stage, cmp.Compare(a.Start, b.Start))
	})
	for i, b := range batches[1:] {
		before := batches[i]
		if b.Stage != before.Stage && b.Start < before.End {
			return fmt.Errorf("stage %d starts before stage %d ends", b.Stage, before.Stage)
		}
		if p.Interpreter == NoGap && b.Start > before.End {
			return errors.New("there is a gap")
		}
	}
	return nil
}

// Shifts returns how long after the first each occurrence comes, of those whose
// window opens before the horizon.
func (p Promise) Shifts(horizon int64) []int64 {
	shifts := []int64{0}
	for s := p.Period; s > 0 && p.Arrival+s < horizon && (p.Until == 0 || p.Deadline+s <= p.Until); s += p.Period {
		shifts = append(shifts, s)
	}
	return shifts
}

// At returns what the promises hold at time t.
func At(t int64, promises ...Promise) Amounts {
	sum := Amounts{}
	for _, p := range promises {
		for _, shift := range p.Shifts(t + 1) {
			for _, b := range p.batchesAfter(shift) {
				for name, amount := range p.Stages[b.Stage].Gang {
					if b.Start <= t && t < b.End {
						sum[name] += amount * b.Gangs
					}
				}
			}
		}
	}
	return sum
}
