package cluster

import (
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// A listing is some resources as a dump gives them. A full listing is an array
// of Resource messages. A flat one is a map such as {"cpus": 4}, which drops
// reservations, volumes and kinds of disk. A nil listing is one that the dump
// does not give. Listings are shared, and never written.
type listing struct {
	quantities sdk.ResourceQuantities
	isFull     bool
	full       sdk.Resources
	items      []flat.Item
	// lacksAmounts says that some amount of a flat map is null.
	lacksAmounts bool
}

// emptyListing stands for a list that a reply leaves out because it is empty.
var emptyListing = &listing{isFull: true}

// sums returns a copy of l's quantities, or nil if l is nil.
func (l *listing) sums() *sdk.ResourceQuantities {
	if l == nil {
		return nil
	}
	return pointer(l.quantities)
}

// isExact reports whether l leaves no doubt about which resources it means.
func (l *listing) isExact() bool { return l != nil && (l.isFull || l.quantities.IsEmpty()) }

// listing reads a flat map or an array of resources.
func (r *reader) listing(v jsondoc.Value) *listing {
	switch {
	case !v.Exists():
		return nil
	case v.IsArray():
		return readOnce(&r.listings, v, r.fullListing)
	}
	return readOnce(&r.listings, v, flatListing)
}

func (r *reader) fullListing(array jsondoc.Value) *listing {
	var list []sdk.Resource
	for item := range array.Items() {
		list = append(list, readOnce(&r.resources, item, resourceOf))
	}
	return listingOf(sdk.Of(list...))
}

func listingOf(resources sdk.Resources) *listing {
	return &listing{quantities: Count(resources), isFull: true, full: resources}
}

func resourceOf(v jsondoc.Value) sdk.Resource {
	if !v.IsObject() {
		v.Expected("a resource")
		return sdk.Resource{}
	}
	var message pb.Resource
	flat.Resource(v, &message)
	resource, err := sdk.ResourceFromProto(&message)
	if err != nil {
		v.Fail(err)
	}
	return resource
}

func flatListing(v jsondoc.Value) *listing {
	items, isWhole := flat.Items(v)
	return &listing{quantities: sumOfItems(items), items: items, lacksAmounts: !isWhole}
}

func sumOfItems(items []flat.Item) sdk.ResourceQuantities {
	var sum quantity.Builder
	for _, item := range items {
		sum.Add(item.Name, item.Amount)
	}
	return sdk.ResourceQuantities(sum.Vector())
}

// itemResource builds an item, which is statically reserved unless role is empty.
func itemResource(item flat.Item, role string) (sdk.Resource, error) {
	var message pb.Resource
	item.Fill(&message)
	if role != "" {
		message.Reservations = append(message.Reservations, sdk.StaticReservation(role))
	}
	return sdk.ResourceFromProto(&message)
}

// Count sums up the resources of one agent as a master's endpoints do. Revocable
// resources go by names such as cpus_revocable. A port or a shared volume counts
// once, even if several reservations or roles have it.
func Count(resources sdk.Resources) sdk.ResourceQuantities {
	if countsPlainly(resources) {
		return resources.Quantities()
	}
	resources = resources.Unallocate()
	var sum quantity.Builder
	add := func(part sdk.Resources, suffix string) {
		amounts := part.ScalarQuantities().Add(membersOf(part).ToUnreserved().Quantities())
		for name, amount := range quantity.Vector(amounts).All() {
			sum.Add(name+suffix, amount)
		}
	}
	add(resources.NonRevocable(), "")
	add(resources.Revocable(), flat.RevocableSuffix)
	return sdk.ResourceQuantities(sum.Vector())
}

// countsPlainly reports whether nothing is revocable and nothing can be counted twice.
func countsPlainly(resources sdk.Resources) bool {
	withMembers := 0
	for resource := range resources.All() {
		if resource.IsRevocable() || resource.IsShared() {
			return false
		}
		if resource.Type() != pb.Value_SCALAR {
			withMembers++
		}
	}
	return withMembers <= 1
}

func pointer[T any](value T) *T { return &value }
