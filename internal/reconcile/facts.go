package reconcile

import (
	"slices"
	"time"
)

// A fact is something that may hold of a wanted task. Its app and its gang each keep a
// list for each fact, so that a decision never has to look at all of their tasks.
type fact int

const (
	inApp       fact = iota
	up               // It counts toward the floor.
	down             // It has run and should again, but does not count toward the floor.
	stale            // A rollout has yet to take it.
	staleIdle        // It is stale, and nothing is lost by replacing it now.
	staleBusy        // It is stale, and can be replaced if the floor allows.
	staleUnsure      // It is stale and runs, and nothing is known of its health.
	leaving          // Its agent is to be maintained, and it can move.
	hasRoom          // It is leaving, and offers have shown room for it elsewhere.
	surging          // It has an outgoing launch.
	onTrial          // It has a new definition.
	unproven         // It is on trial, and not up with that definition.
	failing          // It is on trial, and has failed since it was last healthy for long.
	suspect          // It is on trial, and has failed or is overdue.
	condemned        // It is so suspect that its app goes back, if that is the policy.
	rejected         // It does not get the wanted definition.

	inGang
	live       // It has a launch that is not being stopped.
	finished   // It has run once.
	needy      // It is neither of those.
	needyAgain // It is needy, and has run before.
	ready      // It could start now.
	exhausted  // It has used up its attempts.
	facts
)

// failuresToCondemn is how often a task on trial may fail before that is blamed on its version.
const failuresToCondemn = 3

// A group is an app or a gang.
type group struct {
	name string
	with [facts]list[*Task]

	unfiledNode, dueNode, drainingNode, unsettledNode node[*group]
	// queueNode holds a gang's first task while the gang waits for offers.
	queueNode node[*Task]
	class     *Class
}

func (g *group) count(f fact) int { return g.with[f].len }

// filing is the places of a task in the lists of a State.
type filing struct {
	app, gang *group
	class     *Class
	factNodes [facts]node[*Task]

	unfiledNode, touchedNode, queueNode       node[*Task]
	launchedNode, homeboundNode, imminentNode node[*Task]
	runNode, outgoingNode, claimNode          node[*Task]
	look                                      appointment[*Task]

	isChanged bool
	phase     Phase
}

func (t *Task) initNodes() {
	for i := range t.factNodes {
		t.factNodes[i].value = t
	}
	for _, n := range []*node[*Task]{
		&t.unfiledNode, &t.touchedNode, &t.queueNode, &t.launchedNode, &t.homeboundNode, &t.imminentNode,
		&t.runNode, &t.outgoingNode, &t.claimNode, &t.look.node,
	} {
		n.value = t
	}
}

func (t *Task) is(f fact) bool { return t.factNodes[f].list != nil }

// factsOf returns which facts hold of a wanted task. Whenever time alone can change
// one, nextLook has the task looked at.
func (s *State) factsOf(t *Task, now time.Time) (holds [facts]bool) {
	spec, run := t.Spec, t.Run
	isProven := run.hasServedFor(spec.Rollout.HealthyFor, now)
	canStop := run.IsLive() && !run.doubted && !run.isUnreachable() && !t.isOnLastAttempt()

	holds[inApp] = true
	holds[inGang] = true
	holds[finished] = t.Finished != ""
	holds[live] = run.IsLive()
	holds[needy] = !holds[live] && !holds[finished]
	holds[needyAgain] = holds[needy] && t.HasRun
	holds[exhausted] = t.isExhausted()
	holds[ready] = run == nil && holds[needy] && !holds[exhausted] && !now.Before(t.NotBefore) && !t.seeksData()

	holds[stale] = t.isStale()
	holds[up] = isProven || holds[stale] && run.serves() || t.Outgoing.serves()
	holds[down] = t.HasRun && !holds[up] && !holds[finished] && (!spec.Once || !holds[exhausted])
	isBusy := run.serves() && !t.Outgoing.serves() || spec.Gang != ""
	holds[staleUnsure] = holds[stale] && canStop && run.mayServe() && !run.serves() && !t.Outgoing.serves()
	holds[staleBusy] = holds[stale] && canStop && isBusy && !holds[staleUnsure]
	holds[staleIdle] = holds[stale] && (!run.IsLive() || canStop && !isBusy && !holds[staleUnsure])
	holds[surging] = t.Outgoing != nil
	holds[rejected] = t.IsRejected() && t.IsOutOfDate()

	holds[leaving] = canStop && !spec.Stateful && !spec.IgnoresWindows && !t.Outgoing.IsLive() && s.isNear(s.Window(run.AgentID), now)
	holds[hasRoom] = holds[leaving] && now.Before(t.roomUntil)

	holds[onTrial] = t.isOnTrial()
	holds[unproven] = holds[onTrial] && !isProven
	isOverdue := !t.Replacing.IsZero() && !now.Before(s.trialDeadline(t))
	holds[condemned] = holds[onTrial] && (t.Failures >= failuresToCondemn || holds[unproven] && (isOverdue || holds[exhausted]))
	holds[failing] = holds[onTrial] && t.Failures > 0
	holds[suspect] = holds[condemned] || holds[unproven] && holds[failing]
	return holds
}

// seeksData reports whether the task has to wait until a reservation of its own is offered.
func (t *Task) seeksData() bool { return t.KeepsClaim() && t.MayHaveData && t.Claim == nil }

// trialDeadline returns by when a task that a rollout has taken should be up. Time
// without a subscription does not count.
func (s *State) trialDeadline(t *Task) time.Time {
	from := t.Replacing
	if s.subscribedAt.After(from) {
		from = s.subscribedAt
	}
	return from.Add(t.Spec.StartTimeout).Add(t.Spec.Rollout.HealthyFor)
}

