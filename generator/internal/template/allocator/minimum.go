package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
)

// A minimum is alternatives, of which an offer must reach one. An empty one
// accepts anything but an empty offer.
type minimum []quantity.Vector

func minimumOf(alternatives []sdk.ResourceQuantities) minimum {
	m := make(minimum, len(alternatives))
	for i, q := range alternatives {
		m[i] = quantity.Vector(q)
	}
	return m
}

func (m minimum) accepts(offer *quantity.Vector) bool {
	return !offer.IsEmpty() && (len(m) == 0 || m.hasWithin(offer))
}

// acceptsCut reports whether m accepts v with only so much of what is plain.
func (m minimum) acceptsCut(v *view, plain *quantity.Vector) bool {
	offer := v.rest()
	offer.Add(plain)
	return m.accepts(&offer)
}

func (m minimum) hasWithin(amounts *quantity.Vector) bool {
	for i := range m {
		if amounts.Contains(&m[i]) {
			return true
		}
	}
	return false
}

// include adds o's alternatives to a minimum that is being gathered from nil,
// and keeps only those that no other one makes needless.
func (m *minimum) include(o minimum) {
	if len(o) == 0 {
		o = minimum{{}}
	}
	for i := range o {
		if lower := &o[i]; !m.hasWithin(lower) {
			*m = append(slices.DeleteFunc(*m, func(q quantity.Vector) bool { return q.Contains(lower) }), *lower)
		}
	}
}
