// Package timeline sums loads over time, including loads that repeat without
// end. Times are milliseconds, intervals are half open, and an amount is a
// vector with one entry for each resource.
//
// Nothing here costs a step of time each. Work grows with the number of times
// at which the sum changes, and a Budget bounds that.
package timeline

import "slices"

// Forever lies after every time, yet is safe to add a length of time to.
const Forever = 1 << 60

// A Budget is the work that a caller will still pay for, in steps visited.
type Budget int64

// Spend pays for n steps, and reports whether the budget covered them.
func (b *Budget) Spend(n int) bool {
	*b -= Budget(n)
	return *b >= 0
}

// Spent reports whether some work was not covered.
func (b *Budget) Spent() bool { return *b < 0 }

// A Repeat says how often something happens: Times times, Period apart. With
// no Period it happens once. Times times Period is at most Forever.
type Repeat struct{ Period, Times int64 }

// Meeting returns the occurrences lo to hi-1 of [start, end) that meet [from, to).
func (r Repeat) Meeting(start, end, from, to int64) (lo, hi int64) {
	switch {
	case r.Period > 0:
		return max(floorDiv(from-end, r.Period)+1, 0), min(ceilDiv(to-start, r.Period), r.Times)
	case start < to && end > from:
		return 0, 1
	}
	return 0, 0
}

// Last returns how long after the first occurrence the last one comes.
func (r Repeat) Last() int64 { return (r.Times - 1) * r.Period }

func floorDiv(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

func ceilDiv(a, b int64) int64 { return floorDiv(a+b-1, b) }

// A Load is pieces that happen once or repeat. It does not change once made.
type Load struct {
	Pieces []Piece
	Repeat
	// Start and End bound the first occurrence. They are at most a Period apart.
	Start, End int64
}

// NewLoad returns the load of pieces, of which there is at least one.
func NewLoad(pieces []Piece, r Repeat) *Load {
	l := &Load{pieces, r, Forever, -Forever}
	for _, p := range pieces {
		l.Start, l.End = min(l.Start, p.Start), max(l.End, p.End)
	}
	return l
}

// A Timeline is a sum of loads. Even reading it is not safe for concurrent use.
type Timeline struct {
	once      points
	repeating []*Load

	// Working memory.
	adder                  Adder
	meeting                []*Load
	base, occurrence, peak Steps
}

// New returns an empty timeline of vectors with dims entries.
func New(dims int) *Timeline { return &Timeline{once: newPoints(dims)} }

// Add adds l.
func (t *Timeline) Add(l *Load) {
	if l.Period > 0 {
		t.repeating = append(t.repeating, l)
		return
	}
	for _, p := range l.Pieces {
		t.once.add(p, 1)
	}
}

// Remove undoes the Add of l.
func (t *Timeline) Remove(l *Load) {
	if l.Period > 0 {
		t.repeating = slices.DeleteFunc(t.repeating, func(o *Load) bool { return o == l })
		return
	}
	for _, p := range l.Pieces {
		t.once.add(p, -1)
	}
}

// IsEmpty reports whether the sum is zero at all times.
func (t *Timeline) IsEmpty() bool {
	_, first := t.once.next(cursor{})
	return first == Forever && !t.Repeats()
}

// Repeats reports whether any load repeats.
func (t *Timeline) Repeats() bool { return len(t.repeating) > 0 }

// slice is about how many edges Read sorts at a time.
const slice = 4096

// Read extends dst until to with the sum. It fails if the budget runs out.
func (t *Timeline) Read(dst *Steps, to int64, budget *Budget) bool {
	from, before := dst.End(), dst.Len()
	if !t.Repeats() {
		t.once.read(dst, to)
		return budget.Spend(dst.Len() - before)
	}
	edges := int64(0)
	t.meeting = t.meeting[:0]
	for _, l := range t.repeating {
		if lo, hi := l.Meeting(l.Start, l.End, from, to); lo < hi {
			t.meeting, edges = append(t.meeting, l), edges+min(hi-lo, 1<<30)*int64(2*len(l.Pieces))
		}
	}
	if *budget -= Budget(edges); !budget.Spend(len(t.repeating) / 8) {
		return false
	}
	for stride := (to-from)/(edges/(slice+8*int64(len(t.meeting)))+1) + 1; dst.End() < to; {
		t.readSlice(dst, min(dst.End()+stride, to))
		budget.Spend(t.base.Len())
	}
	return !budget.Spent()
}

func (t *Timeline) readSlice(dst *Steps, to int64) {
	from := dst.End()
	for _, l := range t.meeting {
		for k, past := l.Meeting(l.Start, l.End, from, to); k < past; k++ {
			for i := range l.Pieces {
				t.adder.note(&l.Pieces[i], k*l.Period, 1)
			}
		}
	}
	t.base.Reset(t.once.dims, from)
	t.once.read(&t.base, to)
	t.adder.flush(dst, &t.base)
}
