package sdk

import (
	"slices"
	"strings"
)

// A group is the entries of an offer that have one name. It is worked out once
// for an offer and all that remains of it, since an entry keeps its place there.
type group struct {
	name string
	// The entries are those of the offer from begin until just before end.
	begin, end int
	// ranked has all the entries, in the default order of preference.
	ranked []candidate
	// mixedTypes is true if the entries differ in their type of value.
	mixedTypes bool
}

// A candidate is an entry that a need might take from.
type candidate struct {
	// index is the entry's place within its group.
	index int32
	// depth counts the parts of its reservation's role. It is 0 if it is unreserved.
	depth int16
	// allocatable is true if the offer's role may use it.
	allocatable bool
	// ordinary is true if it is allocatable, and is neither revocable, a volume
	// nor a disk with a source. A need for a bare amount takes only such entries.
	ordinary bool
}

// newOffer returns an offer of r with a copy of t, whose groups it works out.
func newOffer(r Resources, t terms) Offer {
	const usualNames = 6
	entries := r.list()
	candidates := make([]candidate, len(entries))
	t.taken = nil
	t.groups = make([]group, 0, min(len(entries), usualNames))
	for begin := 0; begin < len(entries); {
		first := entries[begin].kind
		mixedTypes := false
		end := begin
		for end < len(entries) && entries[end].kind.name == first.name {
			candidates[end] = t.candidate(end-begin, entries[end].kind)
			mixedTypes = mixedTypes || entries[end].kind.valueType != first.valueType
			end++
		}
		ranked := candidates[begin:end]
		slices.SortFunc(ranked, deepestReservationFirst)
		t.groups = append(t.groups, group{name: first.name, begin: begin, end: end, ranked: ranked, mixedTypes: mixedTypes})
		begin = end
	}
	return Offer{entries, &t}
}

func deepestReservationFirst(a, b candidate) int {
	if a.depth != b.depth {
		return int(b.depth - a.depth)
	}
	return int(a.index - b.index)
}

func (t *terms) candidate(index int, k *kind) candidate {
	c := candidate{index: int32(index), allocatable: t.mayUse(k)}
	c.ordinary = c.allocatable && !k.isRevocable() && !k.isVolume() && k.msg.Disk.GetSource() == nil
	if k.isReserved() {
		c.depth = int16(1 + strings.Count(k.role, "/"))
	}
	return c
}

// mayUse reports whether the offer's role may use resources of a kind. An offer
// without a role may use all that it holds.
func (t *terms) mayUse(k *kind) bool {
	if t.role == "" {
		return true
	}
	holder := k.allocation.GetRole()
	return (holder == "" || holder == t.role) && k.allocatableTo(t.role)
}

var noGroup group

// group returns the entries with a name. There may be none.
func (t *terms) group(name string) *group {
	groups := t.groups
	for len(groups) > scanLimit {
		half := len(groups) / 2
		if name < groups[half].name {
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

// names returns the names of the offer's resources, used up or not.
func (t *terms) names() []string {
	names := make([]string, len(t.groups))
	for i := range t.groups {
		names[i] = t.groups[i].name
	}
	return names
}
