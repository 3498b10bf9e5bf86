package planner

import (
	"errors"
	"fmt"
	"math"

	"github.com/allot/allot/internal/timeline"
)

// Restore returns the planner that had this configuration since the given time,
// and these bookings, oldest first. It refuses what no planner could have held.
func Restore(c Config, since int64, bookings []*Booking) (*Planner, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if since != Clamp(since) {
		return nil, errors.New("the time of the capacity is out of range")
	}
	for i, b := range bookings {
		if err := c.checkBooking(b); err != nil {
			return nil, fmt.Errorf("booking %d: %s", i, err.Error()) // not wrapped: no request was refused
		}
	}
	p, err := newPlanner(c, since, bookings)
	if err != nil {
		return nil, err
	}
	// A plan too intricate to check within this budget is taken at its word.
	budget := timeline.Budget(checkBudget)
	for i, b := range bookings {
		if p.bookings[b.ID] != nil {
			return nil, fmt.Errorf("booking %d: its id is given twice", i)
		}
		if b = p.accept(b.ID, p.bind(*b)); !budget.Spent() && !p.within(b, &budget) && !budget.Spent() {
			return nil, fmt.Errorf("booking %d: it passes a limit of the plan", i)
		}
	}
	return p, nil
}

// checkBooking checks that b's runs are a placement of its request.
func (c *Config) checkBooking(b *Booking) error {
	r := &b.Request
	if refusal := c.wellFormed(r); refusal != nil {
		return refusal
	}
	arrival, deadline := r.window()
	placed := make([]int64, len(r.Stages))
	last, end := Run{Start: arrival}, arrival // the run before, and the latest end so far
	for i, run := range b.Runs {
		if err := c.checkRun(r, run, last.Start, deadline); err != nil {
			return fmt.Errorf("run %d %w", i, err)
		}
		inOrder := run.Stage == last.Stage || run.Stage == last.Stage+1 && run.Start >= end
		if r.Interpreter >= Ordered && !inOrder || r.Interpreter == NoGap && i > 0 && run.Start > end {
			return fmt.Errorf("run %d is out of order, or follows a gap", i)
		}
		placed[run.Stage] += run.Gangs * run.Waves
		last, end = run, max(end, run.Start+run.Waves*c.round(r.Stages[run.Stage].Duration))
	}
	for i, stage := range r.Stages {
		want := stage.Containers / stage.Gang
		if r.Interpreter == Any && i != last.Stage {
			want = 0
		}
		if placed[i] != want {
			return fmt.Errorf("stage %d has %d gangs placed, not %d", i, placed[i], want)
		}
	}
	return nil
}

func (c *Config) checkRun(r *Request, run Run, from, to int64) error {
	if run.Stage < 0 || run.Stage >= len(r.Stages) {
		return errors.New("is of no stage")
	}
	stage := &r.Stages[run.Stage]
	if min(run.Gangs, run.Waves) < 1 || times(run.Gangs, run.Waves) > stage.Containers/stage.Gang {
		return errors.New("has no gangs, or too many")
	}
	if run.Start < from || run.Start > to || times(run.Waves, c.round(stage.Duration)) > to-run.Start {
		return errors.New("lies outside the window, or before the run listed ahead of it")
	}
	for _, amount := range stage.Size.All() {
		if amount > math.MaxInt64/(stage.Gang*run.Gangs) {
			return errors.New("holds more than any capacity")
		}
	}
	return nil
}
