package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// never is the round of an event that will not come.
const never = math.MaxInt

// A launch is the tasks that were launched on one offer.
type launch struct {
	end, tasks int
	agent      *simulatedAgent
	resources  sdk.Resources
}

// A simulatedAgent is an agent that may be left out of rounds.
//
// An agent on which no waiting task fits would only be offered to each framework
// in turn, and declined. That is so wherever tasks name a port that is taken. It
// is left out until a task ends there or a new kind of task arrives.
type simulatedAgent struct {
	*Agent
	// isFull is what the last check found, and checkedAt is the count of arrivals
	// at that time. It is notChecked if the agent has changed since.
	isFull    bool
	checkedAt int
}

const notChecked = -1

// run plays rounds until nothing more can change, or a limit is reached.
func (s *simulation) run(ctx context.Context) (*Report, error) {
	lastRound := cmp.Or(s.Rounds, MaxRounds)
	s.recordHistory()
	s.round = 1
	for s.round <= lastRound && s.launched < MaxTasks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		next, err := s.play()
		if err != nil {
			return nil, err
		}
		if next == never {
			return s.finish(ctx, s.lastChange, true)
		}
		s.round = next
	}
	return s.finish(ctx, min(s.round-1, lastRound), false)
}

// finish reports on a run that has settled, or else has reached a limit.
func (s *simulation) finish(ctx context.Context, rounds int, isSettled bool) (*Report, error) {
	report, err := s.report(ctx, rounds)
	if err != nil {
		return nil, err
	}
	// The last round may just have sufficed.
	report.Settled = isSettled || s.nextEvent() == never && !report.hasRoom()
	report.LostForGood = s.listLostForGood(report.Settled)
	return report, nil
}

// play plays one round, and returns the next in which anything can happen.
func (s *simulation) play() (next int, err error) {
	for _, q := range s.queues {
		if err := s.advance(q); err != nil {
			return 0, err
		}
	}
	offers, err := s.offerAll()
	if err != nil {
		return 0, err
	}
	s.recordHistory()
	if offers > 0 {
		s.lastChange = s.round
		return s.round + 1, nil
	}
	return s.nextEvent(), nil
}

func (s *simulation) nextEvent() int {
	next := never
	for _, q := range s.queues {
		next = min(next, q.nextEvent())
	}
	return next
}

// nextEvent returns the round in which the queue starts, or next ends a task.
func (q *queue) nextEvent() int {
	switch {
	case !q.started:
		return q.start
	case len(q.ending) > 0:
		return q.ending[0].end
	}
	return never
}

