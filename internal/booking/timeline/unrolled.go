package timeline

import (
	"math"
	"slices"
	"sort"
)

// The cache of unrolled occurrences starts afresh rather than pass these limits.
const (
	maxUnrolledChanges = 1 << 20
	maxUnrolledSpans   = 1 << 12
	maxUnrolledUpdate  = 1 << 12 // So many pieces are added for one load, or more to a large cache.
)

// Once the cache has manySpans, it also fills a gap of up to smallGap edges before
// a new one. Questions about one occurrence after another then make one span.
const (
	manySpans = maxUnrolledSpans / 4
	smallGap  = 1 << 11
)

// unrolled is a cache of the whole sum, with every occurrence written out, over
// the times that have been asked about. The zero value covers no time.
type unrolled struct {
	sum   *tree  // sum is zero outside the spans.
	spans []Span // spans are sorted, and do not touch.
}

// firstEndingAfter returns the index of the first span that ends after a time.
func (u *unrolled) firstEndingAfter(at int64) int {
	return sort.Search(len(u.spans), func(i int) bool { return u.spans[i].End > at })
}

// count adds sign times a load, or empties the cache if that is cheaper.
func (u *unrolled) count(load *Load, sign int64) {
	if len(u.spans) == 0 {
		return
	}
	life, pieces, most := load.Life(), int64(0), max(maxUnrolledUpdate, int64(u.sum.size/4))
	for _, span := range u.spans[u.firstEndingAfter(life.Start):] {
		if span.Start >= life.End {
			return
		}
		met := load.Meeting(load.First, span)
		pieces += min(max(met.Length(), 0), most+1) * int64(len(load.Pieces))
		if pieces > most {
			*u = unrolled{}
			return
		}
		for k := met.Start; k < met.End; k++ {
			for _, piece := range load.Pieces {
				u.sum.add(piece.Span().Shift(load.Shift(k)).Intersect(span), piece.Unit, sign*piece.Count)
			}
		}
	}
}

// exact returns a tree that has the whole sum during span, and is good until the
// next call. It charges for the edges of the recurrences there whether or not
// they are cached, and returns nil if the budget runs out.
func (t *Timeline) exact(span Span, budget *Budget) *tree {
	_, edges := t.repeating.during(span)
	*budget -= Budget(edges)
	if !budget.Spend(1) {
		return nil
	}
	if edges == 0 {
		return t.once
	}
	t.unroll(span)
	return t.unrolled.sum
}

// unroll makes the cache cover span.
func (t *Timeline) unroll(span Span) {
	cache := &t.unrolled
	first := cache.firstEndingAfter(span.Start - 1)
	if first < len(cache.spans) && cache.spans[first].Intersect(span) == span {
		return
	}
	if cache.sum == nil || cache.sum.size > maxUnrolledChanges || len(cache.spans) > maxUnrolledSpans {
		*cache = unrolled{sum: newTree(t.dims)}
		first = 0
	}
	if first > 0 && len(cache.spans) >= manySpans {
		if _, edges := t.repeating.during(Span{cache.spans[first-1].End, span.Start}); edges <= smallGap {
			first--
			span.Start = cache.spans[first].End
		}
	}
	joined, gapStart, past := span, span.Start, first
	for ; past < len(cache.spans) && cache.spans[past].Start <= span.End; past++ {
		cached := cache.spans[past]
		t.fill(Span{gapStart, cached.Start})
		gapStart = cached.End
		joined = Span{min(joined.Start, cached.Start), max(joined.End, cached.End)}
	}
	t.fill(Span{gapStart, span.End})
	cache.spans = slices.Replace(cache.spans, first, past, joined)
}

// fill writes the sum during gap into the cache, which has nothing there.
func (t *Timeline) fill(gap Span) {
	if gap.IsEmpty() {
		return
	}
	steps, paid := &t.focused.gap, Budget(math.MaxInt64)
	defer steps.shed()
	steps.Reset(t.dims, gap.Start)
	t.Read(steps, gap.End, &paid)
	// With a step of zeros at the end, each step less the one before is a change.
	steps.Extend(gap.End, make([]int64, t.dims))
	for i := steps.Len() - 1; i > 0; i-- {
		addTo(steps.Value(i), steps.Value(i-1), -1)
	}
	for i := range steps.Len() {
		t.unrolled.sum.change(steps.Times[i], steps.Value(i), 1)
	}
}
