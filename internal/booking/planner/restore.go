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
	for i, b := range bookings {
		if err := p.restoreBooking(b); err != nil {
			return nil, fmt.Errorf("booking %d: %s", i, err.Error())
		}
	}
	audit := p.audit(p.since)
	if err := p.checkAtOnce(audit); err != nil {
		return nil, err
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
func (p *Planner) restoreBooking(stored *Booking) error {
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
	return nil
}

// checkAtOnce checks the capacity and every user's peak. Outages take no more than
// there is, so a sum passes a limit only where some booking does, and one pass over
// each sum settles it. Only if that fails is each booking looked at, to name the
// one at fault or to get by with less budget.
func (p *Planner) checkAtOnce(audit *audit) error {
	isWithin := func(sum *timeline.Timeline, limit []int64) bool {
		budget := timeline.Budget(sweepBudget)
		always := Span{Start: p.since, End: timeline.Forever}
		return sum.Above(limit, always, timeline.Once, p.since, &budget) < 0 && !budget.Spent()
	}
	allWithin := isWithin(p.total, p.space.capacity)
	for _, used := range p.users {
		allWithin = allWithin && isWithin(used, p.space.peak)
	}
	if allWithin {
		return nil
	}
	for i, b := range p.Bookings() {
		if err := p.restoreError(audit.bookingAtOnce(b)); err != nil {
			return fmt.Errorf("booking %d: %s", i, err.Error())
		}
	}
	return nil
}

// sweepBudget bounds one pass over a sum.
const sweepBudget = 4 * readBudget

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
	draft.Ends, draft.Skipped, draft.Evicted = nil, nil, false
	asPlaced := p.bind(draft)
	if refusal := checkGaps(asPlaced.placed.Repeat, asPlaced.placed.First); refusal != nil {
		return nil, refusal
	}
	if stored.EvictedAt != Clamp(stored.EvictedAt) || stored.Evicted && len(stored.History) == 0 {
		return nil, errors.New("its eviction is out of range, or has no cause")
	}
	if stored.isAsPlaced() {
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
		if end.Wanted != 0 && (end.Wanted <= end.Time || asPlaced.checkEnd(End{Occurrence: end.Occurrence, Time: end.Wanted}) != nil) {
			return nil, errors.New("it wants back an end that it cannot have had")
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
	if len(b.History) > MaxEvents || slices.ContainsFunc(b.History, func(e Event) bool { return e.Kind < Moved || e.Kind > Restored }) {
		return errors.New("its history is too long, or has an event of no known kind")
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
