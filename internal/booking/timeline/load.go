package timeline

// A Span is the numbers from Start to just before End: times, or occurrences.
type Span struct{ Start, End int64 }

// IsEmpty reports whether the span has no number.
func (s Span) IsEmpty() bool { return s.Start >= s.End }

// Intersect returns what s and other have in common, which may be empty.
func (s Span) Intersect(other Span) Span {
	return Span{max(s.Start, other.Start), min(s.End, other.End)}
}

// Shift returns s moved later by so much.
func (s Span) Shift(by int64) Span { return Span{s.Start + by, s.End + by} }

// Length returns how many numbers a span has that is not empty.
func (s Span) Length() int64 { return s.End - s.Start }

// AppendSpan adds span to the end of a sorted list, and joins it to the last one
// if the two touch. It leaves out an empty span.
func AppendSpan(list []Span, span Span) []Span {
	if span.IsEmpty() {
		return list
	}
	if last := len(list) - 1; last >= 0 && list[last].End >= span.Start {
		list[last].End = max(list[last].End, span.End)
		return list
	}
	return append(list, span)
}

// A Piece is Count times the vector Unit, held from Start until End.
type Piece struct {
	Start, End int64
	Unit       []int64
	Count      int64
}

// Span returns the time for which the piece is held.
func (p Piece) Span() Span { return Span{p.Start, p.End} }

func floorDiv(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

func floorMod(a, b int64) int64 { return a - floorDiv(a, b)*b }

func ceilDiv(a, b int64) int64 { return floorDiv(a+b-1, b) }

// A Load is pieces that happen once or repeat. It does not change once made.
type Load struct {
	Pieces []Piece
	Repeat
	// First is the time that the first occurrence spans.
	First Span
}

// NewLoad returns the load of pieces, of which there is at least one.
func NewLoad(pieces []Piece, repeat Repeat) *Load {
	return &Load{Pieces: pieces, Repeat: repeat, First: SpanOf(pieces)}
}

// SpanOf returns the time from the first start of pieces to their last end.
func SpanOf(pieces []Piece) Span {
	span := Span{Forever, -Forever}
	for _, piece := range pieces {
		span = Span{min(span.Start, piece.Start), max(span.End, piece.End)}
	}
	return span
}

// Life returns the time from the start of the first occurrence to the end of the last.
func (l *Load) Life() Span { return l.Cover(l.First) }
