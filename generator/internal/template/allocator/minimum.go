package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
)

// A minimum is alternatives, of which an offer must reach one. An empty one
// accepts anything but an empty offer.
type minimum []quantity.Vector

func minimumOf(alternatives []sdk.ResourceQuantities) minimum {
	m := make(minimum, len(alternatives))
	for i, alternative := range alternatives {
		m[i] = quantity.Vector(alternative)
	}
	return m
}

func (m minimum) accepts(offer *portion) bool { return m.acceptsWithScalars(offer, &offer.scalars) }

// acceptsWithPlain reports whether m accepts a portion whose plain resources are cut down to plain.
func (m minimum) acceptsWithPlain(whole *portion, plain *quantity.Vector) bool {
	scalars := whole.scalarsWithPlain(plain)
	return m.acceptsWithScalars(whole, &scalars)
}

// acceptsWithScalars reports whether m accepts a portion's ranges and sets together with the given scalars.
func (m minimum) acceptsWithScalars(whole *portion, scalars *quantity.Vector) bool {
	switch {
	case scalars.IsEmpty() && !whole.hasMembers:
		return false
	case len(m) == 0 || m.isReachedBy(scalars):
		return true
	case !whole.hasMembers:
		return false
	}
	all := *scalars
	all.Add(whole.countMembers())
	return m.isReachedBy(&all)
}

func (m minimum) isReachedBy(amounts *quantity.Vector) bool {
	for i := range m {
		if amounts.Contains(&m[i]) {
			return true
		}
	}
	return false
}

// include adds another's alternatives to a minimum that is being gathered from
// nil, and keeps only those that no other one makes needless.
func (m *minimum) include(other minimum) {
	if len(other) == 0 {
		other = minimum{{}}
	}
	for i := range other {
		added := &other[i]
		if m.isReachedBy(added) {
			continue
		}
		*m = slices.DeleteFunc(*m, func(higher quantity.Vector) bool { return higher.Contains(added) })
		*m = append(*m, *added)
	}
}
