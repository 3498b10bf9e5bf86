package cluster

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/value/spans"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// revocableSuffix is how a flat map keeps revocable resources apart.
const revocableSuffix = "_revocable"

// A listing is some resources as a dump gives them. A full listing is an array
// of Resource messages. A flat one is a map such as {"cpus": 4}, which drops
// reservations, volumes and kinds of disk. A nil listing is one that the dump
// does not give. Listings are shared, and never written.
type listing struct {
	quantities sdk.ResourceQuantities
	isFull     bool
	full       sdk.Resources
	flat       []flatItem
}

// A flatItem is one key of a flat map.
type flatItem struct {
	name string
	// amount is in thousandths. For ranges or a set it counts the members.
	amount int64
	// members is ranges or a set as they were written, and is empty for a scalar.
	members string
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
	resources := sdk.Of(list...)
	return &listing{quantities: Count(resources), isFull: true, full: resources}
}

func resourceOf(v jsondoc.Value) sdk.Resource {
	if !v.IsObject() {
		v.Expected("a resource")
		return sdk.Resource{}
	}
	var message pb.Resource
	decode(v, &message)
	resource, err := sdk.ResourceFromProto(&message)
	if err != nil {
		v.Fail(err)
	}
	return resource
}

func flatListing(v jsondoc.Value) *listing {
	items := flatItems(v)
	return &listing{quantities: sumOfItems(items), flat: items}
}

func sumOfItems(items []flatItem) sdk.ResourceQuantities {
	var sum quantity.Builder
	for _, item := range items {
		sum.Add(item.name, item.amount)
	}
	return sdk.ResourceQuantities(sum.Vector())
}

// flatItems reads a flat map. It keeps the amounts that are zero.
func flatItems(v jsondoc.Value) []flatItem {
	if v.Exists() && !v.IsObject() {
		v.Expected(`amounts such as {"cpus": 4} or an array of resources`)
	}
	members := v.MaybeObject().Members
	items := make([]flatItem, 0, len(members))
	for _, member := range members {
		switch {
		case member.Key == "":
			v.Failf("a resource has no name")
		case !utf8.ValidString(member.Key):
			member.Value.Failf("the name of a resource is not UTF-8; save the file as UTF-8")
		case member.Value.Exists():
			items = append(items, flatItemOf(member.Key, member.Value))
		}
	}
	return items
}

// flatItemOf reads a number, "[1-5, 9-9]", "{a, b}" or a Value.Scalar message.
// DC/OS writes "" for no ports.
func flatItemOf(name string, v jsondoc.Value) flatItem {
	item := flatItem{name: name}
	written := strings.TrimSpace(v.MaybeObject().Get("value").Or(v).Text())
	if written == "" {
		return item
	}
	if written[0] == '[' || written[0] == '{' {
		ranges, set, err := parseMembers(written)
		if err != nil {
			v.Failf("%.80q: %w", written, err)
		}
		item.amount = fixed.FromCount(ranges.Count() + uint64(len(set)))
		item.members = written
		return item
	}
	amount, err := fixed.Parse(written)
	if err != nil && !isResidue(written) {
		v.Failf("%s %w", v.Describe(), err)
	}
	if err == nil {
		item.amount = amount
	}
	return item
}

// isResidue reports whether a number is the likes of -2.7e-17, which Mesos left
// on an idle agent when it still summed doubles.
func isResidue(written string) bool {
	number, err := strconv.ParseFloat(written, 64)
	return err == nil && math.Abs(number) < 0.0005
}

func parseMembers(written string) (ranges spans.Set, set []string, err error) {
	scanner := text.NewScanner(written)
	if scanner.Peek() == '[' {
		ranges = scanner.Spans()
	} else {
		set = scanner.Set()
	}
	if scanner.Rest() != "" {
		scanner.Unexpected("the end")
	}
	_, err = scanner.Failure()
	return ranges, set, err
}

// resource builds the item, which is statically reserved unless role is empty.
func (item flatItem) resource(role string) (sdk.Resource, error) {
	name, revocable := strings.CutSuffix(item.name, revocableSuffix)
	builder := sdk.Scalar(name, fixed.Float(item.amount))
	if item.members != "" {
		// The text was checked when it was read.
		ranges, set, _ := parseMembers(item.members)
		builder = sdk.Set(name, set...)
		if len(ranges) > 0 {
			list := make([]sdk.Span, len(ranges))
			for i, span := range ranges {
				list[i] = sdk.Span(span)
			}
			builder = sdk.Ranges(name, list...)
		}
	}
	if revocable {
		builder = builder.Revocable()
	}
	if role != "" {
		builder = builder.ReserveStatic(role)
	}
	return builder.Build()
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
		members := part.Filter(func(r sdk.Resource) bool { return r.Type() != pb.Value_SCALAR })
		amounts := part.ScalarQuantities().Add(members.ToUnreserved().Quantities())
		for name, amount := range quantity.Vector(amounts).All() {
			sum.Add(name+suffix, amount)
		}
	}
	add(resources.NonRevocable(), "")
	add(resources.Revocable(), revocableSuffix)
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
