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
	class  *reconcile.Class
	taskID string
	// kept has by agent what the classes behind that one may not take.
	kept      map[string]sdk.Resources
	plannedAt time.Time
	// nextPreemption is when to look for tasks to stop, or zero if no task could use that.
	nextPreemption time.Time
}

const (
	// planInterval is the time between two searches for room, and hopelessInterval that
	// for a class that has found none.
	planInterval     = 10 * time.Second
	hopelessInterval = time.Minute
	// classesPerPlan limits the classes that one search tries.
	classesPerPlan = 8
	// starvingAfter is how long a class waits before room is kept even from later tasks of
	// its own priority. After each such time room is kept in one more place, up to
	// mostPlaces, since the tasks in the first may never end.
	starvingAfter = 10 * time.Minute
	mostPlaces    = 4
	// preemptAfter lets the offers that a new class has asked for come first.
	preemptAfter = 5 * time.Second
	// preemptionsPerPlan limits the tasks of one class that room is made for at once.
	preemptionsPerPlan = 32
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

func (r *room) keep(class *reconcile.Class, taskID string, kept map[string]sdk.Resources) {
	r.class, r.taskID, r.kept = class, taskID, kept
}

// keepRoom finds the first class that does not fit the offers, could fit once some
// launches end, and has others behind it that would take what comes free.
func (r *round) keepRoom(classes []*reconcile.Class) {
	room := &r.session.room
	if t := r.state.Task(room.taskID); t == nil || t.Class() != room.class {
		room.keep(nil, "", nil)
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
		note, waited := r.session.classes[class], r.now.Sub(class.Since)
		outranks := class.Priority < classes[len(classes)-1].Priority || waited >= starvingAfter
		if !outranks || r.now.Before(note.hopelessUntil) {
			continue
		}
		tasks := r.firstOf(class, 1)
		tried++
		switch {
		case tried > classesPerPlan, class == room.class && tasks[0].Preempt:
			return
		case len(r.try(tasks, r.pools, r.now).Placed) == len(tasks):
			continue
		}
		room.plannedAt = r.now
		if kept := r.roomFor(tasks, min(1+int(waited/starvingAfter), mostPlaces)); len(kept) > 0 {
			room.keep(class, tasks[0].ID, kept)
			return
		}
		note.hopelessUntil = r.now.Add(hopelessInterval)
		if class == room.class {
			room.keep(nil, "", nil)
		}
	}
}

// roomFor returns what to keep for a task or a gang in each of some places, on the
// agents that lack the least.
func (r *round) roomFor(tasks []Task, places int) map[string]sdk.Resources {
	mayEnd := func(t *reconcile.Task) bool { return t.Spec.Once || t.Spec.Priority > tasks[0].Priority }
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
func (s *Scheduler) prospects(task *Task, mayEnd func(*reconcile.Task) bool, now time.Time) (all []*prospect) {
	role := cmp.Or(task.Role, s.identity.roles()[0])
	isRecent := func(m *machine) bool { return now.Sub(m.seenAt) <= max(30*time.Second, 3*s.config.Options.refusal()) }
	for _, id := range slices.Sorted(maps.Keys(s.machines)) {
		m, p := s.machines[id], &prospect{}
		if isRecent(m) {
			p.free = m.free
		}
		for t, run := range s.state.RunsOn(id) {
			resources := s.roster.entries[t.ID].launchOf(run).resources.Unallocate().NonShared()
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
			ID: id, FrameworkID: s.FrameworkID(), AgentID: id, Hostname: m.agent.Hostname, Role: role,
			Attributes: m.agent.Attributes, Domain: m.agent.Domain, Unavailability: sdk.Unavailability(s.state.Window(id)),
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
func (s *Scheduler) tryProspects(tasks []Task, prospects []*prospect, now time.Time) (taken map[string]sdk.Resources, placed map[string][]Task) {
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
	result := s.try(tasks, offers, now)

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

// preemptIfDue finds the tasks that stand in the way of the first class that may stop
// them, and reports whether there are any.
func (s *Scheduler) preemptIfDue(now time.Time) bool {
	room := &s.session.room
	switch {
	case s.roster.preempting == 0 || !s.state.HasWaiting() || !s.state.IsSubscribed() || s.state.Framework.Recovering:
		room.nextPreemption = time.Time{}
		return false
	case room.nextPreemption.IsZero():
		room.nextPreemption = now.Add(preemptAfter)
		return false
	case now.Before(room.nextPreemption):
		return false
	}
	room.nextPreemption = now.Add(planInterval)

	tried := 0
	for _, class := range s.waitingClasses() {
		note, tasks := s.session.classes[class], s.firstOf(class, 1)
		mayPreempt := !slices.ContainsFunc(tasks, func(task Task) bool { return !task.Preempt })
		if !mayPreempt || now.Sub(class.Since) < preemptAfter || now.Before(note.noVictimsUntil) {
			continue
		}
		if !class.IsGang {
			tasks = s.firstOf(class, preemptionsPerPlan)
		}
		if kept, victims := s.victimsFor(tasks, now); len(kept) > 0 {
			room.keep(class, tasks[0].ID, kept)
			for _, victim := range victims {
				s.state.Obstructs(victim, tasks[0].ID)
			}
			return len(victims) > 0
		}
		note.noVictimsUntil = now.Add(hopelessInterval)
		tried++
		if tried == classesPerPlan {
			break
		}
	}
	return false
}

// victimsFor returns where some tasks could go, and the fewest tasks to stop for that.
func (s *Scheduler) victimsFor(tasks []Task, now time.Time) (kept map[string]sdk.Resources, victims []*reconcile.Task) {
	mayStop := func(t *reconcile.Task) bool { return t.Spec.Priority > tasks[0].Priority && t.MayBePreempted() }
	prospects := s.prospects(&tasks[0], mayStop, now)
	for _, p := range prospects {
		chosen, _ := p.fewestHolders(demandOf(tasks[:1]), func(sdk.Resources) bool { return true })
		for _, h := range chosen {
			p.cost += float64(len(h.task.Unit()))
		}
	}
	kept, placed := s.tryProspects(tasks, prospects, now)
	for _, p := range prospects {
		here := placed[p.offer.AgentID()]
		if len(here) == 0 {
			continue
		}
		for i := range here {
			// The rules have been seen to, and only room is in question now.
			here[i].Constraints, here[i].Allow, here[i].Prefer = nil, nil, nil
			here[i].AllowRemote = true
		}
		fits := func(resources sdk.Resources) bool {
			offer := p.offer.WithResources(resources.AllocatableTo(p.offer.Role()).AllocateLike(p.offer.Resources()))
			return len(s.try(here, []sdk.Offer{offer}, now).Placed) == len(here)
		}
		chosen, found := p.fewestHolders(demandOf(here), fits)
		if !found {
			return nil, nil
		}
		for _, h := range chosen {
			victims = append(victims, h.task)
		}
	}
	return kept, victims
}

// fewestHolders returns those to stop so that the agent has a demand free, and passes a test.
func (p *prospect) fewestHolders(demand sdk.ResourceQuantities, fits func(sdk.Resources) bool) (chosen []holder, found bool) {
	victims := make([]reconcile.Victim, len(p.holders))
	for i, h := range p.holders {
		victims[i] = reconcile.Victim{Cost: len(h.task.Unit()), Priority: h.task.Spec.Priority}
	}
	var lacking []float64
	for name, amount := range demand.Sub(p.free.Quantities()).All() {
		lacking = append(lacking, amount)
		for i, h := range p.holders {
			victims[i].Frees = append(victims[i].Frees, h.resources.Quantities().Get(name))
		}
	}
	positions, found := reconcile.FewestVictims(victims, lacking, func(positions []int) bool {
		freed := p.free
		for _, i := range positions {
			freed = freed.Add(p.holders[i].resources)
		}
		return fits(freed)
	})
	for _, i := range positions {
		chosen = append(chosen, p.holders[i])
	}
	return chosen, found
}
