package placement

import (
	"errors"
	"math"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// A round is one use of the offers in hand.
type round struct {
	*dispatcher
	now time.Time
	// pools has the offers that no call has used yet, merged by agent and role.
	pools []sdk.Offer
	// reservations has the framework's own among them, and keys has those in order.
	reservations map[reconcile.ClaimKey]offeredClaim
	keys         []reconcile.ClaimKey
	gangMissed   bool
}

// An offeredClaim is what an offer has of a reservation.
type offeredClaim struct {
	claim     reconcile.Claim
	resources sdk.Resources
	executors []string
}

// learn records what the offers show, and reports whether any has more than its agent had.
func (r *round) learn(fresh []sdk.Offer) (grew bool) {
	isFresh := map[poolKey]bool{}
	for _, offer := range fresh {
		isFresh[poolOf(offer)] = true
		r.state.OfferEnded(r.machines.named(offer.AgentID()).repeats(offer))
	}
	free := map[string]sdk.Resources{}
	for _, pool := range r.pools {
		free[pool.AgentID()] = free[pool.AgentID()].Add(pool.Resources().Unallocate())
		seen := reconcile.Offer{
			AgentID:      pool.AgentID(),
			Role:         pool.Role(),
			Window:       reconcile.Window(pool.Unavailability()),
			Reservations: r.findReservations(pool),
			Executors:    pool.ExecutorIDs(),
		}
		if r.machines.named(pool.AgentID()).describe(pool) {
			r.state.Described(pool.AgentID())
		}
		if isFresh[poolOf(pool)] {
			r.state.Offered(seen, r.now)
		}
	}
	for id, resources := range free {
		m := r.machines[id]
		grew = grew || !m.free.Contains(resources)
		m.free = resources
		m.seenAt = r.now
	}
	r.agents = len(free)
	return grew
}

func (r *round) findReservations(pool sdk.Offer) (claims []reconcile.Claim) {
	for _, found := range ownReservations(pool, pool.Resources(), r.owner()) {
		claim := found.claim.record()
		claims = append(claims, claim)
		r.keys = append(r.keys, claim.ClaimKey)
		r.reservations[claim.ClaimKey] = offeredClaim{claim, found.resources, pool.ExecutorIDs()}
	}
	return claims
}

// placeAll starts what it can. If room is kept for a class, those that it is kept from are
// tried apart, on what is left of the offers without that room.
func (r *round) placeAll() error {
	tasks, released := r.claimed()
	classes := r.waitingClasses()
	room := &r.room
	r.keepRoom(classes)
	ahead := len(classes)
	if at := slices.Index(classes, room.class); at >= 0 {
		ahead = at + 1
	}
	for ahead < len(classes) && !room.binds(classes[ahead]) {
		ahead++
	}

	err := r.launch(append(tasks, r.candidates(classes[:ahead])...), released)
	r.pools = room.without(r.pools)
	if behind := r.candidates(classes[ahead:]); len(behind) > 0 && len(r.pools) > 0 {
		err = errors.Join(err, r.launch(behind, nil))
	}
	r.findRoomForMovers()
	return err
}

// claimed returns the tasks that wait for a reservation that is offered, and the
// reservations to tear down.
func (r *round) claimed() (tasks []Task, released []Claim) {
	var withheld sdk.Resources
	for _, key := range r.keys {
		release, e := r.state.Release(key), r.roster.wanted(key.TaskID)
		switch {
		case release != nil && release.IsDue(r.now):
			released = append(released, r.claimOf(release.Claim))
		case release != nil:
			// Place would give it back to a task that has no claim.
			withheld = withheld.Add(r.reservations[key].resources)
		case e == nil || !e.record.IsHomebound() || e.record.Claim.ClaimKey != key:
		case r.checkClaim(e.task, e) == nil:
			tasks = append(tasks, r.startable(e))
		}
	}
	if !withheld.IsEmpty() {
		for i, pool := range r.pools {
			r.pools[i] = pool.WithResources(pool.Resources().Sub(withheld))
		}
	}
	return tasks, released
}

// reasonLasts is for how long a class that the offers are plainly too small for keeps its reason.
const reasonLasts = 30 * time.Second

// candidates returns as many of each class as the offers could hold, and one more to
// learn why the rest wait.
func (r *round) candidates(classes []*reconcile.Class) (tasks []Task) {
	if len(classes) == 0 {
		return nil
	}
	supply := map[string]float64{}
	for _, pool := range r.pools {
		for name, amount := range pool.Resources().Quantities().All() {
			supply[name] += amount
		}
	}
	for _, class := range classes {
		note := r.classes[class]
		most := float64(class.Len())
		for name, amount := range note.demand.All() {
			// The sum has errors of rounding, which must not cost the last place.
			most = min(most, math.Floor(supply[name]/amount+1e-6))
		}
		if most == 0 && !class.IsGang && r.now.Sub(note.triedAt) < reasonLasts {
			continue
		}
		note.triedAt = r.now
		tasks = append(tasks, r.firstOf(class, int(most)+1)...)
	}
	return tasks
}

// firstOf returns the first tasks, or the tasks of the first gangs, of a class.
func (r *records) firstOf(class *reconcile.Class, units int) (tasks []Task) {
	for unit := range class.Units() {
		if units == 0 {
			break
		}
		units--
		for _, t := range unit {
			tasks = append(tasks, r.startable(r.roster.entries[t.ID]))
		}
	}
	return tasks
}

// findRoomForMovers records which of the tasks that have to leave their agents would fit
// the unused offers.
func (r *round) findRoomForMovers() {
	var tasks []Task
	var movers []*entry
	for _, t := range r.state.Movers() {
		e := r.roster.entries[t.ID]
		task := r.startable(e)
		task.Gang = ""
		tasks = append(tasks, task)
		movers = append(movers, e)
	}
	if len(tasks) == 0 || len(r.pools) == 0 {
		return
	}
	r.recount()
	// A task must not stand in its own way.
	for _, e := range movers {
		r.census.add(e.counted, -1)
	}
	result := r.try(tasks, r.pools, r.now)
	for _, e := range movers {
		r.census.add(e.counted, 1)
	}
	for _, placed := range result.Placed {
		r.state.FoundRoom(r.state.Task(placed.ID), r.now)
	}
}
