package reconcile

import "time"

const (
	// surveyInterval is how often the master is asked about every task.
	surveyInterval = 10 * time.Minute
	// recoveryTime is how long tasks are only adopted, and none is started.
	recoveryTime = 15 * time.Second
	// declineRepeats is how often an answered offer is declined again. Nothing tells
	// whether the answer arrived, and an offer that stays held is lost to everyone.
	declineRepeats = 6

	// While a gang waits, offers are held for about holdTime. Other frameworks then have
	// them for a time that doubles, within these bounds, while nothing changes.
	holdTime   = 25 * time.Second
	firstYield = 90 * time.Second
	lastYield  = 30 * time.Minute
)

// A frameworkPlan is the changes to the framework as a whole.
type frameworkPlan struct {
	endsRecovery, freesStrays bool
	beginsHold, endsHold      bool
	// changesState says that there is more to decide once this plan is applied.
	changesState bool
	wake         time.Time
}

// decideRepeats asks again for whatever has shown no effect, apart from tasks.
func (p *Plan) decideRepeats(s *State, now time.Time) {
	p.ShutDown = s.idleExecutors
	for z := range s.zombieAgenda.due.all() {
		p.Kill = append(p.Kill, z.Launch)
		p.looked.zombies = append(p.looked.zombies, z)
	}
	for a := range s.answerAgenda.due.all() {
		p.Decline = append(p.Decline, a.offerID)
		p.looked.answers = append(p.looked.answers, a)
	}
	for release := range s.releaseAgenda.due.all() {
		if release.Operation != "" && release.ask.isDue(now) {
			p.ReconcileOperations = append(p.ReconcileOperations, Operation{ID: release.Operation, AgentID: release.Claim.AgentID})
		}
		p.looked.releases = append(p.looked.releases, release)
	}
	for a := range s.dueAgents.all() {
		if a.runs.len == 0 {
			p.AcceptInverse = append(p.AcceptInverse, a.inverseOffers...)
		}
		p.looked.agents = append(p.looked.agents, a)
	}
}

func (p *Plan) decideFramework(s *State, now time.Time) {
	recoveryEnds := s.subscribedAt.Add(recoveryTime)
	f := &frameworkPlan{
		endsRecovery: s.Framework.Recovering && !now.Before(recoveryEnds),
		freesStrays:  s.Framework.Uninstalling && len(s.strays) > 0,
	}
	p.framework = f
	p.Survey = !now.Before(s.nextSurvey)
	f.changesState = f.endsRecovery || f.freesStrays || p.Survey || len(p.looked.releases) > 0
	if f.changesState || s.isPlacing {
		return
	}

	wantsOffers := s.wantsOffers(now)
	givesUpAt := s.uninstallSince.Add(s.config.Patience)
	if seen := s.subscribedAt.Add(watchTime); !s.uninstallSince.IsZero() && seen.After(givesUpAt) {
		// Patience that ran out without a subscription has given the offers no chance.
		givesUpAt = seen
	}
	if s.Framework.Uninstalling {
		isDone := s.launched.len == 0 && !wantsOffers
		p.Teardown = isDone || !s.uninstallSince.IsZero() && !now.Before(givesUpAt)
	}
	f.wake = earliest(now, s.nextSurvey, s.watchUntil, s.hold.until, givesUpAt)
	if s.Framework.Recovering {
		f.wake = earliest(now, f.wake, recoveryEnds)
	}

	gangWaits := s.hold.isWanted && s.gangClasses > 0
	f.endsHold = s.IsHolding() && (!gangWaits || p.Teardown || !now.Before(s.hold.until))
	f.beginsHold = !s.IsHolding() && gangWaits && !now.Before(s.yieldEnds())
	switch {
	case p.Teardown:
	case !wantsOffers:
		p.Suppress = !s.isSuppressed
	case s.isSuppressed || s.revive.isDue(now):
		p.Revive = true
	case s.hasNewNeed || f.beginsHold:
		// A REVIVE that has only just gone out will bring all the offers there are.
		p.Revive = s.revivedAt.IsZero() || now.Sub(s.revivedAt) >= time.Second
	}
}

func (s *State) wantsOffers(now time.Time) bool {
	waiting := s.byAge.len + s.homebound.len + s.imminent.len + s.draining.len + s.activeReleases.len
	return waiting > 0 || s.Framework.Recovering || now.Before(s.watchUntil)
}

// yieldEnds returns when the next hold may begin.
func (s *State) yieldEnds() time.Time {
	if s.hold.endedAt.IsZero() {
		return time.Time{}
	}
	wait := doubled(firstYield, s.hold.rounds-1, lastYield)
	return s.hold.endedAt.Add(jittered(wait, s.Framework.ID, s.hold.rounds))
}
