package timeline

import (
	"cmp"
	"slices"
)

// An edge is where a piece begins, or with a negative count where it ends.
type edge struct {
	at, count int64
	piece     *Piece
}

// An Adder sums pieces. It keeps its working memory between calls.
type Adder struct {
	edges []edge
	sum   []int64
}

// Add makes dst the sum of base and sign times pieces, over the range of base.
func (a *Adder) Add(dst, base *Steps, pieces []Piece, sign int64) {
	for i := range pieces {
		a.note(&pieces[i], 0, sign)
	}
	dst.Reset(base.dims, base.Start())
	a.flush(dst, base)
}

// Sum returns the sum of pieces, of which there is at least one, over their span.
func Sum(pieces []Piece) *Steps {
	var nothing, sum Steps
	nothing.Flat(len(pieces[0].Unit), SpanOf(pieces))
	new(Adder).Add(&sum, &nothing, pieces, 1)
	return &sum
}

// note keeps the edges of a piece for the next flush.
func (a *Adder) note(piece *Piece, shift, sign int64) {
	count := sign * piece.Count
	a.edges = append(a.edges, edge{piece.Start + shift, count, piece}, edge{piece.End + shift, -count, piece})
}

// flush extends dst by base plus the pieces noted, and forgets those.
func (a *Adder) flush(dst, base *Steps) {
	slices.SortFunc(a.edges, func(x, y edge) int { return cmp.Compare(x.at, y.at) })
	a.sum = append(a.sum[:0], make([]int64, base.dims)...)
	edges := a.edges
	for i := 0; i < base.Len(); {
		for len(edges) > 0 && edges[0].at <= dst.End() {
			addTo(a.sum, edges[0].piece.Unit, edges[0].count)
			edges = edges[1:]
		}
		end := base.Times[i+1]
		if len(edges) > 0 {
			end = min(end, edges[0].at)
		}
		addTo(dst.Extend(end, base.Value(i)), a.sum, 1)
		dst.join()
		if end == base.Times[i+1] {
			i++
		}
	}
	a.edges = a.edges[:0]
}
