package timeline

import "math"

// A Timeline is a sum of loads. Even reading it is not safe for concurrent use.
type Timeline struct {
	dims      int
	once      *tree // once has the loads that do not repeat.
	repeating recurrences
	unrolled  unrolled

	// These are working memory.
	adder                  Adder
	meeting                []*Load
	base, occurrence, peak Steps
	focused                focusedMemory
	ceiling                []int64
}

// New returns an empty timeline of vectors with dims entries.
func New(dims int) *Timeline {
	return &Timeline{dims: dims, once: newTree(dims), ceiling: make([]int64, dims)}
}

// Add adds a load.
func (t *Timeline) Add(load *Load) {
	if load.Period > 0 {
		t.repeating.add(load)
	}
	t.count(load, 1)
}

// Remove undoes the Add of a load.
func (t *Timeline) Remove(load *Load) {
	if load.Period > 0 {
		t.repeating.remove(load)
	}
	t.count(load, -1)
}

// count adds sign times a load to the trees that hold it.
func (t *Timeline) count(load *Load, sign int64) {
	if load.Period == 0 {
		for _, piece := range load.Pieces {
			t.once.add(piece.Span(), piece.Unit, sign*piece.Count)
		}
	}
	t.unrolled.count(load, sign)
}

// IsEmpty reports whether the sum is zero at all times.
func (t *Timeline) IsEmpty() bool { return t.once.size == 0 && !t.Repeats() }

// Repeats reports whether any load repeats.
func (t *Timeline) Repeats() bool { return t.repeating.loads.count > 0 }

// sortBatch is about how many edges Read sorts at a time.
const sortBatch = 4096

// findingCost is the most that Read charges for finding the recurrences of a time.
const findingCost = 512

// Read extends dst until to with the sum. It fails if the budget runs out.
func (t *Timeline) Read(dst *Steps, to int64, budget *Budget) bool {
	from, before := dst.End(), dst.Len()
	if !t.Repeats() {
		t.once.read(dst, to, before+int(min(*budget, 1<<30)))
		return budget.Spend(dst.Len() - before)
	}
	if !budget.Spend(min(t.repeating.loads.count/8, findingCost)) {
		return false
	}
	edges := t.findMeeting(Span{from, to}, int64(*budget))
	*budget -= Budget(edges)
	batches := edges/(sortBatch+8*int64(len(t.meeting))) + 1
	for stride := (to-from)/batches + 1; dst.End() < to && !budget.Spent(); {
		t.readBatch(dst, min(dst.End()+stride, to), budget)
	}
	return !budget.Spent()
}

// findMeeting sets t.meeting to the recurrences that meet span, and returns how
// many edges they have there. It stops once those are more than most.
func (t *Timeline) findMeeting(span Span, most int64) (edges int64) {
	t.meeting = t.meeting[:0]
	for load := range t.repeating.loads.alive(span) {
		met := load.Meeting(load.First, span)
		if met.IsEmpty() {
			continue
		}
		t.meeting = append(t.meeting, load)
		edges += min(met.Length(), 1<<30) * int64(2*len(load.Pieces))
		if edges > most {
			break
		}
	}
	return edges
}

// readBatch extends dst until to with the loads that happen once and t.meeting.
func (t *Timeline) readBatch(dst *Steps, to int64, budget *Budget) {
	span := Span{dst.End(), to}
	t.base.Reset(t.dims, span.Start)
	t.once.read(&t.base, to, int(min(*budget, 1<<30)))
	if !budget.Spend(t.base.Len()) {
		return
	}
	for _, load := range t.meeting {
		met := load.Meeting(load.First, span)
		for k := met.Start; k < met.End; k++ {
			shift := load.Shift(k)
			for i := range load.Pieces {
				t.adder.note(&load.Pieces[i], shift, 1)
			}
		}
	}
	t.adder.flush(dst, &t.base)
}

// ReadPeak extends dst until to with the greatest sum at that point of any
// occurrence of the time read. It fails if the budget runs out.
func (t *Timeline) ReadPeak(dst *Steps, to int64, repeat Repeat, budget *Budget) bool {
	if repeat.Period == 0 {
		return t.Read(dst, to, budget)
	}
	span, greatest := Span{dst.End(), to}, &t.focused.greatest
	greatest.Flat(t.dims, span)
	for shift := range t.distinctShifts(span, repeat, 0) {
		t.occurrence.Reset(t.dims, span.Start+shift)
		if !t.Read(&t.occurrence, span.End+shift, budget) {
			return false
		}
		t.raiseToOccurrence(greatest, shift)
		if !budget.Spend(greatest.Len() / 8) {
			return false
		}
	}
	dst.Times = append(dst.Times, greatest.Times[1:]...)
	dst.Values = append(dst.Values, greatest.Values...)
	return true
}

// raiseToOccurrence lifts greatest to t.occurrence, which lies shift later.
func (t *Timeline) raiseToOccurrence(greatest *Steps, shift int64) {
	t.occurrence.shift(-shift)
	t.peak.merge(greatest, &t.occurrence, true)
	*greatest, t.peak = t.peak, *greatest
}

// FirstFit returns the earliest start of a length of time inside span for which
// the loads that do not repeat stay within limit, and whether there is one.
func (t *Timeline) FirstFit(span Span, length int64, limit []int64) (start int64, found bool) {
	return t.once.firstFit(span, length, limit)
}

// PastBacklog is FirstFit for the whole sum, but looks only as far as the loads that
// do not repeat reach, and as the others are few beside those. It returns a time
// before which nothing fits.
func (t *Timeline) PastBacklog(span Span, length int64, limit []int64) int64 {
	const firstReach, growth = 16, 8
	mostEdges := min(smallGap+16*int64(t.once.size), maxUnrolledChanges/4)
	end := min(span.End, max(t.once.lastChange(), span.Start)+length)
	start, paid := span.Start, Budget(math.MaxInt64)
	for reach := firstReach * length; start+length < end; reach *= growth {
		part := Span{start, min(start+reach, end)}
		if _, edges := t.repeating.during(Span{span.Start, part.End}); edges > mostEdges {
			break
		}
		if fit, found := t.exact(part, &paid).firstFit(part, length, limit); found {
			return fit
		}
		start = part.End - length + 1
	}
	return start
}