// advance starts a queue whose round has come, and ends its tasks that are due.
func (s *simulation) advance(q *queue) error {
	for q.nextEvent() <= s.round {
		s.lastChange = s.round
		step := s.endTasks
		if !q.started {
			step = s.startQueue
		}
		if err := step(q); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulation) startQueue(q *queue) error {
	q.started = true
	if q.left == 0 {
		return nil
	}
	q.scheduler.waiting = append(q.scheduler.waiting, q)
	q.waitingQueues++
	if q.waitingQueues == 1 {
		s.wanted = append(s.wanted, q.sharedDemand)
		s.arrivals++
	}
	return s.allocator.Revive(q.scheduler.ID, q.role)
}

// closeQueue notes that a queue has launched its last task.
func (s *simulation) closeQueue(q *queue) error {
	owner := q.scheduler
	owner.waiting = slices.DeleteFunc(owner.waiting, func(other *queue) bool { return other == q })
	q.waitingQueues--
	if q.waitingQueues == 0 {
		s.wanted = slices.DeleteFunc(s.wanted, func(d *sharedDemand) bool { return d == q.sharedDemand })
	}
	if slices.ContainsFunc(owner.waiting, func(other *queue) bool { return other.role == q.role }) {
		return nil
	}
	return s.allocator.Suppress(owner.ID, q.role)
}

func (s *simulation) endTasks(q *queue) error {
	ended, owner := q.ending[0], q.scheduler
	q.ending = q.ending[1:]
	owner.running -= ended.tasks
	owner.finished += ended.tasks
	owner.holds = owner.holds.Sub(ended.resources.Quantities())
	ended.agent.checkedAt = notChecked
	return s.allocator.Release(owner.ID, ended.agent.ID, ended.resources)
}

// offerAll offers every agent once, and returns how many offers that made.
func (s *simulation) offerAll() (made int, err error) {
	if s.random != nil {
		s.random.Shuffle(len(s.agents), func(i, j int) { s.agents[i], s.agents[j] = s.agents[j], s.agents[i] })
	}
	together := 1
	if s.AllAtOnce {
		together = max(len(s.agents), 1)
	}
	var ids []string
	for agents := range slices.Chunk(s.agents, together) {
		ids = ids[:0]
		for _, agent := range agents {
			if !agent.isFull || agent.checkedAt != s.arrivals {
				ids = append(ids, agent.ID)
			}
		}
		if len(ids) == 0 || len(s.wanted) == 0 {
			continue
		}
		offers, err := s.offer(ids)
		if err != nil {
			return 0, err
		}
		made += offers
	}
	return made, nil
}

// offer offers some agents together, and has the frameworks answer.
func (s *simulation) offer(ids []string) (made int, err error) {
	offers, err := s.allocator.AllocateFrom(ids...)
	if err != nil {
		return 0, err
	}
	for _, offer := range offers {
		if err := s.answer(offer); err != nil {
			return 0, err
		}
	}
	if len(offers) == 0 && len(ids) == 1 {
		err = s.checkRoom(s.agentsByID[ids[0]])
	}
	return len(offers), err
}

// checkRoom finds out whether any waiting task fits what is free on an agent.
func (s *simulation) checkRoom(agent *simulatedAgent) error {
	if agent.checkedAt == s.arrivals {
		return nil
	}
	status, err := s.allocator.Agent(agent.ID)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(status.Holdings, isOffered) {
		return nil // Another framework has yet to answer, and may give back more.
	}
	free := newRoom(status.Free)
	agent.checkedAt = s.arrivals
	agent.isFull = !slices.ContainsFunc(s.wanted, func(d *sharedDemand) bool { return d.fits(&free) })
	return nil
}

func isOffered(holding allocator.Holding) bool { return !holding.Offered.IsEmpty() }

// answer launches the first kind of waiting task that fits an offer, and declines the rest.
func (s *simulation) answer(offer allocator.Offer) error {
	if s.Progress != nil {
		s.Progress(s.round, s.launched)
	}
	owner, agent := s.schedulersByID[offer.Framework], s.agentsByID[offer.Agent]
	offered := newRoom(offer.Resources)
	isWanted := false
	for _, q := range owner.waiting {
		if q.role != offer.Role || s.launched == MaxTasks {
			continue
		}
		isWanted = true
		if !q.mayFit(&offered) {
			continue
		}
		rest, tasks, err := fitSeveral(offer.Resources, q.task, min(q.left, q.perOffer, MaxTasks-s.launched))
		if err != nil {
			return fmt.Errorf("the task of %.80s: %w", cmp.Or(owner.Name, owner.ID), err)
		}
		if tasks > 0 {
			err := s.launch(q, launch{s.round + q.duration, tasks, agent, offer.Resources.Sub(rest)})
			return cmp.Or(err, s.allocator.Decline(owner.ID, agent.ID, rest, 0))
		}
	}
	if !isWanted {
		return s.allocator.Decline(owner.ID, agent.ID, offer.Resources, 0)
	}
	if err := s.allocator.Decline(owner.ID, agent.ID, offer.Resources, time.Hour); err != nil {
		return err
	}
	return s.checkRoom(agent)
}

func (s *simulation) launch(q *queue, launched launch) error {
	owner := q.scheduler
	s.launched += launched.tasks
	owner.running += launched.tasks * q.members
	owner.holds = owner.holds.Add(launched.resources.Quantities())
	owner.waits[s.round-q.start] += launched.tasks * q.members
	launched.agent.checkedAt = notChecked
	if q.duration > 0 {
		q.ending = append(q.ending, launched)
	}
	if err := s.allocator.Launch(owner.ID, launched.agent.ID, launched.resources); err != nil {
		return err
	}
	if q.left != math.MaxInt {
		q.left -= launched.tasks
	}
	if q.left == 0 {
		return s.closeQueue(q)
	}
	return nil
}

// fitSeveral takes up to so many tasks from an offer.
func fitSeveral(offered sdk.Resources, task sdk.Request, most int) (rest sdk.Resources, tasks int, err error) {
	usable := offered.Filter(task.MayTake)
	offer, err := sdk.NewOffer(usable)
	if err != nil {
		return offered, 0, err
	}
	for ; tasks < most; tasks++ {
		fit, err := offer.Fit(task)
		if err != nil {
			if errors.As(err, new(*sdk.FitError)) {
				break
			}
			return offered, 0, err
		}
		offer = fit.Remaining
	}
	return offer.Resources().Add(offered.Sub(usable)), tasks, nil
}

// recordHistory notes the end of a round for each framework that it changed.
func (s *simulation) recordHistory() {
	if !s.KeepHistory {
		return
	}
	for _, scheduler := range s.schedulers {
		last := len(scheduler.history) - 1
		if last < 0 || scheduler.history[last].Running != scheduler.running || !scheduler.history[last].Holds.Equal(scheduler.holds) {
			scheduler.history = append(scheduler.history, Step{s.round, scheduler.running, scheduler.holds})
		}
	}
}
