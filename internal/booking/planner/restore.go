package planner

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// Settings is all that a planner knows besides its bookings.
type Settings struct {
	Config     Config
	Since      int64    // Since is when the limits were set.
	Outages    []Outage // Outages is sorted by id, and is never written.
	LastOutage int64    // LastOutage is the id that was given last.
}

// Settings returns what Restore needs besides the bookings.
func (p *Planner) Settings() Settings {
	return Settings{p.config, p.since, p.outages.list, p.outages.lastID}
}

// Restore returns the planner that had these settings and bookings, whose Order
// must rise. It checks all of them, and refuses what no planner could have held.
func Restore(settings Settings, bookings []*Booking) (*Planner, error) {
	if err := settings.check(); err != nil {
		return nil, err
	}
	for i, b := range bookings {
		if err := settings.Config.checkPlacement(b); err != nil {
			// The error is not wrapped, since no request was refused.
			return nil, fmt.Errorf("booking %d: %s", i, err.Error())
		}
	}
	p, err := newPlanner(settings.Config, settings.Since, bookings)
	if err != nil {
		return nil, err
	}
	if err := p.setOutages(settings.Outages, settings.LastOutage); err != nil {
		return nil, err
	}
	audit := p.audit(p.since)
	for i, b := range bookings {
		if err := p.restoreBooking(b, audit); err != nil {
			return nil, fmt.Errorf("booking %d: %s", i, err.Error())
		}
	}
	if err := p.checkAverages(audit); err != nil {
		return nil, err
	}
	return p, nil
}

func (s *Settings) check() error {
	if err := s.Config.check(); err != nil {
		return err
	}
	if s.Since != Clamp(s.Since) {
		return errors.New("the time of the capacity is out of range")
	}
	if s.LastOutage < 0 || s.LastOutage > timeline.Forever {
		return errors.New("the id of the last outage is out of range")
	}
	var idBefore int64
	for i, outage := range s.Outages {
		if outage.ID <= idBefore || outage.ID > s.LastOutage {
			return fmt.Errorf("outage %d: its id is out of order", i)
		}
		if outage.IsEmpty() || outage.Less.IsEmpty() || outage.Start < -MaxTime || outage.End > MaxTime {
			return fmt.Errorf("outage %d: it takes nothing, or its times are out of range", i)
		}
		idBefore = outage.ID
	}
	return nil
}

// restoreBooking adds a booking whose placement has been checked.
func (p *Planner) restoreBooking(stored *Booking, audit *audit) error {
	if p.bookings[stored.ID] != nil {
		return errors.New("its id is given twice")
	}
	if stored.Order <= p.lastOrder || stored.Order > timeline.Forever {
		return errors.New("it is out of order")
	}
	b, err := p.bindStored(stored)
	if err != nil {
		return err
	}
	if p.bookingOverflows(b) {
		return errors.New("it passes a limit of the plan")
	}
	p.lastOrder = b.Order
	p.add(b)
	return p.restoreError(audit.bookingAtOnce(b))
}

// checkAverages checks the average of every user.
func (p *Planner) checkAverages(audit *audit) error {
	if !p.config.limitsAverage() {
		return nil
	}
	byUser := map[string][]*Booking{}
	for _, b := range p.Bookings() {
		byUser[b.User] = append(byUser[b.User], b)
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		if err := p.restoreError(audit.userAverage(user, byUser[user])); err != nil {
			return fmt.Errorf("the average of user %.80q: %w", user, err)
		}
	}
	return nil
}

func (p *Planner) restoreError(found *breach) error {
	switch {
	case found == nil:
		return nil
	case found.reason == SearchLimit:
		return errTooIntricate
	}
	return fmt.Errorf("it passes a limit of the plan on %.80q", p.space.names[found.dim])
}

// bindStored is bind, for a booking whose Ends and Skipped have yet to be checked.
func (p *Planner) bindStored(stored *Booking) (*Booking, error) {
	draft := *stored
	draft.Ends, draft.Skipped = nil, nil
	asPlaced := p.bind(draft)
	if len(stored.Ends) == 0 && len(stored.Skipped) == 0 {
		return asPlaced, nil
	}
	occurrences := asPlaced.placed.Times
	numberBefore := int64(-1)
	for _, end := range stored.Ends {
		if end.Occurrence <= numberBefore || end.Occurrence >= occurrences {
			return nil, errors.New("it changes the end of no occurrence, or of two out of order")
		}
		if refusal := asPlaced.checkEnd(end); refusal != nil {
			return nil, refusal
		}
		numberBefore = end.Occurrence
	}
	numberBefore = -1
	for _, skipped := range stored.Skipped {
		if skipped.Start <= numberBefore || skipped.IsEmpty() || skipped.End > occurrences || skipped.Length() == occurrences {
			return nil, errors.New("it skips no occurrence, all of them, or some out of order")
		}
		numberBefore = skipped.End
	}
	return p.bind(*stored), nil
}

// checkPlacement checks that b's runs are a placement of its request.
func (c *Config) checkPlacement(b *Booking) error {
	request := &b.Request
	if refusal := c.wellFormed(request); refusal != nil {
		return refusal
	}
	window := request.window()
	placed := make([]int64, len(request.Stages))
	previous, latestEnd := Run{Start: window.Start}, window.Start
	for i, run := range b.Runs {
		if err := c.checkRun(request, run, Span{Start: previous.Start, End: window.End}); err != nil {
			return fmt.Errorf("run %d %w", i, err)
		}
		inOrder := run.Stage == previous.Stage || run.Stage == previous.Stage+1 && run.Start >= latestEnd
		followsGap := i > 0 && run.Start > latestEnd
		if request.Interpreter >= Ordered && !inOrder || request.Interpreter == NoGap && followsGap {
			return fmt.Errorf("run %d is out of order, or follows a gap", i)
		}
		placed[run.Stage] += run.Gangs * run.Waves
		previous = run
		latestEnd = max(latestEnd, run.end(c.length(&request.Stages[run.Stage])))
	}
	for i, stage := range request.Stages {
		want := stage.Containers / stage.Gang
		if request.Interpreter == Any && i != previous.Stage {
			want = 0
		}
		if placed[i] != want {
			return fmt.Errorf("stage %d has %d gangs placed, not %d", i, placed[i], want)
		}
	}
	if request.Period > 0 && latestEnd-b.Runs[0].Start > request.Period {
		return errors.New("it lasts longer than its period")
	}
	return nil
}

func (c *Config) checkRun(request *Request, run Run, within Span) error {
	if run.Stage < 0 || run.Stage >= len(request.Stages) {
		return errors.New("is of no stage")
	}
	stage := &request.Stages[run.Stage]
	if min(run.Gangs, run.Waves) < 1 || times(run.Gangs, run.Waves) > stage.Containers/stage.Gang {
		return errors.New("has no gangs, or too many")
	}
	if run.Start < within.Start || run.Start > within.End || times(run.Waves, c.length(stage)) > within.End-run.Start {
		return errors.New("lies outside the window, or before the run listed ahead of it")
	}
	for _, amount := range stage.Size.All() {
		if amount > math.MaxInt64/(stage.Gang*run.Gangs) {
			return errors.New("holds more than any capacity")
		}
	}
	return nil
}
