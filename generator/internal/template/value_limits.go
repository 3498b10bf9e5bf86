package sdk

import (
	"iter"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// ResourceLimits is an upper bound for some names, like Mesos's class of that
// name. An absent name is unlimited, and a limit of zero allows none.
//
// The zero value limits nothing. Values are immutable and safe to share between
// goroutines.
//
// Compare with [ResourceLimits.Equal], which go-cmp also uses. Do not use
// [reflect.DeepEqual]: it looks at storage, which can differ between equal values.
type ResourceLimits opaqueLimits

// opaqueLimits is an alias for the same reason as opaqueQuantities.
type opaqueLimits = quantity.Limits

// ParseLimits reads text like "cpus:2; gpus:0". A repeated name is an error.
// The error is a [*ParseError].
func ParseLimits(text string) (ResourceLimits, error) { return limitsOf(parseAmounts(text, true)) }

// MustParseLimits is [ParseLimits] for text known to be good. It panics on an error.
func MustParseLimits(text string) ResourceLimits { return must(ParseLimits(text)) }

// LimitsFromMap returns the given limits, rounded to thousandths. An empty
// name, or an amount that is no valid scalar, is an error. That includes
// infinity: for no limit, leave the name out.
func LimitsFromMap(limits map[string]float64) (ResourceLimits, error) {
	return limitsOf(amountsOf(limits, thousandths))
}

// LimitsFromProto is [LimitsFromMap] for a field such as a quota's limits.
func LimitsFromProto(limits map[string]*pb.Value_Scalar) (ResourceLimits, error) {
	return limitsOf(amountsOf(limits, scalarOf))
}

func limitsOf(distinct []quantity.Item, err error) (ResourceLimits, error) {
	return ResourceLimits(quantity.LimitsOf(distinct...)), err
}

func (l ResourceLimits) bounds() quantity.Limits { return quantity.Limits(l) }

// Allows reports whether q exceeds no limit.
func (l ResourceLimits) Allows(q ResourceQuantities) bool { return l.bounds().Allows(q.vector()) }

// Sub returns the room that l leaves once q is used. A limit stops at zero, and
// what is unlimited stays so.
func (l ResourceLimits) Sub(q ResourceQuantities) ResourceLimits {
	return ResourceLimits(l.bounds().Sub(q.vector()))
}

// Contains reports whether l allows all that o does: every limit of l is in o
// too, and no larger there.
func (l ResourceLimits) Contains(o ResourceLimits) bool { return l.bounds().Contains(o.bounds()) }

// Equal reports whether l and o have the same limits.
func (l ResourceLimits) Equal(o ResourceLimits) bool { return l.bounds().Equal(o.bounds()) }

// IsUnlimited reports whether l limits nothing.
func (l ResourceLimits) IsUnlimited() bool { return l.bounds().IsEmpty() }

// Get returns the limit on name, and whether there is one.
func (l ResourceLimits) Get(name string) (limit float64, limited bool) {
	n, limited := l.bounds().Get(name)
	return fixed.Float(n), limited
}

// Thousandths is [ResourceLimits.Get] with the exact limit: 1500 for 1.5.
func (l ResourceLimits) Thousandths(name string) (limit int64, limited bool) {
	return l.bounds().Get(name)
}

// All yields the limits, sorted by name.
func (l ResourceLimits) All() iter.Seq2[string, float64] { return floats(l.bounds().All()) }

// Proto returns l as a new map for a field such as a quota's limits.
func (l ResourceLimits) Proto() map[string]*pb.Value_Scalar { return amountsProto(l.bounds().All()) }

// String returns text like "cpus:2; gpus:0", sorted by name, or "{}" if l
// limits nothing. [ParseLimits] reads it back.
func (l ResourceLimits) String() string { return string(appendAmounts(nil, l.bounds().All())) }

// MarshalText returns the text of [ResourceLimits.String].
func (l ResourceLimits) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText sets l as [ParseLimits] would. On an error l is unchanged.
func (l *ResourceLimits) UnmarshalText(text []byte) error {
	return assign(l)(ParseLimits(string(text)))
}

// MarshalJSON returns an object like {"cpus":2,"gpus":0}.
func (l ResourceLimits) MarshalJSON() ([]byte, error) { return amountsJSON(l.bounds().All()) }

// UnmarshalJSON reads an object of numbers, or a string that holds the text
// form. On an error, or for null, l is unchanged.
func (l *ResourceLimits) UnmarshalJSON(data []byte) error {
	items, given, err := amountsFromJSON(data, true)
	if given {
		*l = ResourceLimits(quantity.LimitsOf(items...))
	}
	return err
}
