package reservation

import (
	"math"
	"time"

	"github.com/allot/allot/internal/booking/planner"
)

// millis rounds d up to milliseconds, or down if it is negative.
func millis(d time.Duration) int64 {
	return d.Milliseconds() + int64(min(max(d%time.Millisecond, -1), 1))
}

// duration stops at the longest Duration.
func duration(ms int64) time.Duration {
	const most = math.MaxInt64 / int64(time.Millisecond)
	return time.Duration(min(max(ms, -most), most)) * time.Millisecond
}

var firstTime, lastTime = time.UnixMilli(math.MinInt64), time.UnixMilli(math.MaxInt64)

// floor rounds t down to Unix milliseconds. The zero Time is 0.
func floor(t time.Time) int64 {
	switch {
	case t.IsZero():
		return 0
	case t.Before(firstTime):
		return math.MinInt64
	case t.After(lastTime):
		return math.MaxInt64
	}
	return t.UnixMilli()
}

// ceil is floor, rounding up.
func ceil(t time.Time) int64 {
	ms := floor(t)
	if t.Nanosecond()%int(time.Millisecond) != 0 && ms < math.MaxInt64 {
		ms++
	}
	return ms
}

// between returns the milliseconds that meet the time from from until just before
// to, of those that a plan covers. A zero time leaves that end open.
func between(from, to time.Time) planner.Span {
	span := planner.Span{Start: planner.Clamp(floor(from)), End: planner.Clamp(ceil(to))}
	if from.IsZero() {
		span.Start = -planner.MaxTime
	}
	if to.IsZero() {
		span.End = planner.MaxTime
	}
	return span
}

func instant(ms int64) time.Time { return time.UnixMilli(ms).UTC() }
