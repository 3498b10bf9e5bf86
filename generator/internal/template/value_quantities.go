package sdk

import (
	"fmt"
	"iter"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// ResourceQuantities is an amount for each name, with no metadata, like Mesos's
// class of that name. An absent name is zero.
//
// The zero value is empty. Values are immutable and safe to share between
// goroutines. Arithmetic on cpus, mem, disk, gpus and ports does not allocate.
//
// Compare with [ResourceQuantities.Equal], which go-cmp also uses. Do not use
// [reflect.DeepEqual]: it looks at storage, which can differ between equal values.
type ResourceQuantities opaqueQuantities

// opaqueQuantities keeps the name of an internal type out of the documentation.
// Wrapping the vector in a struct would do that too, but would end the free
// conversions: to the vector, which the allocator, sorter and planner use, and
// between the two SDKs' quantities, which programs may use.
type opaqueQuantities = quantity.Vector

// Quantities returns r's total for each name. Ranges and sets count their
// members. A shared volume counts once, however many copies r holds.
func (r Resources) Quantities() ResourceQuantities {
	var b quantity.Builder
	for _, e := range r.entries() {
		b.Add(e.kind.name, e.total())
	}
	return ResourceQuantities(b.Vector())
}

// ScalarQuantities is [Resources.Quantities] without ranges and sets.
func (r Resources) ScalarQuantities() ResourceQuantities {
	var b quantity.Builder
	for _, e := range r.entries() {
		if e.kind.valueType == pb.Value_SCALAR {
			b.Add(e.kind.name, e.total())
		}
	}
	return ResourceQuantities(b.Vector())
}

// Thousandths returns the exact total of one name, as [Resources.Quantities]
// counts it: 1500 for 1.5.
func (r Resources) Thousandths(name string) int64 {
	var total int64
	for _, e := range r.Named(name).entries() {
		total = fixed.Add(total, e.total())
	}
	return total
}

// total is e's quantity, in thousandths.
func (e entry) total() int64 {
	if !e.kind.indivisible {
		return e.quantity()
	}
	size := e.kind.size.quantity()
	switch {
	case e.kind.isShared():
		return size
	case size > fixed.Max/e.n:
		return fixed.Max
	}
	return size * e.n
}

// ParseQuantities reads text like "cpus:2; mem:1024". Repeated names add up.
// The error is a [*ParseError].
func ParseQuantities(text string) (ResourceQuantities, error) {
	items, err := parseAmounts(text, false)
	return ResourceQuantities(quantity.Of(items...)), err
}

// MustParseQuantities is [ParseQuantities] for text known to be good. It panics on an error.
func MustParseQuantities(text string) ResourceQuantities { return must(ParseQuantities(text)) }

// QuantitiesFromMap returns the given amounts, rounded to thousandths. An empty
// name, or an amount that is no valid scalar, is an error.
func QuantitiesFromMap(amounts map[string]float64) (ResourceQuantities, error) {
	items, err := amountsOf(amounts, thousandths)
	return ResourceQuantities(quantity.Of(items...)), err
}

// QuantitiesFromThousandths returns the given exact amounts: 1500 stands for 1.5.
// An empty name, or a negative amount, is an error.
func QuantitiesFromThousandths(amounts map[string]int64) (ResourceQuantities, error) {
	items, err := amountsOf(amounts, func(amount int64) (int64, error) {
		if amount < 0 {
			return 0, fmt.Errorf("%d thousandths is negative", amount)
		}
		return amount, nil
	})
	return ResourceQuantities(quantity.Of(items...)), err
}

// QuantitiesFromProto is [QuantitiesFromMap] for a field such as a quota's guarantees.
func QuantitiesFromProto(amounts map[string]*pb.Value_Scalar) (ResourceQuantities, error) {
	items, err := amountsOf(amounts, scalarOf)
	return ResourceQuantities(quantity.Of(items...)), err
}

func (q *ResourceQuantities) vector() *quantity.Vector { return (*quantity.Vector)(q) }

// Add returns q plus o. A sum stops at 9223372036854775.807.
func (q ResourceQuantities) Add(o ResourceQuantities) ResourceQuantities {
	q.vector().Add(o.vector())
	return q
}

// Sub returns q minus o, stopping at zero. What q lacks of o is o.Sub(q).
func (q ResourceQuantities) Sub(o ResourceQuantities) ResourceQuantities {
	q.vector().Sub(o.vector())
	return q
}

// Contains reports whether q has at least o's amount of every name.
func (q ResourceQuantities) Contains(o ResourceQuantities) bool {
	return q.vector().Contains(o.vector())
}

// Equal reports whether q and o have the same amounts.
func (q ResourceQuantities) Equal(o ResourceQuantities) bool { return q.vector().Equal(o.vector()) }

// IsEmpty reports whether every amount is zero.
func (q ResourceQuantities) IsEmpty() bool { return q.vector().IsEmpty() }

// Get returns the amount of name. It is the float64 nearest to the exact
// amount, so it equals a literal such as 0.3.
func (q ResourceQuantities) Get(name string) float64 { return fixed.Float(q.Thousandths(name)) }

// Thousandths returns the exact amount of name: 1500 for 1.5.
func (q ResourceQuantities) Thousandths(name string) int64 { return q.vector().Get(name) }

// All yields the amounts that are not zero, sorted by name.
func (q ResourceQuantities) All() iter.Seq2[string, float64] { return floats(q.vector().All()) }

// Proto returns q as a new map for a field such as a quota's guarantees.
func (q ResourceQuantities) Proto() map[string]*pb.Value_Scalar {
	return amountsProto(q.vector().All())
}

// String returns text like "cpus:2; mem:1024", sorted by name, or "{}" if q is
// empty. [ParseQuantities] reads it back.
func (q ResourceQuantities) String() string { return string(appendAmounts(nil, q.vector().All())) }

// MarshalText returns the text of [ResourceQuantities.String].
func (q ResourceQuantities) MarshalText() ([]byte, error) { return []byte(q.String()), nil }

// UnmarshalText sets q as [ParseQuantities] would. On an error q is unchanged.
func (q *ResourceQuantities) UnmarshalText(text []byte) error {
	return assign(q)(ParseQuantities(string(text)))
}

// MarshalJSON returns an object like {"cpus":2,"mem":1024}.
func (q ResourceQuantities) MarshalJSON() ([]byte, error) { return amountsJSON(q.vector().All()) }

// UnmarshalJSON reads an object of numbers, or a string that holds the text
// form. On an error, or for null, q is unchanged.
func (q *ResourceQuantities) UnmarshalJSON(data []byte) error {
	items, given, err := amountsFromJSON(data, false)
	if given {
		*q = ResourceQuantities(quantity.Of(items...))
	}
	return err
}
