package placement

import (
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// A machineSet has what the scheduler knows of agents, by their ids.
type machineSet map[string]*machine

type machine struct {
	// agent is replaced and never changed, so that a census can count by it.
	agent *Agent
	// free is what it offered last, less what was launched and plus what has ended since.
	// seenAt is when that last changed.
	free   sdk.Resources
	seenAt time.Time
	// declined is the offer of it that was declined last, unless a launch has ended there since.
	declined *sdk.Offer
	// lacksFeedback says that it cannot report on operations.
	lacksFeedback bool
}

func (set machineSet) named(id string) *machine {
	if set[id] == nil {
		set[id] = &machine{agent: &Agent{ID: id}}
	}
	return set[id]
}

// agent returns an agent, of which only the id may be known.
func (set machineSet) agent(id string) *Agent { return set.named(id).agent }

// isKnown reports whether any offer has described the agent. Each has a hostname.
func (a *Agent) isKnown() bool { return a.Hostname != "" }

// restore takes in an agent from the records, unless more is known of it.
func (set machineSet) restore(agent Agent) {
	if m := set.named(agent.ID); !m.agent.isKnown() && agent.isKnown() {
		m.agent = &agent
	}
}

// describe takes in the agent of an offer, and reports whether that is news.
func (m *machine) describe(offer sdk.Offer) bool {
	agent := AgentOf(offer)
	if agent.Hostname == m.agent.Hostname && agent.Domain == m.agent.Domain && agent.Attributes.Equal(m.agent.Attributes) {
		return false
	}
	m.agent = &agent
	return true
}

func (set machineSet) free(id string) sdk.Resources { return set.named(id).free }

func (set machineSet) forgetFree(id string) {
	if m := set[id]; m != nil {
		m.free = sdk.Resources{}
	}
}

func (set machineSet) refuseFeedback(id string) { set.named(id).lacksFeedback = true }

func (set machineSet) noteDeclined(offer sdk.Offer) { set.named(offer.AgentID()).declined = &offer }

// repeats returns the id of a declined offer that has come again, which shows that the
// DECLINE arrived. It returns "" if there is none.
func (m *machine) repeats(offer sdk.Offer) string {
	if m.declined == nil || !m.declined.Resources().Equal(offer.Resources()) {
		return ""
	}
	return m.declined.ID()
}

func (set machineSet) noteEnded(l *launch, now time.Time) {
	m := set.named(l.run.AgentID)
	m.declined = nil
	if l.run.Unreachable.IsZero() {
		m.free = m.free.Add(l.resources.Unallocate().NonShared())
		m.seenAt = now
	}
}

// prune forgets the agents that have long made no offer, and where the framework has nothing.
func (set machineSet) prune(state *reconcile.State, now time.Time) {
	for id, m := range set {
		if now.Sub(m.seenAt) > time.Hour && state.ForgetAgent(id) {
			delete(set, id)
		}
	}
}
