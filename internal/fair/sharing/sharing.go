// Package sharing says who pays for shared volumes. Whoever holds copies of one
// pays for it once, from the first copy until the last is released. The sorter and
// the allocator both charge by this rule, and differ only in who counts as a payer.
package sharing

// A Collection is an SDK's Resources, whose members are of the type One.
type Collection[Self, One any] interface {
	Add(Self) Self
	Sub(Self) Self
	IsEmpty() bool
	Shared() Self
	Count(One) int
	Filter(keep func(One) bool) Self
}

// Copies has the copies of shared volumes that each payer holds. A Payer must
// tell agents apart, since equal volumes on two agents are two volumes. The zero
// Copies is empty.
type Copies[Payer comparable, Resources Collection[Resources, One], One any] struct {
	held map[Payer]Resources
}

// Hold records that a payer has come by some resources. It returns those that the
// payer must be charged for, which is all but the volumes that it pays for already.
func (c *Copies[Payer, Resources, One]) Hold(payer Payer, resources Resources) Resources {
	volumes := resources.Shared()
	if volumes.IsEmpty() {
		return resources
	}
	if c.held == nil {
		c.held = map[Payer]Resources{}
	}
	before := c.held[payer]
	c.held[payer] = before.Add(volumes)
	return ApartFrom(resources, before)
}

// Release undoes [Copies.Hold]. It returns the resources that the payer must be
// refunded, which is all but the volumes of which it still holds a copy.
func (c *Copies[Payer, Resources, One]) Release(payer Payer, resources Resources) Resources {
	volumes := resources.Shared()
	if volumes.IsEmpty() {
		return resources
	}
	after := c.held[payer].Sub(volumes)
	if after.IsEmpty() {
		delete(c.held, payer)
	} else {
		c.held[payer] = after
	}
	return ApartFrom(resources, after)
}

// ApartFrom returns resources without any copy of the given volumes.
func ApartFrom[Resources Collection[Resources, One], One any](resources, volumes Resources) Resources {
	return resources.Filter(func(one One) bool { return volumes.Count(one) == 0 })
}
