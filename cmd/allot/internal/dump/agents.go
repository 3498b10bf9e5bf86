package dump

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	"github.com/allot/allot/internal/fixed"
	sdk "github.com/allot/allot/sdk/v1"
)

// agents reads a master's list of agents. Those in recovered have not come back
// since a failover, so they have nothing to offer.
func (r *reader) agents(list, recovered jsonview.Value) {
	r.listsAgents = true
	r.reservedUsed, r.used = ledger{}, ledger{}
	for item := range list.Items() {
		if !item.Exists() {
			item.Expected("an agent")
		}
		o := item.Object()
		if o.Has("agent_info") || o.Has("total_resources") {
			r.addAgent(r.replyAgent(o))
			continue
		}
		a := r.dumpAgent(item, o)
		if full := o.Get("used_resources_full"); full.Exists() {
			r.bookUse(r.resources(full))
		} else if a.Used == nil || !a.Used.IsEmpty() {
			r.used, r.reservedUsed = nil, nil
		}
		r.addAgent(a)
	}
	for range recovered.Items() {
		r.RecoveredAgents++
	}
}

func isActive(o jsonview.Object) bool {
	return !o.Get("active").IsFalse() && !o.Get("deactivated").IsTrue()
}

// replyAgent reads an agent of the operator API, which leaves out empty lists.
func (r *reader) replyAgent(o jsonview.Object) Agent {
	info := o.Get("agent_info").Object()
	total := r.resources(o.Get("total_resources").Or(info.Get("resources")))
	used := r.resources(o.Get("allocated_resources"))
	if r.reserved == nil {
		r.reserved = ledger{}
	}
	bookReserved(r.reserved, total)
	r.bookUse(used)
	return Agent{idOf(info.Get("id")), info.Get("hostname").Text(), isActive(o), Amounts{
		Total:   pointer(Count(total)),
		Used:    pointer(Count(used)),
		Offered: pointer(r.amounts(o.Get("offered_resources"))),
	}}
}

// dumpAgent reads an agent of an HTTP endpoint.
func (r *reader) dumpAgent(v jsonview.Value, o jsonview.Object) Agent {
	a := Agent{idOf(o.Get("id")), o.Get("hostname").Text(), isActive(o), Amounts{
		Total:   r.given(o.Get("resources")),
		Used:    r.given(o.Get("used_resources").Or(o.Get("used_resources_full"))),
		Offered: r.given(o.Get("offered_resources").Or(o.Get("offered_resources_full"))),
	}}
	reserved := o.Get("reserved_resources").Or(o.Get("reserved_resources_full"))
	if reserved.Exists() && r.reserved == nil {
		r.reserved = ledger{}
	}
	parts := r.bookByRole(r.reserved, reserved)
	if unreserved := r.given(o.Get("unreserved_resources").Or(o.Get("unreserved_resources_full"))); unreserved != nil {
		parts = parts.Add(*unreserved)
		a.Total = cmp.Or(a.Total, &parts)
		r.compare(a, "its total", *a.Total, "reserved plus unreserved", parts)
	}
	if a.Total == nil {
		if a.ID == "" && a.Hostname == "" {
			v.Expected(`an agent with "resources"`)
		}
		r.warn("%s does not say what it has, and adds nothing to the total", a.label())
		a.Total = &Quantities{}
	}
	return a
}

// agentState reads an agent's own /state, where an executor's resources include its tasks'.
func (r *reader) agentState(v jsonview.Value, o jsonview.Object) {
	r.listsAgents = true
	a := r.dumpAgent(v, o)
	if o.Has("frameworks") {
		a.Used = pointer(r.executors(o.Get("frameworks")))
	}
	if allocated := r.given(o.Get("unreserved_resources_allocated")); allocated != nil {
		r.reservedUsed = ledger{}
		sum := allocated.Add(r.bookByRole(r.reservedUsed, o.Get("reserved_resources_allocated")))
		a.Used = cmp.Or(a.Used, &sum)
		r.compare(a, "what its executors hold", *a.Used, "what it has allocated", sum)
	}
	r.addAgent(a)
}

// bookByRole adds a map from roles to amounts to l, and returns its sum.
func (r *reader) bookByRole(l ledger, v jsonview.Value) Quantities {
	var sum Tally
	for _, m := range v.Object() {
		q := r.amounts(m.Value)
		l.add(m.Key, q)
		sum.Add(q)
	}
	return sum.Take()
}

func bookReserved(l ledger, resources sdk.Resources) {
	for role, reserved := range resources.Reserved().ByReservationRole() {
		l.add(role, Count(reserved))
	}
}

// bookUse notes whose use of an agent this is, and of which reservations.
func (r *reader) bookUse(used sdk.Resources) {
	bookReserved(r.reservedUsed, used)
	for role, allocated := range used.ByAllocationRole() {
		if role == "" { // before Mesos 1.3
			r.used = nil
		}
		r.used.add(role, Count(allocated))
	}
}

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
