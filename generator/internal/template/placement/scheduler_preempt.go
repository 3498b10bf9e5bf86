package placement

import (
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

const (
	// preemptAfter lets the offers that a new class has asked for come first.
	preemptAfter = 5 * time.Second
	// preemptionsPerPlan limits the tasks of one class that room is made for at once.
	preemptionsPerPlan = 32
)

// preemptIfDue finds the tasks that stand in the way of the first class that may stop
// them, and reports whether there are any.
func (d *dispatcher) preemptIfDue(now time.Time) bool {
	room := &d.room
	switch {
	case d.roster.preempting == 0 || !d.state.HasWaiting() || !d.state.IsSubscribed() || d.state.Framework.Recovering:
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
	for _, class := range d.waitingClasses() {
		note, tasks := d.classes[class], d.firstOf(class, 1)
		mayPreempt := !slices.ContainsFunc(tasks, func(task Task) bool { return !task.Preempt })
		if !mayPreempt || now.Sub(class.Since) < preemptAfter || now.Before(note.noVictimsUntil) {
			continue
		}
		if !class.IsGang {
			tasks = d.firstOf(class, preemptionsPerPlan)
		}
		if kept, victims := d.victimsFor(tasks, now); len(kept) > 0 {
			room.keeping = keeping{class: class, taskID: tasks[0].ID, kept: kept, isSure: true, isPreempted: true}
			for _, victim := range victims {
				d.state.Obstructs(victim, tasks[0].ID)
			}
			return len(victims) > 0
		}
		if class == room.class && room.isPreempted {
			room.keeping = keeping{}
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
func (d *dispatcher) victimsFor(tasks []Task, now time.Time) (kept map[string]sdk.Resources, victims []*reconcile.Task) {
	mayStop := func(t *reconcile.Task) bool { return t.Spec.Priority > tasks[0].Priority && t.MayBePreempted() }
	prospects := d.prospects(&tasks[0], mayStop, now)
	for _, p := range prospects {
		chosen, _ := p.fewestHolders(demandOf(tasks[:1]), func(sdk.Resources) bool { return true })
		for _, h := range chosen {
			p.cost += float64(len(h.task.Unit()))
		}
	}
	kept, placed := d.tryProspects(tasks, prospects, now)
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
			return len(d.try(here, []sdk.Offer{offer}, now).Placed) == len(here)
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
