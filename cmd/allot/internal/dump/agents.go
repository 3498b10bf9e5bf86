package dump

import (
	"cmp"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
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
	if a.Total == nil {
		a.Total = r.split(o)
	} else if !r.badSplit {
		r.checkSplit(a, o)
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

// split notes an agent's reservations. It returns them plus what is unreserved, if it says.
func (r *reader) split(o jsonview.Object) *Quantities {
	reserved := o.Get("reserved_resources").Or(o.Get("reserved_resources_full"))
	if reserved.Exists() && r.reserved == nil {
		r.reserved = ledger{}
	}
	sum := r.bookByRole(r.reserved, reserved)
	if unreserved := r.given(o.Get("unreserved_resources").Or(o.Get("unreserved_resources_full"))); unreserved != nil {
		return pointer(sum.Add(*unreserved))
	}
	return nil
}

// checkSplit is split for an agent whose total is known, so a fault is only a warning.
func (r *reader) checkSplit(a Agent, o jsonview.Object) {
	var sum *Quantities
	if err := r.stream.Try(func() { sum = r.split(o) }); err != nil {
		r.warn("left out all reservations: %v", err)
		r.badSplit = true
	} else if sum != nil {
		r.compare(a, "its total", *a.Total, "reserved plus unreserved", *sum)
	}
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
