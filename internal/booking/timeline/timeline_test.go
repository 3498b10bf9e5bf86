package timeline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The tests compare a timeline with an array that has the sum at every time.
const (
	testDims    = 2
	testBusy    = 600  // Every load starts before this time.
	testHorizon = 1200 // From testBusy to here is many cycles.
)

type model struct {
	*testing.T
	random   *rand.Rand
	timeline *Timeline
	loads    []*Load
	sum      [2 * testHorizon][testDims]int64
}

// eachModel changes timelines at random, and calls check after every few changes.
func eachModel(t *testing.T, check func(m *model)) {
	for seed := range uint64(12) {
		m := &model{T: t, random: rand.New(rand.NewPCG(seed, 1)), timeline: New(testDims)}
		for range 40 {
			for range 1 + seed*seed/4 {
				m.change(seed%3 != 0)
			}
			check(m)
		}
		for _, load := range m.loads {
			m.timeline.Remove(load)
		}
		if !m.timeline.IsEmpty() {
			t.Fatalf("seed %d: something is left after every load was removed", seed)
		}
	}
}

func (m *model) between(lo, hi int64) int64 { return lo + m.random.Int64N(hi-lo+1) }

func (m *model) span(longest int64) Span {
	start := m.between(0, testBusy-100)
	return Span{start, start + m.between(1, longest)}
}

// occurrences draws a span and how it repeats.
func (m *model) occurrences(repeats bool) (Span, Repeat) {
	if !repeats {
		return m.span(90), Once
	}
	period := []int64{6, 8, 12, 48}[m.random.IntN(4)]
	if m.random.IntN(3) == 0 {
		return m.span(period), Every(period)
	}
	return m.span(period), Repeat{Period: period, Times: m.between(1, 400/period)}
}

func (m *model) change(mayRepeat bool) {
	if len(m.loads) > 0 && m.random.IntN(4) == 0 {
		i := m.random.IntN(len(m.loads))
		m.timeline.Remove(m.loads[i])
		m.count(m.loads[i], -1)
		m.loads = slices.Delete(m.loads, i, i+1)
		return
	}
	span, repeat := m.occurrences(mayRepeat && m.random.IntN(8) == 0)
	pieces := []Piece{{span.Start, span.End, []int64{m.between(1, 2), m.between(0, 2)}, m.between(1, 2)}}
	if m.random.IntN(3) == 0 {
		pieces = append(pieces, Piece{m.between(span.Start, span.End-1), span.End, []int64{0, 1}, 1})
	}
	load := NewLoad(pieces, repeat)
	m.timeline.Add(load)
	m.count(load, 1)
	m.loads = append(m.loads, load)
}

func (m *model) count(load *Load, sign int64) {
	for _, piece := range load.Pieces {
		for k := int64(0); k < load.Times && piece.End+k*load.Period < int64(len(m.sum)); k++ {
			for at := piece.Start; at < piece.End; at++ {
				addTo(m.sum[at+k*load.Period][:], piece.Unit, sign*piece.Count)
			}
		}
	}
}

// peak returns the greatest sum at any occurrence of a time, from since on.
func (m *model) peak(at int64, repeat Repeat, since int64) []int64 {
	greatest := make([]int64, testDims)
	for k := int64(0); k < repeat.Times && at+k*repeat.Period < testHorizon; k++ {
		if later := at + k*repeat.Period; later >= since {
			raiseTo(greatest, m.sum[later][:])
		}
	}
	return greatest
}

// limitNear draws a limit that the peak is sometimes within during span.
func (m *model) limitNear(span Span, repeat Repeat) []int64 {
	limit := m.peak(m.between(span.Start, span.End-1), repeat, 0)
	addTo(limit, []int64{1, 1}, m.between(0, 4))
	return limit
}

func (m *model) wantSteps(what string, got *Steps, span Span, want func(at int64) []int64) {
	m.Helper()
	if got.Start() != span.Start || got.End() != span.End {
		m.Fatalf("%s covers %v, want %v", what, got.Times, span)
	}
	for at := span.Start; at < span.End; at++ {
		if value := got.Value(Index(got.Times, at)); !slices.Equal(value, want(at)) {
			m.Fatalf("%s of %v is %v at %d, want %v", what, span, value, at, want(at))
		}
	}
}

