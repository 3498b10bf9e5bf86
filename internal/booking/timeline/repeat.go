package timeline

// Day and Week are lengths of time on a wall clock, where every day has 24 hours.
const (
	Day  = 24 * 60 * 60 * 1000
	Week = 7 * Day
)

// A Repeat says how often something happens: Times times, Period apart. With
// no Period it happens once. The last occurrence comes before Forever.
type Repeat struct {
	Period, Times int64
	// local is nil unless the period is counted on a wall clock.
	local *schedule
}

// Once is the Repeat of what happens once.
var Once = Repeat{Times: 1}

// A schedule has the starts of a repeat that follows the clocks of a zone.
type schedule struct {
	zone *Zone
	// start is when the first occurrence starts, and wall is the reading of the
	// clock that the others are counted from. If the clocks skipped that reading,
	// they show another at start.
	start, wall int64
	// within has how far into each period an occurrence starts. The first is 0.
	within []int64
}

// Every returns the repeat without end of a fixed period.
func Every(period int64) Repeat { return Repeat{Period: period, Times: Forever / period} }

// Every returns the repeat without end that first starts at the given time, and
// then whenever the zone's clocks show the same time a period later. The period
// is whole days. With any weekdays it is a week, and the repeat happens on each of
// them and on the day of its start.
func (z *Zone) Every(period, start int64, weekdays Weekdays) Repeat {
	local := &schedule{zone: z, start: start, wall: z.Wall(start), within: []int64{0}}
	for later := int64(Day); later < Week; later += Day {
		if weekdays.Has(local.wall + later) {
			local.within = append(local.within, later)
		}
	}
	return Repeat{Period: period, Times: Forever / period * int64(len(local.within)), local: local}
}

// Weekdays is a set with a bit for each day of the week, from Sunday up.
type Weekdays uint8

// Has reports whether a reading of a wall clock lies on one of the days.
func (w Weekdays) Has(wall int64) bool {
	const thursday = 4 // That was the first day of 1970.
	return w>>floorMod(floorDiv(wall, Day)+thursday, 7)&1 == 1
}

// perPeriod returns how many occurrences one period has.
func (r Repeat) perPeriod() int64 {
	if r.local == nil {
		return 1
	}
	return int64(len(r.local.within))
}

// wallOf returns the reading of the clock at which an occurrence of a local repeat starts.
func (r Repeat) wallOf(number int64) int64 {
	count := r.perPeriod()
	return r.local.wall + number/count*r.Period + r.local.within[number%count]
}

// Shift returns how long after the first occurrence the numbered one comes. The
// first has the number 0.
func (r Repeat) Shift(number int64) int64 {
	if r.local == nil {
		return number * r.Period
	}
	return r.localShift(number)
}

func (r Repeat) localShift(number int64) int64 {
	if number <= 0 {
		return 0
	}
	return r.local.zone.Instant(r.wallOf(number)) - r.local.start
}

// Before returns how many occurrences would come less than shift after the first,
// if they never ended. For none it may return less than zero.
func (r Repeat) Before(shift int64) int64 {
	if r.local == nil {
		return ceilDiv(shift, r.Period)
	}
	return r.localBefore(shift)
}

func (r Repeat) localBefore(shift int64) int64 {
	if shift <= 0 {
		return 0
	}
	// Counting on the wall clock is right, except close to a clock change.
	elapsed := max(r.local.zone.Wall(r.local.start+shift)-r.local.wall, 0)
	count := elapsed / r.Period * r.perPeriod()
	for _, within := range r.local.within {
		if within < elapsed%r.Period {
			count++
		}
	}
	for count > 0 && r.localShift(count-1) >= shift {
		count--
	}
	for r.localShift(count) < shift {
		count++
	}
	return count
}

// Only returns the repeat of some occurrences, of which there is at least one.
func (r Repeat) Only(numbers Span) Repeat {
	if numbers.Length() == 1 {
		return Once
	}
	only := Repeat{Period: r.Period, Times: numbers.Length()}
	if r.local == nil {
		return only
	}
	only.local = &schedule{zone: r.local.zone, start: r.local.start + r.Shift(numbers.Start), wall: r.wallOf(numbers.Start)}
	for i := range r.perPeriod() {
		only.local.within = append(only.local.within, r.wallOf(numbers.Start+i)-only.local.wall)
	}
	return only
}

// ShortestGap returns the least time from the start of one occurrence to that of
// the next, or the period if there is no next.
func (r Repeat) ShortestGap() int64 {
	shortest := r.Period
	if r.local == nil {
		return shortest
	}
	consider := func(numbers Span) {
		for number := max(numbers.Start, 1); number < min(numbers.End, r.Times); number++ {
			shortest = min(shortest, r.Shift(number)-r.Shift(number-1))
		}
	}
	consider(Span{1, 2*r.perPeriod() + 2})
	for _, change := range r.local.zone.changesAfter(r.local.start - Day) {
		next := r.Before(change - r.local.start)
		consider(Span{next, next + 2})
	}
	return shortest
}

// longestGap bounds the time from the start of one occurrence to that of the next.
func (r Repeat) longestGap() int64 {
	if r.local == nil {
		return r.Period
	}
	return r.Period + 2*maxJump
}

// Meeting returns the numbers of the occurrences of first that meet the time during.
func (r Repeat) Meeting(first, during Span) Span {
	if r.Period > 0 {
		return Span{
			Start: max(r.Before(during.Start-first.End+1), 0),
			End:   min(r.Before(during.End-first.Start), r.Times),
		}
	}
	if first.Start < during.End && first.End > during.Start {
		return Span{0, 1}
	}
	return Span{}
}

// Last returns how long after the first occurrence the last one comes.
func (r Repeat) Last() int64 { return r.Shift(r.Times - 1) }

// Cover returns the time from the start of first to the end of its last occurrence.
func (r Repeat) Cover(first Span) Span { return Span{first.Start, min(first.End+r.Last(), Forever)} }

// since returns the number of the first occurrence of first that starts at or
// after a time, and what is left by then of the one before it.
func (r Repeat) since(first Span, at int64) (number int64, underWay Span) {
	if at <= first.Start {
		return 0, Span{}
	}
	number = 1
	if r.Period > 0 {
		number = min(r.Before(at-first.Start), r.Times)
	}
	return number, Span{at, first.End + r.Shift(number-1)}
}
