package sdk

import (
	"slices"
	"strings"
)

// A group is the entries of an offer that have one name. It is worked out once
// for an offer and all that remains of it, since an entry keeps its place there.
type group struct {
	name       string
	begin, end int
	ranked     []candidate // all the entries, in the default order
	mixed      bool        // they differ in their type of value
}

// A candidate is an entry that a need might take from.
type candidate struct {
	index   int32 // within its group
	depth   int16 // of its reservation's role; 0 if it is unreserved
	reached bool  // the offer's role may use it
	plain   bool  // it is reached, and is not revocable, a volume or a disk with a source
}

// newOffer lays r out under a copy of t.
func newOffer(r Resources, t terms) Offer {
	ranked := make([]candidate, len(r.base))
	t.groups = make([]group, 0, min(len(r.base), 6))
	for begin := 0; begin < len(r.base); {
		first := r.base[begin].kind
		g := group{name: first.name, begin: begin}
		for g.end = begin; g.end < len(r.base) && r.base[g.end].kind.name == g.name; g.end++ {
			k := r.base[g.end].kind
			ranked[g.end] = t.candidate(g.end-begin, k)
			g.mixed = g.mixed || k.valueType != first.valueType
		}
		g.ranked = ranked[begin:g.end]
		slices.SortFunc(g.ranked, func(a, b candidate) int {
			if a.depth != b.depth {
				return int(b.depth - a.depth)
			}
			return int(a.index - b.index)
		})
		t.groups, begin = append(t.groups, g), g.end
	}
	return Offer{r.list(), &t}
}

func (t *terms) candidate(index int, k *kind) candidate {
	held := k.allocation.GetRole()
	c := candidate{index: int32(index), reached: t.role == "" || (held == "" || held == t.role) && k.allocatableTo(t.role)}
	c.plain = c.reached && !k.isRevocable() && !k.isVolume() && k.msg.Disk.GetSource() == nil
	if k.isReserved() {
		c.depth = int16(1 + strings.Count(k.role, "/"))
	}
	return c
}

var noGroup group

// group returns the entries with a name. There may be none.
func (t *terms) group(name string) *group {
	groups := t.groups
	for len(groups) > scanLimit {
		if half := len(groups) / 2; name < groups[half].name {
			groups = groups[:half]
		} else {
			groups = groups[half:]
		}
	}
	for i := range groups {
		if groups[i].name == name {
			return &groups[i]
		}
	}
	return &noGroup
}