func plenty() *Budget {
	budget := Budget(1 << 30)
	return &budget
}

func TestReadPeak(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(m.random.IntN(2) == 0)
		var got Steps
		got.Reset(testDims, span.Start)
		m.timeline.ReadPeak(&got, span.End, repeat, plenty())
		m.wantSteps("the peak", &got, span, func(at int64) []int64 { return m.peak(at, repeat, 0) })
		if ceiling := m.timeline.Ceiling(repeat.Cover(span)); !within(got.Max(), ceiling) {
			t.Fatalf("the ceiling %v is below the peak %v", ceiling, got.Max())
		}
	})
}

func TestReadFocused(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(m.random.IntN(2) == 0)
		focus := Focus{Limit: m.limitNear(span, repeat), Length: m.between(1, 6)}
		focus.Ample = slices.Clone(focus.Limit)
		focus.Ample[0] = max(focus.Ample[0]-m.between(0, 3), 0)
		isOpen := func(at int64) bool {
			return at >= span.Start && at < span.End && within(m.peak(at, repeat, 0), focus.Limit)
		}
		var got Steps
		got.Reset(testDims, span.Start)
		m.timeline.ReadFocused(&got, span.End, repeat, focus, plenty())
		m.wantSteps("the focused peak", &got, span, func(at int64) []int64 {
			opening := Span{at, at}
			for isOpen(opening.End) {
				opening.End++
			}
			for isOpen(at) && isOpen(opening.Start-1) {
				opening.Start--
			}
			if opening.Length() < focus.Length {
				return []int64{math.MaxInt64, math.MaxInt64}
			}
			want := m.peak(at, repeat, 0)
			raiseTo(want, focus.Ample)
			return want
		})
	})
}

func TestOutline(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(m.random.IntN(2) == 0)
		width := m.between(1, 40)
		var got Steps
		m.timeline.Outline(&got, span, width, repeat, plenty())
		m.wantSteps("the outline", &got, span, func(at int64) []int64 {
			want, cellStart := make([]int64, testDims), at-(at-span.Start)%width
			for at := cellStart; at < min(cellStart+width, span.End); at++ {
				raiseTo(want, m.peak(at, repeat, 0))
			}
			return want
		})
	})
}

func TestAbove(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(m.random.IntN(2) == 0)
		if repeat == Once && m.random.IntN(2) == 0 {
			span.End += 500
		}
		since, greatest := span.Start+m.between(-20, 30), make([]int64, testDims)
		for at := span.Start; at < span.End; at++ {
			raiseTo(greatest, m.peak(at, repeat, since))
		}
		if dim := m.timeline.Above(greatest, span, repeat, since, plenty()); dim >= 0 {
			t.Fatalf("%v %v since %d is above its own peak in dimension %d", span, repeat, since, dim)
		}
		greatest[1]--
		if dim := m.timeline.Above(greatest, span, repeat, since, plenty()); dim != 1 && greatest[1] >= 0 {
			t.Fatalf("%v %v since %d is above %v in dimension %d, want 1", span, repeat, since, greatest, dim)
		}
	})
}

func TestSelect(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(true)
		limit := m.limitNear(span, Once)
		isAbove := func(k int64) bool { return !within(m.sum[span.Start+k*repeat.Period][:], limit) }
		numbers := Span{m.between(0, 3), testHorizon / repeat.Period}
		var want []Span
		for k := numbers.Start; k < numbers.End; k++ {
			if isAbove(k) {
				want = AppendSpan(want, Span{k, k + 1})
			}
		}
		if got, _ := m.timeline.Select(&Load{Repeat: repeat, First: span}, numbers, plenty(), isAbove); !slices.Equal(got, want) {
			t.Fatalf("selected %v, want %v", got, want)
		}
	})
}

