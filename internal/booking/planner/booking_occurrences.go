package planner

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/allot/allot/internal/booking/timeline"
)

// An Occurrence is one of the times at which a booking happens, or was to.
type Occurrence struct {
	Number int64 // The first has the number 0.
	Span
	Skipped bool
}

// findEnd returns where the End of an occurrence is in b.Ends, or would be.
func (b *Booking) findEnd(number int64) (i int, found bool) {
	return slices.BinarySearchFunc(b.Ends, number, func(end End, number int64) int { return cmp.Compare(end.Occurrence, number) })
}

// applyEnd returns what becomes of a time within the numbered occurrence, if
// that was extended or cut short. It may be empty.
func (b *Booking) applyEnd(number int64, span Span) Span {
	i, found := b.findEnd(number)
	if !found {
		return span
	}
	endsLast := span.End == b.placed.First.End+b.placed.Shift(number)
	if end := b.Ends[i].Time; endsLast || end < span.End {
		span.End = end
	}
	return span
}

// pieces returns what the numbered occurrence holds, unless it is skipped.
func (b *Booking) pieces(number int64) []timeline.Piece {
	pieces := make([]timeline.Piece, 0, len(b.placed.Pieces))
	for _, piece := range b.placed.Pieces {
		span := b.applyEnd(number, piece.Span().Shift(b.placed.Shift(number)))
		if !span.IsEmpty() {
			piece.Start, piece.End = span.Start, span.End
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func (b *Booking) occurrence(number int64) Occurrence {
	occurrence := Occurrence{Number: number, Span: b.placed.First.Shift(b.placed.Shift(number))}
	if _, changed := b.findEnd(number); changed {
		occurrence.Span = timeline.SpanOf(b.pieces(number))
	}
	i := sort.Search(len(b.Skipped), func(i int) bool { return b.Skipped[i].End > number })
	occurrence.Skipped = i < len(b.Skipped) && b.Skipped[i].Start <= number
	return occurrence
}

// Occurrences yields those that meet a time, in order.
func (b *Booking) Occurrences(during Span) iter.Seq[Occurrence] {
	return func(yield func(Occurrence) bool) {
		// An occurrence that was extended may reach the time, though it was placed before it.
		first := min(b.placed.Meeting(b.placed.First, Span{Start: during.Start, End: timeline.Forever}).Start, b.placed.Times)
		for number, count := max(first-1, 0), b.count(); number < count; number++ {
			occurrence := b.occurrence(number)
			if occurrence.Start >= during.End {
				return
			}
			if !occurrence.Intersect(during).IsEmpty() && !yield(occurrence) {
				return
			}
		}
	}
}

// Next returns the first occurrence that ends after a time and is not skipped,
// and whether there is one.
func (b *Booking) Next(at int64) (Occurrence, bool) {
	for _, part := range b.parts {
		if met := part.Meeting(part.First, Span{Start: at, End: MaxTime}); !met.IsEmpty() {
			return b.occurrence(part.number + met.Start), true
		}
	}
	return Occurrence{}, false
}

// SkippedCount returns how many occurrences were lost to outages.
func (b *Booking) SkippedCount() int64 { return totalLength(b.Skipped) }

func totalLength(spans []Span) (total int64) {
	for _, span := range spans {
		total += span.Length()
	}
	return total
}

// subtractSpans returns what is in the sorted spans of from and not in those of less.
func subtractSpans(from, less []Span) (rest []Span) {
	for _, span := range from {
		for len(less) > 0 && less[0].End <= span.Start {
			less = less[1:]
		}
		for _, hole := range less {
			if hole.Start >= span.End {
				break
			}
			rest = timeline.AppendSpan(rest, Span{Start: span.Start, End: hole.Start})
			span.Start = hole.End
		}
		rest = timeline.AppendSpan(rest, span)
	}
	return rest
}

// uniteSpans returns sorted spans that cover what the given ones do, which it reorders.
func uniteSpans(spans []Span) (united []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range spans {
		united = timeline.AppendSpan(united, span)
	}
	return united
}
