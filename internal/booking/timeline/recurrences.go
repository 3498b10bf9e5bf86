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
	loads lifeIndex
	// starts and ends change at the times at which their lives begin and end.
	starts, ends *tree
	// zones has the clocks that they follow, and followers counts the loads of each.
	zones     clocks
	followers []int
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
		r.starts, r.ends = newTree(1), newTree(1)
	}
	r.loads.add(load)
	r.periods[load.Period]++
	r.cycle = lcm(r.cycle, load.Period)
	r.countLife(load, 1)
}

func (r *recurrences) remove(load *Load) {
	r.loads.remove(load)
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

// countFollower adds to the number of loads that follow a zone.
func (r *recurrences) countFollower(zone *Zone, sign int) {
	i := slices.IndexFunc(r.zones, zone.Equal)
	if i < 0 {
		i = len(r.zones)
		r.zones = append(r.zones, zone)
		r.followers = append(r.followers, 0)
	}
	r.followers[i] += sign
	if r.followers[i] == 0 {
		r.zones = slices.Concat(r.zones[:i], r.zones[i+1:])
		r.followers = slices.Delete(r.followers, i, i+1)
	}
}

var oneLoad = []int64{1}

// countLife adds sign times a load to what is known of the lives.
func (r *recurrences) countLife(load *Load, sign int64) {
	life := load.Life()
	r.starts.change(life.Start, oneLoad, sign)
	r.ends.change(life.End, oneLoad, sign)
	if load.local != nil {
		r.countFollower(load.local.zone, int(sign))
	}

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
	r.entry[len(peak)] = ceilDiv(2*int64(len(load.Pieces))*load.perPeriod()*rateUnit, load.Period)
	r.lives.add(life, r.entry, sign)
}

// during returns a bound on what the recurrences hold at any time of span, and
// about how many edges they have there: none only if none is alive. The vector
// is good until the next call.
func (r *recurrences) during(span Span) (peak []int64, edges int64) {
	if r.loads.count == 0 {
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
	for load := range r.loads.alive(Span{at, at + 1}) {
		cycle = lcm(cycle, load.Period)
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
