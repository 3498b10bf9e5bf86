package reconcile

import (
	"slices"
	"time"
)

// An Offer is what all the offers in hand from one agent to one role show.
type Offer struct {
	AgentID string
	// Role is empty if the framework has just one.
	Role   string
	Window Window
	// Reservations has the framework's own, each with the volumes that are offered.
	Reservations []Claim
	Executors    []string
}

func (o Offer) covers(claim Claim) bool {
	return o.Role == "" || claim.Role == "" || o.Role == claim.Role
}

func (o Offer) lacks(claim Claim) bool {
	return o.covers(claim) && !slices.ContainsFunc(o.Reservations, func(c Claim) bool { return c.ClaimKey == claim.ClaimKey })
}

// SetPlacing records whether the owner may yet use the offers in hand. While it may,
// nothing is decided about asking for more.
func (s *State) SetPlacing(isPlacing bool) { s.isPlacing = isPlacing }

// Described records that more is known of an agent, which is stored with all that is there.
func (s *State) Described(agentID string) {
	for _, t := range s.TasksOn(agentID) {
		s.change(t)
	}
}

// Offered records a new offer.
func (s *State) Offered(offer Offer, now time.Time) {
	// A SUPPRESS may have been lost. A REVIVE has not, so the next one is far off.
	s.isSuppressed = false
	s.revivedAt = time.Time{}
	s.revive = retry{at: now.Add(max(5*time.Minute, s.config.Refuse))}

	a := s.agentNamed(offer.AgentID)
	s.setWindow(a, offer.Window)
	for _, claim := range offer.Reservations {
		s.sight(claim, now)
	}
	for t := range a.claims.all() {
		mayBeInUse := t.Run != nil || t.Lost != nil
		if t.Unconfirmed && t.Confirmed == nil && !mayBeInUse && offer.lacks(*t.Claim) {
			s.missClaim(t, now)
		}
		if t.Claim != nil && t.Claim.Token == "" && !mayBeInUse {
			s.missAdoptedClaim(t, offer, now)
		}
	}
	for release := range a.releases.all() {
		if offer.lacks(release.Claim) && release.Seen && release.Operation == "" && !s.mayBeInUse(release, offer.Executors) {
			s.missRelease(release, now)
		}
	}
	for stray := range a.strays.all() {
		if offer.lacks(stray.Claim) && len(s.zombies) == 0 {
			s.missStray(stray, now)
		}
	}
	for _, executorID := range offer.Executors {
		if !s.usesExecutor(offer.AgentID, executorID) {
			s.idleExecutors = append(s.idleExecutors, Executor{ID: executorID, AgentID: offer.AgentID})
			s.watchUntil = now.Add(watchTime)
		}
	}
}

// usesExecutor reports whether any launch has an executor.
func (s *State) usesExecutor(agentID, executorID string) bool {
	for _, run := range s.RunsOn(agentID) {
		if run.ExecutorID == executorID {
			return true
		}
	}
	return false
}

// Misfit records that a task could not start on its own reservation as it is now defined.
func (s *State) Misfit(t *Task, why string, now time.Time) {
	if t.IsRejected() {
		return
	}
	if t.misfits == 0 {
		t.misfitSince = now
	}
	t.misfits++
	t.Why = why
	s.touch(t)
}

// Obstructs records that a more important task would fit if this one were stopped.
func (s *State) Obstructs(t *Task, important string) {
	t.preemptedBy = important
	s.touch(t)
}

// Placed records that the offers in hand have been tried. gangMissed says that they were
// too few for a gang, and grew that they held something that earlier ones did not.
func (s *State) Placed(gangMissed, grew bool) {
	s.hold.isWanted = gangMissed
	if grew {
		s.hold.rounds = 0
	}
}

// Answered records that a call that answers some offers is going out, and will show no
// effect that can be relied on.
func (s *State) Answered(offerIDs []string, now time.Time) {
	s.declineSoon(offerIDs, now.Add(2*firstRetry))
}

func (s *State) declineSoon(offerIDs []string, at time.Time) {
	for _, id := range offerIDs {
		if s.answers[id] != nil || !s.isSubscribed {
			continue
		}
		a := &answer{offerID: id}
		a.look.value = a
		s.answers[id] = a
		s.answerAgenda.postpone(&a.look, at)
	}
}

// OfferEnded records that the master is known not to count an offer as held.
func (s *State) OfferEnded(offerID string) {
	if a := s.answers[offerID]; a != nil {
		s.answerAgenda.postpone(&a.look, time.Time{})
		delete(s.answers, offerID)
	}
}
