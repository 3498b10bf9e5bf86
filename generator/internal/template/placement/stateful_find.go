package placement

import (
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A reservationSet is what one call of Place knows of the reservations of stateful tasks.
type reservationSet struct {
	pools *poolSet
	owner string
	// ofWaiting has the reservation of each waiting task that has one, by the task's ID.
	ofWaiting map[string]*reservation
	// corrected has the claims that were corrected from the offers.
	corrected []Claim
	released  []Claim
	orphans   []Orphan
	// usedTokens has every claim that the problem or its offers name.
	usedTokens map[claimKey]bool
}

// A reservation is what is reserved for one stateful task.
type reservation struct {
	claim Claim
	// pool is the pool that offers it, or -1. resources is what is offered.
	pool      int
	resources sdk.Resources
	// resizing says that this call changes the size of its volumes.
	resizing bool
	// inUse says that a task has it or that it is released, so it is no orphan.
	inUse bool
}

func newReservationSet(pools *poolSet, owner string) *reservationSet {
	return &reservationSet{pools: pools, owner: owner, ofWaiting: map[string]*reservation{}, usedTokens: map[claimKey]bool{}}
}

// find takes the reservations of stateful tasks out of the pools. Each
// is then torn down, given to its task, or listed as an orphan.
func (s *reservationSet) find(problem Problem) error {
	claims := map[string]Claim{}
	for _, claim := range problem.Claims {
		if earlier, seen := claims[claim.TaskID]; seen && earlier.Token != claim.Token {
			return fmt.Errorf("task %.80q has two claims", claim.TaskID)
		}
		claims[claim.TaskID] = claim
		s.usedTokens[claim.key()] = true
	}
	release := map[claimKey]bool{}
	for _, claim := range problem.Release {
		if kept, found := claims[claim.TaskID]; found && kept.Token == claim.Token {
			return fmt.Errorf("the claim of task %.80q is both kept and released", claim.TaskID)
		}
		release[claim.key()] = true
		s.usedTokens[claim.key()] = true
	}

	offered := s.takeOut()
	byTask := map[string][]*reservation{}
	for _, found := range offered {
		s.usedTokens[found.claim.key()] = true
		if !release[found.claim.key()] {
			byTask[found.claim.TaskID] = append(byTask[found.claim.TaskID], found)
		} else if err := s.tearDown(found); err != nil {
			return fmt.Errorf("release the claim of task %.80q: %w", found.claim.TaskID, err)
		}
	}
	for i := range problem.Waiting {
		if task := &problem.Waiting[i]; task.isStateful() {
			claim, claimed := claims[task.ID]
			s.ofWaiting[task.ID] = s.choose(byTask[task.ID], claim, claimed)
		}
	}
	for _, task := range problem.Running {
		claim, claimed := claims[task.ID]
		for _, found := range byTask[task.ID] {
			found.inUse = !claimed || found.claim.Token == claim.Token
		}
	}
	for _, found := range offered {
		if !found.inUse {
			s.orphans = append(s.orphans, Orphan{Claim: found.claim, Resources: found.resources})
		}
	}
	return nil
}

// takeOut removes from the pools what is reserved for any stateful task,
// and returns what is the framework's own.
func (s *reservationSet) takeOut() []*reservation {
	isStateful := func(resource sdk.Resource) bool {
		_, found := resource.Label(TaskLabel)
		return found
	}
	var all []*reservation
	for i := range s.pools.list {
		pool := &s.pools.list[i]
		if pool.labelled.IsEmpty() {
			continue
		}
		stateful := pool.labelled.Filter(isStateful)
		pool.labelled = pool.labelled.Sub(stateful)
		for _, found := range ownReservations(pool.given, stateful, s.owner) {
			found.pool = i
			all = append(all, found)
		}
	}
	return all
}

// ownReservations returns an owner's reservations among some of the resources of an offer.
func ownReservations(offer sdk.Offer, resources sdk.Resources, owner string) (all []*reservation) {
	byKey := map[claimKey]*reservation{}
	for resource := range resources.Labelled(OwnerLabel, owner).All() {
		// What is offered to a role below the reservation's is left for an offer to that role.
		role, labels := resource.ReservationRole(), resource.Labels()
		if labels[TaskLabel] == "" || offer.Role() != "" && offer.Role() != role {
			continue
		}
		claim := Claim{TaskID: labels[TaskLabel], Token: labels[TokenLabel], Role: role, Agent: AgentOf(offer)}
		found := byKey[claim.key()]
		if found == nil {
			found = &reservation{claim: claim}
			byKey[claim.key()] = found
			all = append(all, found)
		}
		found.resources = found.resources.Add(sdk.Of(resource))
		if resource.IsPersistentVolume() {
			found.claim.Volumes = withPaths(found.claim.Volumes, resource.ContainerPath())
		}
	}
	return all
}

// withPaths returns a new sorted list that has some more paths.
func withPaths(paths []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, more))))
}

// choose returns a task's reservation, or nil if it has to make one.
func (s *reservationSet) choose(offered []*reservation, claim Claim, claimed bool) *reservation {
	var chosen *reservation
	for _, found := range offered {
		if claimed && found.claim.Token != claim.Token {
			continue
		}
		if chosen == nil || len(found.claim.Volumes) > len(chosen.claim.Volumes) {
			chosen = found
		}
	}
	switch {
	case chosen == nil && !claimed:
		return nil
	case chosen == nil:
		if agent := s.pools.agentsByID[claim.Agent.ID]; agent != nil {
			claim.Agent = agent.Agent
		}
		return &reservation{claim: claim, pool: -1}
	}
	chosen.inUse = true
	chosen.claim.Volumes = withPaths(chosen.claim.Volumes, claim.Volumes...)
	if !claimed || chosen.claim.Agent.ID != claim.Agent.ID || !slices.Equal(chosen.claim.Volumes, claim.Volumes) {
		s.corrected = append(s.corrected, chosen.claim)
	}
	return chosen
}

// tearDown destroys the volumes of a reservation and then unreserves all of it.
// What that frees is there for the waiting tasks.
func (s *reservationSet) tearDown(found *reservation) error {
	pool := &s.pools.list[found.pool]
	var operations []*operation
	for volume := range found.resources.PersistentVolumes().All() {
		operations = append(operations, sdk.DestroyOp(volume))
	}
	reserved, err := found.resources.Apply(operations...)
	if err != nil {
		return err
	}
	freed, err := reserved.PopReservation()
	if err != nil {
		return err
	}
	pool.teardown = slices.Concat(pool.teardown, operations, forEachProvider(sdk.UnreserveOp, reserved))
	pool.offer = pool.offer.WithResources(pool.offer.Resources().Add(freed.Unreserved()))
	found.inUse = true
	s.released = append(s.released, found.claim)
	return nil
}

// forEachProvider returns an operation for the resources of each provider, since
// one operation cannot mix them.
func forEachProvider(build func(sdk.Resources) *operation, resources sdk.Resources) []*operation {
	providerOf := func(resource sdk.Resource) string { return resource.Proto().GetProviderId().GetValue() }
	var operations []*operation
	for !resources.IsEmpty() {
		provider := providerOf(slices.Collect(resources.All())[0])
		part := resources.Filter(func(resource sdk.Resource) bool { return providerOf(resource) == provider })
		operations = append(operations, build(part))
		resources = resources.Sub(part)
	}
	return operations
}
