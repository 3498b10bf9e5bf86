package sdk

import (
	"iter"
	"slices"

	"github.com/allot/allot/internal/value/set"
	"github.com/allot/allot/internal/value/spans"
)

// An entry is how much there is of one kind, or how many copies.
type entry struct {
	kind *kind
	value
}

// resource returns e, or one copy of it if it is indivisible.
func (e entry) resource() Resource {
	if e.kind.indivisible {
		return Resource{kind: e.kind, size: e.kind.size}
	}
	return Resource{kind: e.kind, size: e.value}
}

func (e entry) copies() int {
	if e.kind.indivisible {
		return int(e.n)
	}
	return 1
}

// number returns the number of entry i.
func (r *Resources) number(i int) int64 {
	if r.numbers != nil {
		return r.numbers[i]
	}
	return r.base[i].n
}

// numberOf is number for a caller that has entry i at hand. One comparison
// stands for both the test for nil and the check of bounds.
func numberOf(e *entry, numbers []int64, i int) int64 {
	if uint(i) < uint(len(numbers)) {
		return numbers[i]
	}
	return e.n
}

// at returns entry i.
func (r *Resources) at(i int) entry {
	e := r.base[i]
	if r.numbers != nil {
		e.n = r.numbers[i]
	}
	return e
}

// entries yields the entries in order.
func (r Resources) entries() iter.Seq2[int, entry] {
	return func(yield func(int, entry) bool) {
		for i, e := range r.base {
			if r.numbers != nil {
				e.n = r.numbers[i]
			}
			if !yield(i, e) {
				return
			}
		}
	}
}

// list returns the entries in an array that must not be written.
func (r *Resources) list() []entry {
	if r.numbers == nil {
		return r.base
	}
	return r.appendTo(make([]entry, 0, len(r.base)), 0, len(r.base))
}

// appendTo appends the entries from begin until just before end.
func (r *Resources) appendTo(out []entry, begin, end int) []entry {
	start := len(out)
	out = append(out, r.base[begin:end]...)
	if r.numbers != nil {
		for i, number := range r.numbers[begin:end] {
			out[start+i].n = number
		}
	}
	return out
}

// slice shares the entries from begin until just before end.
func (r Resources) slice(begin, end int) Resources {
	r.base = r.base[begin:end:end]
	if r.numbers != nil {
		r.numbers = r.numbers[begin:end]
	}
	return r
}

// collect sums entries that come in any order. It takes over their array.
func collect(entries []entry) Resources {
	entries = slices.DeleteFunc(entries, entry.isEmpty)
	if isStrictlySorted(entries) && len(entries) >= cap(entries)/2 {
		return Resources{base: entries}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.kind.compare(b.kind) })
	return coalesce(entries)
}

func isStrictlySorted(entries []entry) bool {
	for i := 1; i < len(entries); i++ {
		if entries[i-1].kind.compare(entries[i].kind) >= 0 {
			return false
		}
	}
	return true
}

// coalesce sums entries that are sorted and not empty. It takes over their array.
func coalesce(entries []entry) Resources {
	out := entries[:0]
	for rest := entries; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].kind.same(rest[0].kind) {
			count++
		}
		out = append(out, sum(rest[:count]))
		rest = rest[count:]
	}
	if len(out) < cap(out)/2 {
		out = slices.Clone(out) // A short result must not keep a long input alive.
	}
	return Resources{base: out}
}

// sum adds up entries of one kind. Members are merged all at once, since
// merging them in turn would be quadratic.
func sum(run []entry) entry {
	total := run[0]
	switch {
	case len(run) == 1:
	case total.members == nil:
		for _, e := range run[1:] {
			total.value = total.plus(e.value, total.kind.most)
		}
	default:
		var all members
		for _, e := range run {
			all.spans = append(all.spans, e.spans()...)
			all.items = append(all.items, e.items()...)
		}
		total.members = &members{spans.Merge(all.spans), set.Merge(all.items)}
	}
	return total
}
