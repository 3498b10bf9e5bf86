package timeline

import (
	"math"
	"slices"
)

const (
	// rateUnit is the length of time over which the edges of recurrences are counted.
	rateUnit = 1 << 30
	// vastPeak is so large that a few million such peaks would overflow a sum.
	vastPeak = math.MaxInt64 >> 22
)

// recurrences is the loads that repeat, with what is known of them without
// looking at any occurrence. The zero value has none.
type recurrences struct {
	loads []*Load
	// starts and ends are the sorted times at which their lives begin and end.
	starts, ends []int64
	// periods counts the loads of each period, and cycle is a multiple of all those.
	periods map[int64]int
	cycle   int64

	// lives holds each load's peak for the whole of its life. One more dimension
	// has its edges for each rateUnit of time.
	lives *tree
	vast  int     // vast counts the loads whose peaks are left out of lives.
	entry []int64 // entry is working memory, for one vector of lives.
}

func (r *recurrences) add(load *Load) {
	if r.lives == nil {
		dims := len(load.Pieces[0].Unit) + 1
		*r = recurrences{periods: map[int64]int{}, cycle: 1, lives: newTree(dims), entry: make([]int64, dims)}
	}
	r.loads = append(r.loads, load)
	r.starts = insertSorted(r.starts, load.Life().Start)
	r.ends = insertSorted(r.ends, load.Life().End)
	r.periods[load.Period]++
	r.cycle = lcm(r.cycle, load.Period)
	r.countLife(load, 1)
}

func (r *recurrences) remove(load *Load) {
	i := slices.Index(r.loads, load)
	r.loads = slices.Delete(r.loads, i, i+1)
	r.starts = deleteSorted(r.starts, load.Life().Start)
	r.ends = deleteSorted(r.ends, load.Life().End)
	r.countLife(load, -1)
	r.periods[load.Period]--
	if r.periods[load.Period] > 0 {
		return
	}
	delete(r.periods, load.Period)
	r.cycle = 1
	for period := range r.periods {
		r.cycle = lcm(r.cycle, period)
	}
}

// countLife adds sign times a load to r.lives.
func (r *recurrences) countLife(load *Load, sign int64) {
	clear(r.entry)
	peak := r.entry[:len(r.entry)-1]
	if len(load.Pieces) == 1 {
		addTo(peak, load.Pieces[0].Unit, load.Pieces[0].Count)
	} else {
		copy(peak, Sum(load.Pieces).Max())
	}
	if slices.Max(r.entry) > vastPeak {
		r.vast += int(sign)
		clear(peak)
	}
	r.entry[len(peak)] = ceilDiv(2*int64(len(load.Pieces))*rateUnit, load.Period)
	r.lives.add(load.Life(), r.entry, sign)
}

// during returns a bound on what the recurrences hold at any time of span, and
// about how many edges they have there: none only if none is alive. The vector
// is good until the next call.
func (r *recurrences) during(span Span) (peak []int64, edges int64) {
	if len(r.loads) == 0 {
		return nil, 0
	}
	clear(r.entry)
	r.lives.raise(r.entry, span)
	peak, rate := r.entry[:len(r.entry)-1], r.entry[len(r.entry)-1]
	if rate == 0 {
		return nil, 0
	}
	for dim := 0; r.vast > 0 && dim < len(peak); dim++ {
		peak[dim] = math.MaxInt64
	}
	return peak, min(AreaOf(rate, span.Length()).Over(rateUnit), Forever) + 1
}

// cycleAt returns how often the sum of the loads that are alive at a time
// repeats, which is 1 if there are none.
func (r *recurrences) cycleAt(at int64) int64 {
	cycle := int64(1)
	for _, load := range r.loads {
		if life := load.Life(); life.Start <= at && at < life.End {
			cycle = lcm(cycle, load.Period)
		}
		if cycle == r.cycle {
			break
		}
	}
	return cycle
}

// lcm cannot overflow, because a plan's periods all divide one number.
func lcm(a, b int64) int64 {
	divisor, rest := a, b
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return a / divisor * b
}

func insertSorted(times []int64, at int64) []int64 {
	i, _ := slices.BinarySearch(times, at)
	return slices.Insert(times, i, at)
}

func deleteSorted(times []int64, at int64) []int64 {
	i, _ := slices.BinarySearch(times, at)
	return slices.Delete(times, i, i+1)
}

// firstAfter returns the first of the sorted times that is after from, or Forever.
func firstAfter(times []int64, from int64) int64 {
	i, _ := slices.BinarySearch(times, from+1)
	if i == len(times) {
		return Forever
	}
	return times[i]
}
