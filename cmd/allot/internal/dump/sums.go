package dump

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/allot/allot/internal/fixed"
)

func (r *reader) addAgent(a Agent) {
	if r.ids[a.ID] && a.ID != "" {
		r.warn("%s is listed again; each row counts", a.label())
	}
	r.ids[a.ID] = true
	if a.Used != nil {
		a.Free = pointer(a.Total.Sub(*a.Used))
		if over := a.Used.Sub(*a.Total); !over.IsEmpty() {
			r.warn("%s uses %.200s more than its total", a.label(), over)
		}
	}
	r.ByAgent = append(r.ByAgent, a)
}

func (a Agent) label() string {
	return fmt.Sprintf("agent %.80s", cmp.Or(a.ID, a.Hostname, "without an id"))
}

// compare warns if two figures that should agree do not.
func (r *reader) compare(a Agent, counted string, x Quantities, other string, y Quantities) {
	var differences []string
	for name := range x.Sub(y).Add(y.Sub(x)).All() {
		differences = append(differences, fmt.Sprintf("%s %s against %s", name, Amount(x, name), Amount(y, name)))
	}
	if len(differences) > 0 {
		r.warn("%s: %s differs from %s (%.200s); the first counts", a.label(), counted, other, strings.Join(differences, ", "))
	}
}

// Amount returns q's amount of name, exactly.
func Amount(q Quantities, name string) string { return fixed.String(q.Thousandths(name)) }

func (r *reader) sumAgents() {
	agents, silent := r.ByAgent, 0
	r.Agents = len(agents)
	for i := range agents {
		if agents[i].LiveTasks = r.agentTasks.take(agents[i].ID); agents[i].Used == nil {
			silent++
		}
	}
	if 0 < silent && silent < len(agents) {
		r.warn("%d of %d agents do not say what is used, so the cluster's use is unknown", silent, len(agents))
	}
	r.Amounts = Amounts{
		Total:   sumOver(agents, func(a *Agent) *Quantities { return a.Total }),
		Used:    sumOver(agents, func(a *Agent) *Quantities { return a.Used }),
		Free:    sumOver(agents, func(a *Agent) *Quantities { return a.Free }),
		Offered: sumOver(agents, func(a *Agent) *Quantities { return a.Offered }),
	}
	if r.agentTasks != nil {
		unlisted := r.agentTasks.takeAll() // on agents that the file lacks
		r.LiveTasks = pointer(unlisted.Add(*sumOver(agents, func(a *Agent) *Quantities { return a.LiveTasks })))
	}
}
