package placement

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/constraint"
)

// A census has where the tasks of each app and gang are, so that constraints can count
// them without a look at each. A stateful task is where its claim is, whatever it is doing.
type census map[countScope]*headcount

// A headcount is the census of one app or gang.
type headcount struct {
	byAgent map[*Agent]int
	// byField has the same by the value of each field that has been asked for.
	byField map[string]map[constraint.Value]int
	// unknown counts the tasks on agents of which only the id is known.
	unknown int
}

// counted is how a task is in the census.
type counted struct {
	app, gang string
	agents    []*Agent
}

// count brings the census up to date with a task.
func (c census) count(e *entry, machines machineSet) {
	t := e.record
	var now counted
	for _, run := range t.Runs() {
		now.app, now.gang = run.App, run.Gang
		now.agents = append(now.agents, machines.agent(run.AgentID))
	}
	if t.Spec != nil {
		now.app, now.gang = t.Spec.App, t.Spec.Gang
	}
	if t.KeepsClaim() && t.Claim != nil && !slices.Contains(now.agents, machines.agent(t.Claim.AgentID)) {
		now.agents = append(now.agents, machines.agent(t.Claim.AgentID))
	}
	if now.app == e.counted.app && now.gang == e.counted.gang && slices.Equal(now.agents, e.counted.agents) {
		return
	}
	c.add(now, 1)
	c.add(e.counted, -1)
	e.counted = now
}

// add counts a task, or takes it back if the number is negative.
func (c census) add(task counted, number int) {
	for _, scope := range []countScope{{app: task.app}, {gang: task.gang}} {
		if scope == (countScope{}) || len(task.agents) == 0 {
			continue
		}
		if c[scope] == nil {
			c[scope] = &headcount{byAgent: map[*Agent]int{}}
		}
		for _, agent := range task.agents {
			c[scope].add(agent, number)
		}
		if len(c[scope].byAgent) == 0 {
			delete(c, scope)
		}
	}
}

func (h *headcount) add(agent *Agent, number int) {
	addToCount(h.byAgent, agent, number)
	for field, counts := range h.byField {
		addToCount(counts, countedValue(agent, field), number)
	}
	if !agent.isKnown() {
		h.unknown += number
	}
}

func addToCount[K comparable](counts map[K]int, key K, number int) {
	counts[key] += number
	if counts[key] == 0 {
		delete(counts, key)
	}
}

func isHostname(field string) bool { return field == "hostname" || field == "@hostname" }

// countedValue gives an unknown agent a hostname of its own. It has made no offer, so it
// is none of the hosts that a task could be placed on.
func countedValue(agent *Agent, field string) constraint.Value {
	if !agent.isKnown() && isHostname(field) {
		return constraint.Value{Text: "agent " + agent.ID, Present: true}
	}
	return agent.value(field)
}

func (h *headcount) countsOf(field string) map[constraint.Value]int {
	if h.byField[field] != nil {
		return h.byField[field]
	}
	counts := map[constraint.Value]int{}
	for agent, tasks := range h.byAgent {
		counts[countedValue(agent, field)] += tasks
	}
	if h.byField == nil {
		h.byField = map[string]map[constraint.Value]int{}
	}
	h.byField[field] = counts
	return counts
}

// isBlind reports whether a task's constraints count a peer whose agent is unknown, as
// that of an adopted task is until it makes an offer.
func (c census) isBlind(task *Task) bool {
	peers := c[countScope{app: task.app()}]
	needsAgent := func(rule Constraint) bool { return rule.Counts() && !isHostname(rule.Field()) }
	return peers != nil && peers.unknown > 0 && slices.ContainsFunc(task.Constraints, needsAgent)
}

// source gives Place the counts that decide where some tasks may go among some offers.
// A limit such as UNIQUE needs only those of the offered values. The other rules compare
// all values, of which there are seldom many.
func (c census) source(tasks []Task, offers []sdk.Offer) countSource {
	comparesAll := map[string]bool{}
	for i := range tasks {
		for _, rule := range tasks[i].Constraints.rules() {
			comparesAll[rule.Field] = comparesAll[rule.Field] || rule.Evens() || rule.Colocates()
		}
	}
	return func(scope countScope, field string) iter.Seq2[constraint.Value, int] {
		return func(yield func(constraint.Value, int) bool) {
			if c[scope] == nil {
				return
			}
			counts := c[scope].countsOf(field)
			if !comparesAll[field] && len(counts) > len(offers) {
				counts = offeredCounts(counts, field, offers)
			}
			// CLUSTER follows the first value, which is best the one that most tasks have.
			commonestFirst := func(a, b constraint.Value) int {
				return cmp.Or(trueFirst(a.Present, b.Present), counts[b]-counts[a], cmp.Compare(a.Text, b.Text))
			}
			for _, value := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
				if !yield(value, counts[value]) {
					return
				}
			}
		}
	}
}

func offeredCounts(counts map[constraint.Value]int, field string, offers []sdk.Offer) map[constraint.Value]int {
	offered := map[constraint.Value]int{}
	for _, offer := range offers {
		if value := AgentOf(offer).value(field); counts[value] > 0 {
			offered[value] = counts[value]
		}
	}
	return offered
}
