package placement

import (
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A home is a reservation of one stateful task.
type home struct {
	claim Claim
	// pool is the pool that offers it, or -1. resources is what is offered.
	pool      int
	resources sdk.Resources
	// resizing says that this call changes the size of its volumes.
	resizing bool
	// inUse says that a task has it or that it is released, so it is no orphan.
	inUse bool
}

// findReservations takes the reservations of stateful tasks out of the pools. Each
// is then torn down, given to its task, or listed as an orphan.
func (p *planner) findReservations(problem Problem) error {
	p.usedTokens = map[claimKey]bool{}
	claims := map[string]Claim{}
	for _, claim := range problem.Claims {
		if earlier, seen := claims[claim.TaskID]; seen && earlier.Token != claim.Token {
			return fmt.Errorf("task %.80q has two claims", claim.TaskID)
		}
		claims[claim.TaskID] = claim
		p.usedTokens[claim.key()] = true
	}
	release := map[claimKey]bool{}
	for _, claim := range problem.Release {
		if kept, found := claims[claim.TaskID]; found && kept.Token == claim.Token {
			return fmt.Errorf("the claim of task %.80q is both kept and released", claim.TaskID)
		}
		release[claim.key()] = true
		p.usedTokens[claim.key()] = true
	}

	offered := p.takeOutReservations()
	byTask := map[string][]*home{}
	for _, found := range offered {
		p.usedTokens[found.claim.key()] = true
		if !release[found.claim.key()] {
			byTask[found.claim.TaskID] = append(byTask[found.claim.TaskID], found)
		} else if err := p.tearDown(found); err != nil {
			return fmt.Errorf("release the claim of task %.80q: %w", found.claim.TaskID, err)
		}
	}
	for i := range p.tasks {
		if task := &p.tasks[i]; task.isStateful() {
			claim, claimed := claims[task.ID]
			task.home = p.chooseHome(byTask[task.ID], claim, claimed)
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
			p.orphans = append(p.orphans, Orphan{Claim: found.claim, Resources: found.resources})
		}
	}
	return nil
}

// takeOutReservations removes from the pools what is reserved for any stateful task,
// and returns what is the framework's own.
func (p *planner) takeOutReservations() []*home {
	isStateful := func(resource sdk.Resource) bool {
		_, found := resource.Label(TaskLabel)
		return found
	}
	var homes []*home
	for i := range p.pools {
		pool := &p.pools[i]
		if pool.labelled.IsEmpty() {
			continue
		}
		stateful := pool.labelled.Filter(isStateful)
		pool.labelled = pool.labelled.Sub(stateful)
		byKey := map[claimKey]*home{}
		for resource := range stateful.Labelled(OwnerLabel, p.options.Owner).All() {
			// What is offered to a role below the reservation's is left for an offer to that role.
			role := resource.ReservationRole()
			if pool.given.Role() != "" && pool.given.Role() != role {
				continue
			}
			labels := resource.Labels()
			claim := Claim{TaskID: labels[TaskLabel], Token: labels[TokenLabel], Role: role, Agent: pool.agent.Agent}
			found := byKey[claim.key()]
			if found == nil {
				found = &home{claim: claim, pool: i}
				byKey[claim.key()] = found
				homes = append(homes, found)
			}
			found.resources = found.resources.Add(sdk.Of(resource))
			if resource.IsPersistentVolume() {
				found.claim.Volumes = withPaths(found.claim.Volumes, resource.ContainerPath())
			}
		}
	}
	return homes
}

// withPaths returns a new sorted list that has some more paths.
func withPaths(paths []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, more))))
}

// chooseHome returns a task's reservation, or nil if it has to make one.
func (p *planner) chooseHome(offered []*home, claim Claim, claimed bool) *home {
	var chosen *home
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
		if agent := p.agentsByID[claim.Agent.ID]; agent != nil {
			claim.Agent = agent.Agent
		}
		return &home{claim: claim, pool: -1}
	}
	chosen.inUse = true
	chosen.claim.Volumes = withPaths(chosen.claim.Volumes, claim.Volumes...)
	if !claimed || chosen.claim.Agent.ID != claim.Agent.ID || !slices.Equal(chosen.claim.Volumes, claim.Volumes) {
		p.claims = append(p.claims, chosen.claim)
	}
	return chosen
}

// tearDown destroys the volumes of a reservation and then unreserves all of it.
// What that frees is there for the waiting tasks.
func (p *planner) tearDown(found *home) error {
	pool := &p.pools[found.pool]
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
	p.released = append(p.released, found.claim)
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