func TestExcessesFindsTheWorst(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(m.random.IntN(2) == 0)
		span = span.Shift(30)
		length, since := m.between(1, 20), span.Start+m.between(-9, 9)
		var worst int64
		for k := int64(0); k < repeat.Times && span.End+k*repeat.Period < testHorizon; k++ {
			held := span.Shift(k * repeat.Period).Intersect(Span{since, Forever})
			for start := held.Start - length + 1; !held.IsEmpty() && start < held.End; start++ {
				var area int64
				for at := start; at < start+length; at++ {
					area += m.sum[at][0]
				}
				worst = max(worst, area)
			}
		}
		limit := max(worst-m.between(0, 3), 0)
		var got int64
		window := Window{length, []Area{AreaOf(limit, 1), {}}}
		m.timeline.Excesses(window, Piece{span.Start, span.End, []int64{1, 0}, 1}, repeat, since, plenty(), func(e Excess) bool {
			got = max(got, e.By.Over(1))
			return true
		})
		if got != worst-limit {
			t.Fatalf("the worst excess of %v %v is %d, want %d", span, repeat, got, worst-limit)
		}
	})
}

// A plan that was saved and loaded has an empty cache, and must decide alike.
func TestChargesDoNotDependOnTheCache(t *testing.T) {
	eachModel(t, func(m *model) {
		span, repeat := m.occurrences(true)
		limit, warm, cold := m.limitNear(span, repeat), plenty(), plenty()
		m.timeline.Above(limit, span, repeat, 0, warm)
		m.timeline.unrolled = unrolled{}
		m.timeline.Above(limit, span, repeat, 0, cold)
		if *warm != *cold {
			t.Fatalf("%d is left of the budget, and %d with no cache", *warm, *cold)
		}
	})
}

func TestSpentBudgetIsNoAnswer(t *testing.T) {
	timeline, span := New(1), Span{0, 1 << 20}
	timeline.Add(NewLoad([]Piece{{0, 1, []int64{5}, 1}}, Repeat{Period: 2, Times: 1 << 20}))
	for name, read := range map[string]func(*Steps, *Budget) bool{
		"Read":    func(dst *Steps, b *Budget) bool { return timeline.Read(dst, span.End, b) },
		"Outline": func(dst *Steps, b *Budget) bool { return timeline.Outline(dst, span, 1<<18, Once, b) },
		"ReadFocused": func(dst *Steps, b *Budget) bool {
			return timeline.ReadFocused(dst, span.End, Once, Focus{[]int64{1}, []int64{1}, 1}, b)
		},
	} {
		var dst Steps
		dst.Reset(1, 0)
		if budget := Budget(1000); read(&dst, &budget) || !budget.Spent() {
			t.Errorf("%s read a million steps on a budget of a thousand", name)
		}
	}
}

func TestCeilingOfVastRecurrences(t *testing.T) {
	timeline := New(1)
	for start := range int64(3) {
		timeline.Add(NewLoad([]Piece{{start, start + 1, []int64{math.MaxInt64 - 1}, 1}}, Repeat{Period: 4, Times: 10}))
	}
	if dim := timeline.Above([]int64{math.MaxInt64 - 2}, Span{0, 4}, Once, 0, plenty()); dim != 0 {
		t.Errorf("the sum is above the limit in dimension %d, want 0", dim)
	}
}

func TestAreaHas128Bits(t *testing.T) {
	const large = 1 << 62
	area := AreaOf(large, 1000).Add(AreaOf(-large, 400))
	if got := area.Scale(1, 3).Over(200); got != large {
		t.Errorf("got %d, want %d", got, int64(large))
	}
	if got := area.Over(2); got != math.MaxInt64 || !area.Sub(AreaOf(1, 1)).Less(area) {
		t.Errorf("half is %d, or one less is no less", got)
	}
}

func TestLeftAndMin(t *testing.T) {
	booked := Sum([]Piece{{0, 4, []int64{2}, 1}, {2, 6, []int64{3}, 2}})
	var left, flat, least Steps
	left.Left([]int64{7}, booked)
	flat.Flat(1, Span{0, 6})
	flat.Values[0] = 1
	least.Min(&left, &flat)
	if !slices.Equal(left.Values, []int64{5, 0, 1}) || left.Area(0, 0) != AreaOf(12, 1) || !slices.Equal(least.Values, []int64{1, 0, 1}) {
		t.Errorf("%v is left, and the least is %v", left, least)
	}
}
