package simtest

import (
	"slices"

	"github.com/allot/allot/generator/internal/template/placement"
)

// A peer is another task of an app, on its agent. A scheduler has to count one that is
// certain, and may count the others.
type peer struct {
	agent     placement.Agent
	isCertain bool
}

// mostUncertainPeers bounds the ways of counting that are tried. With more, the launch passes.
const mostUncertainPeers = 8

func (h *host) asPlaced() placement.Agent {
	return placement.Agent{ID: h.ID, Hostname: h.Hostname, Attributes: h.Attributes, Domain: h.Domain}
}

// judgeConstraints wants some order of one answer's launches in which each meets its
// constraints. A task that returns to one of the known claims is exempt.
func (w *world) judgeConstraints(launches []*launch, known []*claim, alive map[*launch]bool) {
	var pending, placed []*launch
	for _, l := range launches {
		if len(l.task.Constraints) == 0 || slices.Contains(known, l.claim) {
			placed = append(placed, l)
		} else {
			pending = append(pending, l)
		}
	}
	for len(pending) > 0 {
		next := slices.IndexFunc(pending, func(l *launch) bool { return w.brokenConstraint(l, placed, known, alive).IsZero() })
		if next < 0 {
			l := pending[0]
			w.broke(ConstraintsHold, "%s is launched on %s, against %v", l.name(), l.agentID, w.brokenConstraint(l, placed, known, alive))
		}
		placed = append(placed, pending[next])
		pending = slices.Delete(pending, next, next+1)
	}
}

func (w *world) brokenConstraint(l *launch, placed []*launch, known []*claim, alive map[*launch]bool) placement.Constraint {
	peers := w.peersOf(l, known, alive)
	for _, other := range placed {
		if appOf(other.task) == appOf(l.task) && !slices.Contains(known, other.claim) {
			peers = append(peers, peer{other.host.asPlaced(), true})
		}
	}
	for _, constraint := range l.task.Constraints {
		if !mayAllow(constraint, l.host.asPlaced(), peers) {
			return constraint
		}
	}
	return placement.Constraint{}
}

// peersOf returns the claims and the launches that count toward the constraints of l.
func (w *world) peersOf(l *launch, known []*claim, alive map[*launch]bool) []peer {
	var peers []peer
	for _, task := range w.all {
		if appOf(task) != appOf(l.task) {
			continue
		}
		isOther := task.ID != l.task.ID && !w.removed[task.ID]
		launches := w.ledger.launchesOf[task.ID]
		isCounted := func(other *launch) bool {
			return alive[other] && !other.isGivenUp() && !other.forgotten && !other.asked
		}
		for _, c := range known {
			if c.taskID == task.ID && (c.present || c.host.away || c.host.gone || c == w.ledger.latestLaunch(task.ID).claim) {
				isAdopted := slices.ContainsFunc(launches, func(other *launch) bool { return other.claim == c && isCounted(other) })
				isKept := c.present && !c.orphaned && !c.outlivedStore
				peers = append(peers, peer{c.host.asPlaced(), isOther && !c.released && (isKept || isAdopted)})
			}
		}
		for index, other := range launches {
			// A scheduler may not have heard that a recent launch has ended.
			if other.claim == nil && (alive[other] || index >= len(launches)-mostLaunches(task)) {
				isOnly := mostLaunches(task) == 1 || !other.mayMove
				peers = append(peers, peer{other.host.asPlaced(), isOther && isCounted(other) && isOnly})
			}
		}
	}
	return peers
}

// mayAllow reports whether a constraint allows an agent by some way of counting the peers.
func mayAllow(constraint placement.Constraint, agent placement.Agent, peers []peer) bool {
	var certain, uncertain []placement.Agent
	for _, p := range peers {
		if p.isCertain {
			certain = append(certain, p.agent)
		} else {
			uncertain = append(uncertain, p.agent)
		}
	}
	if !constraint.Counts() {
		return constraint.Allows(agent)
	}
	if len(uncertain) > mostUncertainPeers {
		return true
	}
	for subset := range 1 << len(uncertain) {
		counted := slices.Clone(certain)
		for index, other := range uncertain {
			if subset>>index&1 == 1 {
				counted = append(counted, other)
			}
		}
		// CLUSTER goes by the oldest peer, and any may be that.
		for first := range max(1, len(counted)) {
			if constraint.Allows(agent, slices.Concat(counted[first:], counted[:first])...) {
				return true
			}
		}
	}
	return false
}
