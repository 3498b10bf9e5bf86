package allocator

import (
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
	"github.com/allot/allot/internal/value/quantity"
	roles "github.com/allot/allot/internal/value/role"
)

// A Room is how much more quota lets a role have, if no other role is offered
// anything first. It bounds what [QuotaCharge] counts, and a name that it lacks
// is not bounded. It says nothing of whether so much is free.
type Room struct {
	// Next is the most that one cycle would offer, and Total the most that any number
	// of cycles would. So tasks are within quota if each is within Next, and their sum
	// within Total.
	//
	// The two differ only for a nested role without [Options].NestedQuota. What such a
	// role takes counts toward the guarantee of its top-level role from the next
	// cycle on, and is then no longer held back.
	Next, Total sdk.ResourceLimits
	// Bounds has each rule that applies: the limits from the role up, and then headroom.
	Bounds []Bound
}

// A Bound is the room that one rule of quota leaves a role.
type Bound struct {
	// Rule is [Limit] or [Headroom].
	Rule Rule
	// Roles has the role whose limit it is, or the top-level roles whose guarantees are not met.
	Roles []string
	// Next and Total are as in a [Room].
	Next, Total sdk.ResourceLimits
	// Kept is what the rule keeps from the role for guarantees that are not met.
	Kept sdk.ResourceQuantities
}

// Room reports how much more quota lets any valid role have. It changes nothing.
func (a *Allocator) Room(role string) (Room, error) {
	if err := roles.Validate(role); err != nil {
		return Room{}, err
	}
	var room Room
	cycle := a.beginQuota()
	for _, limit := range cycle.LimitBounds(role) {
		room.add(Limit, limit)
	}
	if headroom, binds := cycle.HeadroomBound(role); binds {
		room.add(Headroom, headroom)
	}
	return room, nil
}

func (r *Room) add(rule Rule, from quota.Bound) {
	bound := Bound{
		Rule:  rule,
		Roles: from.Roles,
		Next:  sdk.ResourceLimits(from.Next),
		Total: sdk.ResourceLimits(from.Total),
		Kept:  sdk.ResourceQuantities(from.Kept),
	}
	r.Bounds = append(r.Bounds, bound)
	r.Next = tighter(r.Next, bound.Next)
	r.Total = tighter(r.Total, bound.Total)
}

// tighter returns the limits that allow only what both allow.
func tighter(a, b sdk.ResourceLimits) sdk.ResourceLimits {
	least := maps.Collect(quantity.Limits(a).All())
	for name, limit := range quantity.Limits(b).All() {
		if other, limited := least[name]; !limited || limit < other {
			least[name] = limit
		}
	}
	var items []quantity.Item
	for _, name := range slices.Sorted(maps.Keys(least)) {
		items = append(items, quantity.Item{Name: name, Amount: least[name]})
	}
	return sdk.ResourceLimits(quantity.LimitsOf(items...))
}

// QuotaCharge returns how much of a role's [Room] it takes to hold some resources.
// That is the scalars that are neither reserved nor revocable, since a reservation
// counts against quota from the moment that it is made.
func QuotaCharge(resources sdk.Resources) sdk.ResourceQuantities {
	var charged portion
	charged.measure(resources)
	return sdk.ResourceQuantities(charged.Plain)
}
