package sdk

import (
	"slices"

	"github.com/allot/allot/internal/value/fixed"
)

// An Accumulator is a running total of [Resources], for loops. Its methods
// change it in place, and cost in proportion to their operand however large the
// total is. Adding and subtracting scalars allocates only when it has to grow.
//
// The zero Accumulator is empty. It is not safe for concurrent use, and must
// not be copied once used.
type Accumulator struct {
	// entries is in any order, with no kind twice and no empty value.
	entries []entry
	// index finds an entry by its kind's key. It is nil until there are more
	// entries than scanLimit.
	index map[string]int
	// owned has the members that no Resources shares, and that may so be written.
	owned map[*members]bool
}

// scanLimit is how many entries are quicker to scan than to index.
const scanLimit = 16

// find returns where k is, or -1. It tries the position hint first, since an
// operand often has the same kinds as the total, in the same order.
func (a *Accumulator) find(k *kind, hint int) int {
	if hint < len(a.entries) && a.entries[hint].kind == k {
		return hint
	}
	return a.search(k)
}

func (a *Accumulator) search(k *kind) int {
	if a.index == nil {
		return slices.IndexFunc(a.entries, func(e entry) bool { return e.kind.same(k) })
	}
	if i, ok := a.index[k.key]; ok {
		return i
	}
	return -1
}

// Add adds r, as [Resources.Add] does.
func (a *Accumulator) Add(r Resources) {
	for hint, e := range r.entries() {
		i := a.find(e.kind, hint)
		switch {
		case i < 0:
			a.insert(e)
		case e.members == nil:
			a.entries[i].n = min(fixed.Add(a.entries[i].n, e.n), e.kind.most)
		default:
			a.addMembers(&a.entries[i], e.members)
		}
	}
}

// Sub subtracts r, as [Resources.Sub] does.
func (a *Accumulator) Sub(r Resources) {
	for hint, e := range r.entries() {
		i := a.find(e.kind, hint)
		if i < 0 {
			continue
		}
		held := &a.entries[i]
		if held.n > e.n {
			held.n -= e.n
			continue
		}
		if held.members == nil {
			held.n = 0
		} else {
			a.subMembers(held, e.members)
		}
		if held.isEmpty() {
			a.remove(i)
		}
	}
}

// changesInPlace reports whether held has so many more members than its operand that
// it is quicker to change them one by one than to merge. If so, it makes sure that they
// may be written. If not, it forgets that they may, since they are about to be replaced.
func (a *Accumulator) changesInPlace(held *entry, operand *members) bool {
	const fewMembers, ratio = 64, 16
	if operand.len() > fewMembers || held.members.len() <= ratio*operand.len() {
		delete(a.owned, held.members)
		return false
	}
	if a.owned == nil {
		a.owned = map[*members]bool{}
	}
	if !a.owned[held.members] {
		held.members = held.members.clone()
		a.owned[held.members] = true
	}
	return true
}

func (a *Accumulator) addMembers(held *entry, added *members) {
	if !a.changesInPlace(held, added) {
		held.value = held.members.union(added)
		return
	}
	for _, span := range added.spans {
		held.members.spans = held.members.spans.Insert(span)
	}
	for _, item := range added.items {
		held.members.items = held.members.items.Insert(item)
	}
}

func (a *Accumulator) subMembers(held *entry, taken *members) {
	if !a.changesInPlace(held, taken) {
		held.value = held.members.minus(taken)
		return
	}
	for _, span := range taken.spans {
		held.members.spans = held.members.spans.Remove(span)
	}
	for _, item := range taken.items {
		held.members.items = held.members.items.Remove(item)
	}
	if held.members.len() == 0 {
		delete(a.owned, held.members)
		held.members = nil
	}
}

// shareable returns entry i as a Resources may hold it.
func (a *Accumulator) shareable(i int) entry {
	e := a.entries[i]
	if a.owned[e.members] {
		e.members = e.members.clone()
	}
	return e
}

// Contains reports whether the total contains r.
func (a *Accumulator) Contains(r Resources) bool {
	for hint, e := range r.entries() {
		if i := a.find(e.kind, hint); i < 0 || !a.entries[i].contains(e.value) {
			return false
		}
	}
	return true
}

// IsEmpty reports whether the total is nothing.
func (a *Accumulator) IsEmpty() bool { return len(a.entries) == 0 }

// Resources returns the total. Later changes to a leave the result alone.
func (a *Accumulator) Resources() Resources {
	entries := make([]entry, len(a.entries))
	for i := range entries {
		entries[i] = a.shareable(i)
	}
	return collect(entries)
}

// Reset empties a and keeps its storage for reuse.
func (a *Accumulator) Reset() {
	clear(a.entries)
	clear(a.index)
	clear(a.owned)
	a.entries = a.entries[:0]
}

func (a *Accumulator) insert(e entry) {
	if a.index == nil && len(a.entries) == scanLimit {
		a.index = map[string]int{}
		for i, held := range a.entries {
			a.index[held.kind.key] = i
		}
	}
	if a.index != nil {
		a.index[e.kind.key] = len(a.entries)
	}
	a.entries = append(a.entries, e)
}

// remove puts the last entry in the place of entry i.
func (a *Accumulator) remove(i int) {
	last := len(a.entries) - 1
	if a.index != nil {
		a.index[a.entries[last].kind.key] = i
		delete(a.index, a.entries[i].kind.key)
	}
	a.entries[i] = a.entries[last]
	a.entries[last] = entry{} // The kind can then be collected.
	a.entries = a.entries[:last]
}
