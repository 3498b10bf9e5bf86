package dump

import (
	"cmp"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	"github.com/allot/allot/internal/quantity"
)

// endedStates are those in which a task holds nothing.
var endedStates = []string{
	"TASK_FINISHED", "TASK_FAILED", "TASK_KILLED", "TASK_ERROR", "TASK_LOST",
	"TASK_DROPPED", "TASK_UNREACHABLE", "TASK_GONE", "TASK_GONE_BY_OPERATOR", "TASK_UNKNOWN",
}

// frameworks reads a master's frameworks and their tasks. A dump has the tasks
// inside each framework, and a reply has them in getTasks.
func (r *reader) frameworks(list, getTasks jsonview.Value) {
	r.frameworksUse, r.roleTasks, r.agentTasks = ledger{}, ledger{}, ledger{}
	roles := map[string]string{} // by framework id
	for item := range list.Items() {
		o := item.Object()
		if !o.Has("framework_info") {
			r.dumpFramework(o)
			continue
		}
		info := o.Get("framework_info").Object()
		if !getTasks.Exists() {
			r.roleTasks, r.agentTasks = nil, nil
		}
		role := onlyRole(info, "*")
		roles[idOf(info.Get("id"))] = role
		book(&r.frameworksUse, role, r.amounts(o.Get("allocated_resources")))
	}
	for item := range getTasks.Get("tasks").Items() {
		task := item.Object()
		r.task(task, roles[idOf(task.Get("framework_id"))])
	}
}

func (r *reader) dumpFramework(o jsonview.Object) {
	role, held := onlyRole(o, ""), ledger{}
	if !o.Has("tasks") { // a summary
		r.roleTasks, r.agentTasks = nil, nil
	}
	for item := range o.Get("tasks").Items() {
		held.add(r.task(item.Object(), role))
	}
	for item := range o.Get("executors").Items() {
		held.add(r.holding(item.Object(), role))
	}
	used := r.given(o.Get("used_resources"))
	switch {
	case used == nil:
		r.frameworksUse = nil
	case role == "" && o.Has("tasks"):
		for role := range held {
			book(&r.frameworksUse, role, *held.take(role))
		}
	default:
		// A framework's map has a port once, however many agents it holds that port on.
		repeats := held.takeAll().Sub(*used).Thousandths("ports")
		book(&r.frameworksUse, role, used.Add(Quantities(quantity.Of(quantity.Item{Name: "ports", Amount: repeats}))))
	}
}

// executors reads an agent's frameworks, and returns what their executors hold.
func (r *reader) executors(frameworks jsonview.Value) Quantities {
	r.frameworksUse = ledger{}
	var sum Tally
	for item := range frameworks.Items() {
		o := item.Object()
		frameworkRole := onlyRole(o, "")
		for executor := range o.Get("executors").Items() {
			role, held := r.holding(executor.Object(), frameworkRole)
			book(&r.frameworksUse, role, held)
			sum.Add(held)
		}
	}
	return sum.Take()
}

// task notes a task, and returns what it holds if it is live.
func (r *reader) task(o jsonview.Object, frameworkRole string) (role string, held Quantities) {
	if slices.Contains(endedStates, o.Get("state").Text()) {
		return "", Quantities{}
	}
	role, held = r.holding(o, frameworkRole)
	book(&r.roleTasks, role, held)
	r.agentTasks.add(idOf(o.Get("slave_id").Or(o.Get("agent_id"))), held)
	return role, held
}

// holding returns the role and resources of a task or an executor.
func (r *reader) holding(o jsonview.Object, frameworkRole string) (role string, held Quantities) {
	resources := o.Get("resources")
	allocation := resources.First().Peek().Get("allocation_info").Get("role")
	return cmp.Or(allocation.Or(o.Get("role")).Text(), frameworkRole), r.amounts(resources)
}

// onlyRole returns a framework's role, or "" if it has several.
func onlyRole(o jsonview.Object, fallback string) string {
	switch roles := slices.Collect(o.Get("roles").Items()); len(roles) {
	case 0:
		return cmp.Or(o.Get("role").Text(), fallback)
	case 1:
		return roles[0].Text()
	}
	return ""
}

// book adds to a ledger of roles. An amount whose role is unknown voids it.
func book(l *ledger, role string, q Quantities) {
	if role == "" && !q.IsEmpty() {
		*l = nil
	}
	l.add(role, q)
}
