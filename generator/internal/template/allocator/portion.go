package allocator

import (
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

var nothing sdk.Resources

// A portion is some resources of one agent, and the sums that decisions go by. In
// each sum a shared volume counts once.
type portion struct {
	resources sdk.Resources
	hasShared bool
	// hasMembers says that there are ranges or sets. Few decisions turn on their
	// sizes, so members is worked out only on demand, and counted says that it has been.
	hasMembers, counted bool
	// scalars is what shares count.
	scalars quantity.Vector
	// Usage is the plain and the reserved scalars, which quota counts.
	quota.Usage
	members quantity.Vector
}

// measure makes p the portion of the given resources.
func (p *portion) measure(resources sdk.Resources) {
	var plain, reserved, revocable quantity.Builder
	p.resources = resources
	p.hasShared, p.hasMembers, p.counted = false, false, false
	for resource, copies := range resources.Counts() {
		if resource.IsShared() {
			p.hasShared = true
			copies = 1
		}
		if resource.Type() != pb.Value_SCALAR {
			p.hasMembers = true
			continue
		}
		amount := resource.Thousandths()
		if copies > 1 {
			amount = min(amount, fixed.Max/int64(copies)) * int64(copies)
		}
		switch {
		case resource.IsReserved():
			reserved.Add(resource.Name(), amount)
		case resource.IsRevocable():
			revocable.Add(resource.Name(), amount)
		default:
			plain.Add(resource.Name(), amount)
		}
	}
	p.Plain = plain.Vector()
	p.Reserved = reserved.Vector()
	p.scalars = revocable.Vector()
	p.scalars.Add(&p.Plain)
	p.scalars.Add(&p.Reserved)
}

// countMembers returns the sizes of the ranges and sets. The first call writes to p.
func (p *portion) countMembers() *quantity.Vector {
	if !p.counted {
		p.members = quantity.Vector(p.resources.Quantities())
		p.members.Sub(&p.scalars)
		p.counted = true
	}
	return &p.members
}

// scalarsWithPlain returns the scalars that are left if the plain ones are cut down to plain.
func (p *portion) scalarsWithPlain(plain *quantity.Vector) quantity.Vector {
	left := p.scalars
	left.Sub(&p.Plain)
	left.Add(plain)
	return left
}

// leftOf returns what stays free when the portion is granted. Shared volumes do.
func (p *portion) leftOf(free sdk.Resources) sdk.Resources {
	if p.hasShared {
		return free.Sub(p.resources.NonShared())
	}
	return without(free, p.resources)
}

// isPlain reports whether a resource is of the only sort that quota cuts.
func isPlain(resource sdk.Resource) bool {
	return resource.Type() == pb.Value_SCALAR && !resource.IsReserved() && !resource.IsRevocable()
}

func scalars(resources sdk.Resources) quantity.Vector {
	return quantity.Vector(resources.ScalarQuantities())
}

// without is Sub, but allocates nothing in the usual case that nothing is left.
func without(all, part sdk.Resources) sdk.Resources {
	if all.Identical(part) {
		return nothing
	}
	return all.Sub(part)
}

// A scope says which of an agent's resources someone may be offered.
type scope struct {
	// role leaves out what is reserved for other roles.
	role string
	// hidden leaves out what a framework lacks the capabilities for.
	hidden features
}

// everything is the scope that leaves nothing out.
var everything scope

// freeWithin returns the part of what is free that is within a scope.
func (a *agent) freeWithin(within scope) sdk.Resources {
	free := a.free
	if within.role != everything.role {
		free = free.AllocatableTo(within.role)
	}
	hidden := within.hidden & a.features
	if hidden&revocableFeature != 0 {
		free = free.NonRevocable()
	}
	if hidden&sharedFeature != 0 {
		free = free.NonShared()
	}
	if hidden&refinedFeature != 0 {
		free = free.Sub(a.refined)
	}
	return free
}
