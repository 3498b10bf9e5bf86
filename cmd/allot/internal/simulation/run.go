package simulation

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// A player is one framework as it runs.
type player struct {
	*Framework
	name, role string
	size       sdk.ResourceQuantities // of one task, at least

	started            bool
	launched, finished int
	holds              sdk.ResourceQuantities
	ending             []batch // in order of end
}

// A batch is the tasks that were launched on one offer.
type batch struct {
	end, tasks int
	agent      string
	resources  sdk.Resources
}

// waiting returns how many tasks p has yet to launch, which may be endless.
func (p *player) waiting() int { return or(p.Tasks, math.MaxInt) - p.launched }

// nextEvent returns the round in which p next starts or ends a task.
func (p *player) nextEvent() int {
	if !p.started {
		return or(p.Start, 1)
	} else if len(p.ending) > 0 {
		return p.ending[0].end
	}
	return never
}

const never = math.MaxInt

// Progress is how far a run has come.
type Progress struct{ Round, Launched int }

// Run plays rounds until nothing more can change, or a limit is reached. It
// calls progress very often.
func (s *Simulation) Run(progress func(Progress)) (*Report, error) {
	s.progress = progress
	for s.round = 1; s.round <= or(s.scenario.Rounds, MaxRounds) && s.launched < MaxTasks; {
		next, err := s.play()
		if err != nil {
			return nil, err
		} else if next == never {
			return s.report(s.lastChange, true)
		}
		s.round = next
	}
	r, err := s.report(min(s.round-1, or(s.scenario.Rounds, MaxRounds)), false)
	if err == nil { // the last round may just have sufficed
		r.Settled = !slices.ContainsFunc(s.players, func(p *player) bool { return p.nextEvent() != never }) && !r.hasRoom()
	}
	return r, err
}

// play plays one round, and returns the next in which anything can happen.
func (s *Simulation) play() (next int, err error) {
	for _, p := range s.players {
		if err := s.advance(p); err != nil {
			return 0, err
		}
	}
	offers, err := s.offerAll()
	s.history.record(s)
	if next = never; offers > 0 {
		next, s.lastChange = s.round+1, s.round
	}
	for _, p := range s.players {
		next = min(next, p.nextEvent())
	}
	return next, err
}

// advance starts a player whose round has come, and ends its tasks that are due.
func (s *Simulation) advance(p *player) (err error) {
	for err == nil && p.nextEvent() <= s.round {
		if s.lastChange = s.round; p.started {
			b := p.ending[0]
			p.ending, p.finished, p.holds = p.ending[1:], p.finished+b.tasks, p.holds.Sub(b.resources.Quantities())
			err = s.allocator.Release(p.name, b.agent, b.resources)
		} else if p.started = true; p.waiting() > 0 {
			err = s.allocator.Revive(p.name)
		}
	}
	return err
}

// offerAll offers every agent once, and returns how many offers that made.
func (s *Simulation) offerAll() (made int, err error) {
	if s.random != nil {
		s.random.Shuffle(len(s.agents), func(i, j int) { s.agents[i], s.agents[j] = s.agents[j], s.agents[i] })
	}
	together := 1
	if s.scenario.AllAtOnce {
		together = len(s.agents)
	}
	for agents := range slices.Chunk(s.agents, together) {
		offers, err := s.allocator.AllocateFrom(agents...)
		for i := 0; i < len(offers) && err == nil; i++ {
			err = s.answer(s.byName[offers[i].Framework], offers[i])
		}
		if err != nil {
			return made, err
		}
		made += len(offers)
	}
	return made, nil
}

// answer launches what a player wants of an offer, and declines the rest.
func (s *Simulation) answer(p *player, o allocator.Offer) error {
	s.progress(Progress{s.round, s.launched})
	most := min(p.waiting(), or(p.TasksPerOffer, 1), MaxTasks-s.launched)
	rest, tasks, err := p.fit(o.Resources, most)
	if err != nil {
		return fmt.Errorf("the task of %.80s: %w", p.name, err)
	} else if tasks == 0 && most > 0 {
		return s.allocator.Decline(p.name, o.Agent, rest, time.Hour)
	}
	taken := o.Resources.Sub(rest)
	s.launched, p.launched, p.holds = s.launched+tasks, p.launched+tasks, p.holds.Add(taken.Quantities())
	if p.Duration != nil && tasks > 0 {
		p.ending = append(p.ending, batch{s.round + *p.Duration, tasks, o.Agent, taken})
	}
	if p.waiting() == 0 {
		err = s.allocator.Suppress(p.name)
	}
	return errors.Join(err, s.allocator.Launch(p.name, o.Agent, taken), s.allocator.Decline(p.name, o.Agent, rest, 0))
}

// fit takes up to so many tasks from an offer.
func (p *player) fit(offered sdk.Resources, most int) (rest sdk.Resources, tasks int, err error) {
	offer, err := sdk.NewOffer(offered)
	for ; tasks < most && err == nil; tasks++ {
		var fit sdk.Fit
		if fit, err = offer.Fit(p.Task.Request); errors.As(err, new(*sdk.FitError)) {
			return offer.Resources(), tasks, nil
		}
		offer = fit.Remaining
	}
	return offer.Resources(), tasks, err
}
