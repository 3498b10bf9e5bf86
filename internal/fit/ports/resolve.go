package ports

// Resolve returns pieces disjoint and in rising order. A number that several
// holders have goes to the most preferred. It may reuse pieces' array.
func Resolve(pieces []Piece) []Piece {
	if AreDisjoint(pieces) {
		return pieces
	}
	half := len(pieces) / 2
	return overlay(Resolve(pieces[:half]), Resolve(pieces[half:]))
}

// overlay joins two resolved lists, which it uses up.
func overlay(a, b []Piece) []Piece {
	out := make([]Piece, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0].Begin < a[0].Begin || b[0].Begin == a[0].Begin && b[0].Holder < a[0].Holder {
			a, b = b, a
		}
		// The first piece of a now begins first, or is preferred where both begin.
		// It holds until a piece of b that is preferred to it may begin.
		piece := a[0]
		if b[0].Holder < piece.Holder {
			piece.End = min(piece.End, b[0].Begin-1)
		} else {
			piece.End = min(piece.End, b[0].End)
		}
		out = append(out, piece)
		a = after(a, piece.End)
		b = after(b, piece.End)
	}
	return append(append(out, a...), b...)
}

// after drops the numbers up to end from a resolved list, in place.
func after(pieces []Piece, end uint64) []Piece {
	for len(pieces) > 0 && pieces[0].End <= end {
		pieces = pieces[1:]
	}
	if len(pieces) > 0 {
		pieces[0].Begin = max(pieces[0].Begin, end+1)
	}
	return pieces
}
