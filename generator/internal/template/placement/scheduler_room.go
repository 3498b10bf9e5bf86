package placement

import (
	"cmp"
	"maps"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// A room is resources that are kept for the most important class that could use them.
//
// It is found by asking Place about offers that agents would make if some launches ended.
// That looks at every agent, so it is done only now and then.
type room struct {
	keeping
	plannedAt time.Time
	// nextPreemption is when to look for tasks to stop, or zero if no task could use that.
	nextPreemption time.Time
}

// A keeping says what is kept, and for whom. The zero value keeps nothing.
type keeping struct {
	class  *reconcile.Class
	taskID string
	// kept has by agent what less important classes may not take.
	kept map[string]sdk.Resources
	// isSure says that what holds the room is bound to end, so that it is also kept from
	// the later classes of the same priority.
	isSure bool
	// isPreempted says that tasks have been stopped for it.
	isPreempted bool
}

// binds reports whether the room is kept from a class.
func (k *keeping) binds(class *reconcile.Class) bool {
	if k.class == nil || class == nil || class == k.class {
		return false
	}
	return class.Priority > k.class.Priority || k.isSure && class.Priority == k.class.Priority && !class.Since.Before(k.class.Since)
}

const (
	// planInterval is the time between two searches for room, and hopelessInterval that
	// for a class that has found none.
	planInterval     = 10 * time.Second
	hopelessInterval = time.Minute
	// classesPerPlan limits the classes that one search tries.
	classesPerPlan = 8
	// starvingAfter is how long a class waits before room is kept even from later tasks of
	// its own priority, if jobs are all that hold it. After each such time room is kept in one more place, up to
	// mostPlaces, since the tasks in the first may never end.
	starvingAfter = 10 * time.Minute
	mostPlaces    = 4
)

// without returns offers less what is kept.
func (r *room) without(offers []sdk.Offer) []sdk.Offer {
	for i, offer := range offers {
		if kept, isKept := r.kept[offer.AgentID()]; isKept {
			offers[i] = offer.WithResources(offer.Resources().Sub(kept.AllocateLike(offer.Resources())))
		}
	}
	return offers
}

// keepRoom finds the first class that does not fit the offers, could fit once some
// launches end, and has others behind it that would take what comes free.
func (r *round) keepRoom(classes []*reconcile.Class) {
	room := &r.room
	if t := r.state.Task(room.taskID); t == nil || t.Class() != room.class {
		room.keeping = keeping{}
	}
	if len(classes) < 2 {
		return
	}
	isNews := classes[0].Since.After(room.plannedAt) && classes[0].Priority < classes[1].Priority
	if !isNews && r.now.Sub(room.plannedAt) < planInterval {
		return
	}
	tried := 0
	for _, class := range classes[:len(classes)-1] {
		note, waited := r.classes[class], r.now.Sub(class.Since)
		outranks := class.Priority < classes[len(classes)-1].Priority || waited >= starvingAfter
		if !outranks || r.now.Before(note.hopelessUntil) {
			continue
		}
		tasks := r.firstOf(class, 1)
		tried++
		switch {
		case tried > classesPerPlan, class == room.class && room.isPreempted:
			return
		case len(r.try(tasks, r.pools, r.now).Placed) == len(tasks):
			continue
		}
		room.plannedAt = r.now
		if found := r.roomFor(class, tasks); len(found.kept) > 0 {
			room.keeping = found
			return
		}
		note.hopelessUntil = r.now.Add(hopelessInterval)
		if class == room.class {
			room.keeping = keeping{}
		}
	}
}

// roomFor returns what to keep for the first task or gang of a class.
func (r *round) roomFor(class *reconcile.Class, tasks []Task) keeping {
	found := keeping{class: class, taskID: tasks[0].ID}
	waited := r.now.Sub(class.Since)
	places := min(1+int(waited/starvingAfter), mostPlaces)
	if waited >= starvingAfter {
		found.kept = r.placesFor(tasks, places, func(t *reconcile.Task) bool { return t.Spec.Once })
		found.isSure = len(found.kept) > 0
	}
	if !found.isSure {
		found.kept = r.placesFor(tasks, places, func(t *reconcile.Task) bool { return t.Spec.Once || t.Spec.Priority > class.Priority })
	}
	return found
}

// placesFor returns what some tasks would take in each of some places, on the agents that
// lack the least.
func (r *round) placesFor(tasks []Task, places int, mayEnd func(*reconcile.Task) bool) map[string]sdk.Resources {
	prospects := r.prospects(&tasks[0], mayEnd, r.now)
	demand := demandOf(tasks[:1])
	for _, p := range prospects {
		for name, amount := range demand.Sub(p.free.Quantities()).All() {
			p.cost += amount / demand.Get(name)
		}
	}
	kept := map[string]sdk.Resources{}
	for range places {
		taken, _ := r.tryProspects(tasks, prospects, r.now)
		maps.Copy(kept, taken)
		prospects = slices.DeleteFunc(prospects, func(p *prospect) bool { return !kept[p.offer.AgentID()].IsEmpty() })
	}
	return kept
}

// A prospect is an agent as it would be if some of its launches ended.
type prospect struct {
	// offer has free, and what those launches hold.
	offer   sdk.Offer
	free    sdk.Resources
	holders []holder
	// cost says how unwelcome it is.
	cost float64
}

// A holder is a task, or those of one gang, with what it holds on one agent.
type holder struct {
	task      *reconcile.Task
	resources sdk.Resources
}

// prospects returns each agent as it would be for a task, without the launches that are
// being stopped and those that may end. A stateful launch frees nothing.
func (d *dispatcher) prospects(task *Task, mayEnd func(*reconcile.Task) bool, now time.Time) (all []*prospect) {
	role := cmp.Or(task.Role, d.identity.roles()[0])
	isRecent := func(m *machine) bool { return now.Sub(m.seenAt) <= max(30*time.Second, 3*d.config.Options.refusal()) }
	for _, id := range slices.Sorted(maps.Keys(d.machines)) {
		m, p := d.machines[id], &prospect{}
		if isRecent(m) {
			p.free = m.free
		}
		for t, run := range d.state.RunsOn(id) {
			resources := d.roster.entries[t.ID].launchOf(run).resources.Unallocate().NonShared()
			switch {
			case t.Claim != nil || !run.Unreachable.IsZero():
			case !run.IsLive() || t.Spec == nil:
				p.free = p.free.Add(resources)
			case mayEnd(t):
				p.add(t, resources)
			}
		}
		total := p.free
		for _, h := range p.holders {
			total = total.Add(h.resources)
		}
		info := sdk.OfferInfo{
			ID: id, FrameworkID: d.state.Framework.ID, AgentID: id, Hostname: m.agent.Hostname, Role: role,
			Attributes: m.agent.Attributes, Domain: m.agent.Domain, Unavailability: sdk.Unavailability(d.state.Window(id)),
		}
		var err error
		p.offer, err = info.Offer(total.AllocatableTo(role))
		if err == nil && !total.IsEmpty() && m.agent.isKnown() {
			all = append(all, p)
		}
	}
	return all
}

func (p *prospect) add(t *reconcile.Task, resources sdk.Resources) {
	at := slices.IndexFunc(p.holders, func(h holder) bool { return t.Spec.Gang != "" && h.task.Spec.Gang == t.Spec.Gang })
	if at < 0 {
		p.holders = append(p.holders, holder{t, resources})
	} else {
		p.holders[at].resources = p.holders[at].resources.Add(resources)
	}
}

// tryProspects places some tasks on the cheapest prospects. It returns by agent what
// they would take, and which of them.
func (d *dispatcher) tryProspects(tasks []Task, prospects []*prospect, now time.Time) (taken map[string]sdk.Resources, placed map[string][]Task) {
	var offers []sdk.Offer
	costs := map[string]float64{}
	for _, p := range prospects {
		offers = append(offers, p.offer)
		costs[p.offer.AgentID()] = p.cost
	}
	tasks = slices.Clone(tasks)
	byID := map[string]Task{}
	for i := range tasks {
		byID[tasks[i].ID] = tasks[i]
		tasks[i].Prefer = func(c Candidate) float64 { return -costs[c.Agent.ID] }
	}
	result := d.try(tasks, offers, now)

	taken, placed = map[string]sdk.Resources{}, map[string][]Task{}
	for _, one := range result.Placed {
		id := one.Agent.ID
		placed[id] = append(placed[id], byID[one.ID])
		// Place has built these messages, so they are valid.
		executor, _ := sdk.FromProto(one.Executor.GetResources()...)
		taken[id] = taken[id].Add(asOffered(one.Resources.Add(executor)))
	}
	return taken, placed
}

// asOffered returns what a launch takes as it is before a stateful task has reserved it.
func asOffered(resources sdk.Resources) (offered sdk.Resources) {
	for resource := range resources.Unallocate().All() {
		message := resource.Proto()
		if _, isClaimed := resource.Label(TaskLabel); isClaimed {
			message.Reservations = message.Reservations[:len(message.Reservations)-1]
			message.Disk = nil
			if source := resource.Disk().GetSource(); source != nil {
				message.Disk = &pb.Resource_DiskInfo{Source: source}
			}
		}
		// It is as valid as the resource that it was made from.
		one, _ := sdk.FromProto(message)
		offered = offered.Add(one)
	}
	return offered
}
