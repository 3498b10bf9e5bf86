package cluster

import (
	"cmp"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/wire/flat"
)

// take finds in pool the resources that a flat listing stands for. wanted is
// plain amounts and members. Only what role may use is taken, or anything if
// role is empty. missing is the part of wanted that pool does not have.
func take(pool, wanted sdk.Resources, role string) (taken, missing sdk.Resources) {
	if isPlain(pool) && pool.Contains(wanted) {
		return wanted, sdk.Resources{}
	}
	for item := range wanted.All() {
		if item.Type() != pb.Value_SCALAR {
			found := takeMembers(pool, item)
			taken = taken.Add(found)
			missing = missing.Add(sdk.Of(item).Sub(found.ToUnreserved()))
			continue
		}
		found, short := takeScalar(pool, item, role)
		taken = taken.Add(found)
		if rest, err := item.Shrink(fixed.Float(short)); err == nil {
			missing = missing.Add(sdk.Of(rest))
		}
	}
	return taken, missing
}

// isPlain reports whether a flat listing can say all about these resources.
func isPlain(resources sdk.Resources) bool {
	for resource := range resources.All() {
		if resource.IsReserved() || !resource.IsDivisible() {
			return false
		}
	}
	return true
}

// flatten returns resources as a flat listing gives them: without reservations, volumes,
// kinds of disk or a role.
func flatten(resources sdk.Resources) sdk.Resources {
	resources = resources.Unallocate().ToUnreserved()
	disk := resources.Named("disk").Scalars()
	if disk.IsEmpty() {
		return resources
	}
	return resources.Sub(disk).Add(scalarsOf(Count(disk)))
}

// scalarsOf returns amounts, named as by [Count], as unreserved resources.
func scalarsOf(amounts sdk.ResourceQuantities) sdk.Resources {
	var list []sdk.Resource
	for name, amount := range quantity.Vector(amounts).All() {
		// The amount was counted from valid resources, so it makes a valid one.
		resource, _ := itemResource(flat.Item{Name: name, Amount: amount}, "")
		list = append(list, resource)
	}
	return sdk.Of(list...)
}

// membersOf returns the ranges and sets.
func membersOf(resources sdk.Resources) sdk.Resources {
	return resources.Filter(func(r sdk.Resource) bool { return r.Type() != pb.Value_SCALAR })
}

func isAlike(a, b sdk.Resource) bool {
	return a.Name() == b.Name() && a.Type() == b.Type() && a.IsRevocable() == b.IsRevocable()
}

// takeScalar takes the amount of item from pool, and returns how many thousandths are missing.
func takeScalar(pool sdk.Resources, item sdk.Resource, role string) (taken sdk.Resources, missing int64) {
	missing = item.Thousandths()
	var candidates []sdk.Resource
	for resource := range pool.All() {
		if isAlike(resource, item) && (role == "" || resource.IsAllocatableTo(role)) {
			candidates = append(candidates, resource)
		}
	}
	slices.SortStableFunc(candidates, func(a, b sdk.Resource) int {
		// A longer role is further down the tree, so fewer others can use its reservations.
		return cmp.Or(likelihood(b, missing)-likelihood(a, missing), reservationDepth(b)-reservationDepth(a))
	})
	for _, candidate := range candidates {
		if piece, err := candidate.Shrink(fixed.Float(missing)); err == nil && missing > 0 {
			taken = taken.Add(sdk.Of(piece))
			missing = fixed.Sub(missing, piece.Thousandths())
		}
	}
	return taken, missing
}

// likelihood ranks the resources that may be behind an amount. A whole disk of
// that very size comes first, and a shared volume of another size comes last.
func likelihood(resource sdk.Resource, thousandths int64) int {
	switch {
	case resource.IsDivisible():
		return 1
	case resource.Thousandths() == thousandths:
		return 3
	case resource.IsShared():
		return 0
	}
	return 2
}

func reservationDepth(resource sdk.Resource) int {
	if !resource.IsReserved() {
		return 0
	}
	return len(resource.ReservationRole())
}

// takeMembers finds the ports or members of item in pool, whatever their reservations.
func takeMembers(pool sdk.Resources, item sdk.Resource) sdk.Resources {
	wanted := sdk.Of(item)
	if pool.Contains(wanted) {
		return wanted
	}
	var taken sdk.Resources
	for candidate := range pool.All() {
		if !isAlike(candidate, item) {
			continue
		}
		common := within(wanted, sdk.Of(candidate).ToUnreserved())
		for members := range common.All() {
			message, values := candidate.Proto(), members.Proto()
			message.Ranges, message.Set = values.Ranges, values.Set
			// The message is a valid one with fewer members, so this cannot fail.
			found, _ := sdk.FromProto(message)
			taken = taken.Add(found)
		}
		wanted = wanted.Sub(common)
	}
	return taken
}
