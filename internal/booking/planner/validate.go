package planner

import (
	"cmp"
	"math"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/fixed"
)

// validate makes the checks that need no timeline.
func (c *Config) validate(r *Request, now int64) *Refusal {
	if deadline := r.window().End; deadline <= now {
		return Refuse(DeadlineNotFuture, "the deadline %s is not after now, %s", timeText(deadline), timeText(now))
	}
	if refusal := c.wellFormed(r); refusal != nil {
		return refusal
	}
	// An alternative that is too big is only passed over.
	if r.Interpreter == Any {
		return nil
	}
	for i := range r.Stages {
		if refusal := c.checkGang(r, i); refusal != nil {
			return refusal
		}
	}
	return nil
}

// wellFormed makes the checks that hold whatever the time and the capacity.
func (c *Config) wellFormed(r *Request) *Refusal {
	switch {
	case len(r.Stages) == 0:
		return Refuse(NoStages, "there are no stages")
	case len(r.Stages) > MaxStages:
		return Refuse(BadDefinition, "there are %d stages, past the limit of %d", len(r.Stages), MaxStages)
	case r.Interpreter < Any || r.Interpreter > NoGap:
		return Refuse(BadDefinition, "the interpreter is %d; it must be 0 (any), 1 (all), 2 (in order) or 3 (no gap)", r.Interpreter)
	case r.Priority != int64(int32(r.Priority)):
		return Refuse(BadDefinition, "the priority %d does not fit in 32 bits", r.Priority)
	}
	for i := range r.Stages {
		if refusal := c.checkStage(&r.Stages[i], i); refusal != nil {
			return refusal
		}
	}
	return cmp.Or(checkWindow(r), checkZone(r), c.checkPeriod(r))
}

func (c *Config) checkStage(s *Stage, i int) *Refusal {
	switch {
	case s.Gang < 1:
		return Refuse(BadStage, "the gang (min-concurrency) is %d; it must be at least 1", s.Gang).In(i, "")
	case s.Containers < 1 || s.Containers > math.MaxInt32:
		return Refuse(BadStage, "there are %d containers; there must be 1 to %d", s.Containers, math.MaxInt32).In(i, "")
	case s.Containers%s.Gang != 0:
		return Refuse(BadStage, "%d containers do not divide into gangs of %d", s.Containers, s.Gang).In(i, "")
	case s.Duration <= 0 || s.Duration > MaxLength:
		return Refuse(BadStage, "the duration is %s; it must be positive and under 292 years", lengthText(s.Duration)).In(i, "")
	case s.Size.IsEmpty():
		return Refuse(BadStage, "the container has no resources").In(i, "")
	}
	for name, limit := range c.MaxContainer.All() {
		if amount := s.Size.Get(name); amount > limit {
			return Refuse(BadStage, "a container needs %s of %q, above the maximum of %s",
				fixed.String(amount), name, fixed.String(limit)).In(i, name)
		}
	}
	return nil
}

func (c *Config) checkGang(r *Request, i int) *Refusal {
	for name, amount := range r.Stages[i].Size.All() {
		if capacity := c.Capacity.Get(name); amount > capacity/r.Stages[i].Gang {
			return Refuse(GangTooBig, "a gang needs %s of %q, above the capacity of %s",
				fixed.String(times(amount, r.Stages[i].Gang)), name, fixed.String(capacity)).In(i, name)
		}
	}
	return nil
}

func checkWindow(r *Request) *Refusal {
	window := r.window()
	if window.IsEmpty() {
		return Refuse(EmptyWindow, "the arrival %s is not before the deadline %s", timeText(window.Start), timeText(window.End))
	}
	if need := r.leastLength(1); need > window.Length() {
		return Refuse(WindowTooShort, "the stages take at least %s, and the window is %s", lengthText(need), lengthText(window.Length()))
	}
	return nil
}

func checkZone(r *Request) *Refusal {
	switch {
	case r.Days >= 1<<7:
		return Refuse(BadDefinition, "one of the days is no day of the week")
	case r.Days != 0 && (r.Zone == nil || r.Period != timeline.Week):
		return Refuse(BadDefinition, "days of the week need a zone, and a period of one week")
	case r.Zone != nil && (r.Period == 0 || r.Period%timeline.Day != 0):
		return Refuse(BadDefinition, "a zone needs a period of whole days")
	}
	return nil
}

func (c *Config) checkPeriod(r *Request) *Refusal {
	switch window := r.window(); {
	case r.Period < 0:
		return Refuse(PeriodNegative, "the period %s is negative", lengthText(r.Period))
	case r.Period == 0 && r.Until != 0:
		return Refuse(BadDefinition, "the recurrence has an end but no period")
	case r.Period == 0:
		return nil
	case r.isOpen() && r.leastLength(c.Step) > r.Period:
		return Refuse(WindowOverPeriod, "the work takes at least %s, which is longer than the period of %s", lengthText(r.leastLength(c.Step)), lengthText(r.Period))
	case !r.isOpen() && window.Length() > r.Period:
		return Refuse(WindowOverPeriod, "the window of %s is longer than the period of %s", lengthText(window.Length()), lengthText(r.Period))
	case c.MaxPeriod%r.Period != 0:
		return Refuse(PeriodNotDivisor, "the period %s does not divide the maximum period, %s", lengthText(r.Period), lengthText(c.MaxPeriod))
	case c.MaxPeriod/r.Period > MaxCycles:
		return Refuse(BadDefinition, "the period %s goes into the maximum period more than %d times", lengthText(r.Period), MaxCycles)
	case !r.isOpen() && r.Until != 0 && r.Until < r.Deadline:
		return Refuse(BadDefinition, "the recurrence ends at %s, before its first deadline", timeText(r.Until))
	}
	return nil
}