// isNear reports whether a window is open or about to be.
func (s *State) isNear(window Window, now time.Time) bool {
	return !window.Start.IsZero() && !now.Before(window.Start.Add(-s.config.Drain)) && (window.End.IsZero() || now.Before(window.End))
}

// fileAll brings the lists up to date with the tasks that have changed.
func (s *State) fileAll(now time.Time) {
	for t := range s.unfiled.all() {
		t.unfiledNode.moveTo(nil)
		s.file(t, now)
		s.taskAgenda.markDue(&t.look)
	}
	for gang := range s.unfiledGangs.all() {
		gang.unfiledNode.moveTo(nil)
		s.queueGang(gang, now)
	}
}

func (s *State) file(t *Task, now time.Time) {
	formerApp, formerGang := t.app, t.gang
	t.app, t.gang = nil, nil
	var holds [facts]bool
	if t.Spec != nil {
		holds = s.factsOf(t, now)
		t.app = groupNamed(s.apps, t.Spec.App)
		t.gang = groupNamed(s.gangs, t.Spec.Gang)
	}
	for f := range facts {
		owner := t.app
		if f >= inGang {
			owner = t.gang
		}
		if owner == nil {
			t.factNodes[f].moveTo(nil)
		} else {
			t.factNodes[f].moveTo(owner.with[f].onlyIf(holds[f]))
		}
	}
	for _, app := range []*group{formerApp, t.app} {
		s.refileApp(app)
	}
	for _, gang := range []*group{formerGang, t.gang} {
		s.refileGang(gang)
	}
	s.fileOnAgents(t)
	s.fileForOffers(t, holds[ready], now)

	if phase := t.Phase(); phase != t.phase {
		if t.phase != "" || t.Since.IsZero() {
			t.Since = now
		}
		t.phase = phase
	}
}

func groupNamed(groups map[string]*group, name string) *group {
	g := groups[name]
	if g == nil && name != "" {
		g = &group{name: name}
		for _, n := range []*node[*group]{&g.unfiledNode, &g.dueNode, &g.drainingNode, &g.unsettledNode} {
			n.value = g
		}
		groups[name] = g
	}
	return g
}

func (s *State) refileApp(app *group) {
	if app == nil {
		return
	}
	app.dueNode.moveTo(s.dueApps.onlyIf(app.count(stale)+app.count(leaving)+app.count(onTrial) > 0))
	app.unsettledNode.moveTo(s.unsettled.onlyIf(app.count(stale)+app.count(onTrial)+app.count(rejected) > 0))
	if app.drainingNode.moveTo(s.draining.onlyIf(app.count(leaving) > 0)) {
		s.hasNewNeed = true
	}
	if app.count(inApp) == 0 {
		delete(s.apps, app.name)
	}
}

func (s *State) refileGang(gang *group) {
	if gang == nil {
		return
	}
	gang.unfiledNode.moveTo(&s.unfiledGangs)
	gang.dueNode.moveTo(&s.dueGangs)
	if gang.count(inGang) == 0 {
		delete(s.gangs, gang.name)
	}
}

func (s *State) fileOnAgents(t *Task) {
	runsOf := func(run *Run) *list[*Task] {
		if run == nil {
			return nil
		}
		return &s.agentNamed(run.AgentID).runs
	}
	t.runNode.moveTo(runsOf(t.Run))
	t.outgoingNode.moveTo(runsOf(t.Outgoing))
	t.launchedNode.moveTo(s.launched.onlyIf(t.Run != nil || t.Outgoing != nil))
	if t.Claim == nil {
		t.claimNode.moveTo(nil)
	} else {
		t.claimNode.moveTo(&s.agentNamed(t.Claim.AgentID).claims)
	}
}

// fileForOffers puts a task where it says which offers the scheduler needs.
func (s *State) fileForOffers(t *Task, isReady bool, now time.Time) {
	startsAlone := isReady && t.gang == nil
	hasHome := t.KeepsClaim() && t.Claim != nil
	s.queueTask(t, startsAlone && !hasHome, now)

	// The machine of an unreachable task may return under a new id, which only an offer shows.
	looksForHome := startsAlone && hasHome || t.seeksData() && t.Finished == "" || hasHome && t.Run.isUnreachable()
	joined := []bool{
		t.homeboundNode.moveTo(s.homebound.onlyIf(looksForHome)),
		t.imminentNode.moveTo(s.imminent.onlyIf(s.needsOffersAsClock(t, now))),
	}
	s.hasNewNeed = s.hasNewNeed || slices.Contains(joined, true)
}

// needsOffersAsClock reports whether a task is due before any other event is sure to
// come. An owner that never ticks learns of the time only from events.
func (s *State) needsOffersAsClock(t *Task, now time.Time) bool {
	if s.Ticks || !s.isSubscribed {
		return false
	}
	isBackingOff := t.Spec != nil && t.Phase() == Waiting && now.Before(t.NotBefore)
	if s.heartbeat == 0 {
		isAwaited := func(run *Run) bool { return run.Stopping || len(run.Pending) > 0 || run.isUnreachable() }
		return isBackingOff || !t.Replacing.IsZero() && t.Finished == "" || slices.ContainsFunc(t.Runs(), isAwaited)
	}
	isProving := !t.Replacing.IsZero() && t.Run.serves()
	return isProving || isBackingOff && !now.Before(t.NotBefore.Add(-s.heartbeat))
}
