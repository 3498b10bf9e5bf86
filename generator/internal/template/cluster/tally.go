package cluster

import (
	"iter"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
)

// A tally is a running sum. Unlike repeated Add, it stays cheap when each agent
// brings a resource name of its own. The zero tally is empty.
type tally struct{ builder quantity.Builder }

func (t *tally) add(amounts sdk.ResourceQuantities) {
	for name, amount := range quantity.Vector(amounts).All() {
		t.builder.Add(name, amount)
	}
}

// total returns the sum so far.
func (t *tally) total() sdk.ResourceQuantities {
	// The builder empties itself when it is read.
	sum := sdk.ResourceQuantities(t.builder.Vector())
	t.add(sum)
	return sum
}

// A sum adds up resources. Past the first few it adds them all at the end, so that it
// stays cheap when each task brings a port of its own. The zero sum is empty.
type sum struct {
	first sdk.Resources
	added int
	rest  []sdk.Resource
}

func (s *sum) add(resources sdk.Resources) {
	const few = 16
	s.added++
	if s.added <= few {
		s.first = s.first.Add(resources)
		return
	}
	s.rest = slices.AppendSeq(s.rest, resources.All())
}

func (s *sum) total() sdk.Resources {
	if len(s.rest) == 0 {
		return s.first
	}
	return s.first.Add(sdk.Of(s.rest...))
}

// A ledger is a tally for each role, framework or agent. A nil ledger stands for
// figures that the dumps do not give, and adding to it does nothing.
type ledger map[string]*tally

func (l ledger) add(key string, amounts sdk.ResourceQuantities) {
	if l == nil || amounts.IsEmpty() {
		return
	}
	if l[key] == nil {
		l[key] = &tally{}
	}
	l[key].add(amounts)
}

// get returns the sum for key, or nil if l is nil.
func (l ledger) get(key string) *sdk.ResourceQuantities {
	switch {
	case l == nil:
		return nil
	case l[key] == nil:
		return &sdk.ResourceQuantities{}
	}
	return pointer(l[key].total())
}

// ifRolesKnown returns l, or nil if it has an amount whose role is not known.
func (l ledger) ifRolesKnown() ledger {
	if l[""] != nil {
		return nil
	}
	return l
}

// bySubtree returns a ledger in which each role also has what those below it have.
func (l ledger) bySubtree() ledger {
	if l == nil {
		return nil
	}
	sums := ledger{}
	for role, own := range l {
		amounts := own.total()
		for ancestor := range lineage(role) {
			sums.add(ancestor, amounts)
		}
	}
	return sums
}

// lineage yields a role and then its ancestors, ending with the top-level one.
func lineage(role string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(role); end > 0; end = strings.LastIndexByte(role[:end], '/') {
			if !yield(role[:end]) {
				return
			}
		}
	}
}
