package placement

import (
	"cmp"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A gang may need offers that do not come at the same time. So while one waits,
// the scheduler keeps the offers that it does not use for heartbeatsToHold, and then
// lets other frameworks have them for heartbeatsToYield.
const (
	heartbeatsToHold  = 2
	heartbeatsToYield = 6
)

// A hold is the offers that are kept for a gang.
type hold struct {
	held    []sdk.Offer
	holding bool
	// holdChangesAt is the heartbeat at which a hold ends, or the next may begin.
	holdChangesAt int
}

func (s *Scheduler) handleOffers(messages []*pb.Offer) error {
	s.revived = false
	var fresh []sdk.Offer
	var faults []error
	for _, message := range messages {
		offer, err := sdk.OfferFromProto(message)
		if err == nil {
			fresh = append(fresh, offer)
			continue
		}
		faults = append(faults, err)
		unread := sdk.OfferInfo{ID: message.GetId().GetValue(), FrameworkID: s.framework.ID}
		s.decline(unread.MustOffer(sdk.Resources{}))
	}
	offers := slices.Concat(s.held, fresh)
	s.held = nil
	if s.framework.Recovering {
		s.decline(offers...)
		return errors.Join(faults...)
	}

	view := s.viewOf(offers)
	s.learnFrom(view, fresh)
	result, err := Place(s.problem(view, offers))
	if err != nil {
		s.decline(offers...)
		return errors.Join(append(faults, err)...)
	}
	s.noteResult(view, offers, result)
	s.send(result.Accepts...)
	s.holdOrDecline(offers, result)
	s.shutDownIdleExecutors(fresh)
	s.suppressIfIdle()
	return errors.Join(faults...)
}

func (s *Scheduler) decline(offers ...sdk.Offer) {
	if len(offers) > 0 {
		s.send(sdk.DeclineCall(s.config.Options.refusal(), offers...))
	}
}

func (s *Scheduler) problem(view offerView, offers []sdk.Offer) Problem {
	problem := Problem{Offers: offers, Options: s.config.Options}
	problem.Options.Now = s.config.Now()
	problem.Options.Region = cmp.Or(problem.Options.Region, s.region)

	ids := s.recordIDs()
	slices.SortStableFunc(ids, func(a, b string) int { return s.records[a].attempt() - s.records[b].attempt() })
	for _, id := range ids {
		record := s.records[id]
		if record.Claim != nil {
			problem.Claims = append(problem.Claims, *record.Claim)
		}
		run := record.Run
		if run == nil {
			continue
		}
		running := Running{ID: id, App: run.App, Gang: run.Gang, Agent: run.Agent, Resources: run.Resources}
		// An offer that was made after the launch knows better whether the executor runs.
		if !run.predatesOffers {
			running.ExecutorID = run.ExecutorID
		}
		problem.Running = append(problem.Running, running)
		if run.executor != nil {
			problem.Executors = append(problem.Executors, RunningExecutor{AgentID: run.Agent.ID, Info: run.executor})
		}
	}
	problem.Release = s.Releasing()
	problem.Waiting = s.waiting(view)
	return problem
}

// waiting returns the tasks to place. A gang is left out while any of it is not ready.
func (s *Scheduler) waiting(view offerView) []Task {
	var tasks []Task
	unready := map[string]bool{}
	for _, task := range s.tasks {
		record := s.recordOf(task.ID)
		mustFindData := task.isStateful() && record.MayHaveData && !view.tasks[task.ID]
		switch state := record.state(); {
		case state == StateStopping, state == StateWaiting && (record.isPaused() || mustFindData):
			unready[task.Gang] = true
		case state == StateWaiting:
			task.Attempt = s.framework.Attempts + 1
			tasks = append(tasks, task)
		}
	}
	return slices.DeleteFunc(tasks, func(task Task) bool { return task.Gang != "" && unready[task.Gang] })
}

func (s *Scheduler) noteResult(view offerView, offers []sdk.Offer, result Result) {
	for _, claim := range result.Claims {
		s.noteClaim(view, claim)
	}
	if len(result.Placed) > 0 {
		s.framework.Attempts++
		s.frameworkChanged = true
	}
	for _, placed := range result.Placed {
		run := &run{
			Attempt:    s.framework.Attempts,
			Definition: definitionOf(s.wanted[placed.ID]),
			App:        placed.App,
			Gang:       placed.Gang,
			Agent:      placed.Agent,
			Resources:  placed.Resources,
			ExecutorID: placed.ExecutorID,
			executor:   proto.CloneOf(placed.Executor),
		}
		for _, info := range placed.Infos {
			run.LaunchIDs = append(run.LaunchIDs, info.GetTaskId().GetValue())
			s.byLaunchID[info.GetTaskId().GetValue()] = placed.ID
		}
		record := s.change(placed.ID)
		record.Run = run
		record.reason = nil
	}
	for _, unplaced := range result.Unplaced {
		s.keptRecord(unplaced.ID).reason = &unplaced.Reason
	}
	for _, claim := range result.Released {
		s.changeRelease(claim.key()).Seen = true
	}
	s.noteOrphans(offers, result.Orphans)
}

func (s *Scheduler) holdOrDecline(offers []sdk.Offer, result Result) {
	gangWaits := slices.ContainsFunc(result.Unplaced, func(task Unplaced) bool { return task.Reason.Gang != nil })
	switch {
	case !gangWaits:
		s.hold = hold{}
	case !s.holding && max(s.heartbeats, 0) >= s.holdChangesAt:
		// What was declined earlier is needed now.
		s.askForOffers()
		s.hold = hold{holding: true, holdChangesAt: max(s.heartbeats, 0) + heartbeatsToHold}
	}
	if !s.holding {
		s.decline(result.Declined...)
		return
	}
	// The offers are held as they came, since each may be rescinded alone.
	unused := map[poolKey]bool{}
	for _, offer := range result.Declined {
		unused[poolKey{offer.AgentID(), offer.Role()}] = true
	}
	s.held = slices.DeleteFunc(offers, func(offer sdk.Offer) bool { return !unused[poolKey{offer.AgentID(), offer.Role()}] })
}

func (s *Scheduler) endHoldIfDue() {
	if s.holding && s.heartbeats >= s.holdChangesAt {
		s.decline(s.held...)
		s.hold = hold{holdChangesAt: s.heartbeats + heartbeatsToYield}
	}
}

func (s *Scheduler) forgetOffer(id string) {
	s.held = slices.DeleteFunc(s.held, func(offer sdk.Offer) bool { return offer.ID() == id })
}

// shutDownIdleExecutors ends the executors that some offers list and no task uses.
func (s *Scheduler) shutDownIdleExecutors(offers []sdk.Offer) {
	type executorKey struct{ agentID, id string }
	spared := map[executorKey]bool{}
	for _, record := range s.records {
		if record.Run != nil && record.Run.ExecutorID != "" {
			spared[executorKey{record.Run.Agent.ID, record.Run.ExecutorID}] = true
		}
	}
	for _, offer := range offers {
		for _, id := range offer.ExecutorIDs() {
			if key := (executorKey{offer.AgentID(), id}); !spared[key] {
				spared[key] = true
				s.send(sdk.ShutdownCall(s.framework.ID, key.agentID, id))
			}
		}
	}
}

// askForOffers has the master offer everything again, even what is held or was declined.
func (s *Scheduler) askForOffers() {
	s.decline(s.held...)
	s.revived = s.revived && len(s.held) == 0
	s.held = nil
	if s.suppressed || !s.revived {
		s.send(sdk.ReviveCall(s.framework.ID))
	}
	s.suppressed, s.revived = false, true
}

// watchOffers asks for offers for long enough to see those of every agent.
func (s *Scheduler) watchOffers() {
	s.watchUntil = max(s.heartbeats, 0) + 2
	s.askForOffers()
}

func (s *Scheduler) needsOffers() bool {
	waits := func(task Task) bool { return s.recordOf(task.ID).state() == StateWaiting }
	return s.heartbeats < s.watchUntil || s.awaitsRelease() || slices.ContainsFunc(s.tasks, waits)
}

func (s *Scheduler) suppressIfIdle() {
	if s.suppressed || s.needsOffers() {
		return
	}
	s.decline(s.held...)
	s.hold = hold{}
	s.send(sdk.SuppressCall(s.framework.ID))
	s.suppressed = true
}
