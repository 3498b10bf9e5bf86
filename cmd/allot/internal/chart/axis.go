package chart

import (
	"math"
	"strconv"
	"time"
)

// An axis maps values from low to high onto pixels from start to end.
type axis struct {
	unit       Unit
	low, high  float64
	start, end float64
	step       float64 // It is the distance between marks.
}

const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

// clockSteps are the gaps between marks that suit a clock.
var clockSteps = []float64{
	second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second,
	minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day,
}

// newAxis chooses a round step that cuts the axis into at most the given parts.
func newAxis(unit Unit, low, high, start, end, parts float64) axis {
	if least := math.Abs(low) / 1e12; high-low <= max(least, 1e-9) {
		high = low + max(least, 1)
	}
	gap := (high - low) / parts
	a := axis{unit, low, high, start, end, roundUp(gap)}
	switch clock := unit == Time || unit == Elapsed; {
	case clock && gap > day:
		a.step = roundUp(gap/day) * day
	case clock && gap > second:
		for i := len(clockSteps) - 1; clockSteps[i] >= gap; i-- {
			a.step = clockSteps[i]
		}
	case clock || unit == Count:
		a.step = max(a.step, 1)
	}
	return a
}

// roundUp returns the least of 1, 2 and 5 times a power of ten that is at least v.
func roundUp(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

func (a axis) pixel(v float64) float64 {
	return a.start + (v-a.low)/(a.high-a.low)*(a.end-a.start)
}

func (a axis) marks() []float64 {
	var marks []float64
	for i := math.Ceil(a.low / a.step); i*a.step <= a.high+a.step/1e6; i++ {
		marks = append(marks, i*a.step)
	}
	return marks
}

func (a axis) label(v float64) string {
	switch a.unit {
	case Fraction:
		return number(v*100) + "%"
	case Time:
		return time.UnixMilli(int64(v)).UTC().Format(a.timeLayout())
	case Elapsed:
		return elapsed(v)
	}
	return number(v)
}

func (a axis) timeLayout() string {
	switch {
	case a.step >= day:
		return "2006-01-02"
	case a.step >= minute:
		return "Jan 2 15:04"
	case a.step >= second:
		return "15:04:05"
	}
	return "15:04:05.000"
}

// number prints v in few characters, without the noise of floating point.
func number(v float64) string {
	for _, unit := range []struct {
		size   float64
		suffix string
	}{{1e12, "T"}, {1e9, "G"}, {1e6, "M"}} {
		if math.Abs(v) >= unit.size {
			return strconv.FormatFloat(v/unit.size, 'g', 8, 64) + unit.suffix
		}
	}
	return strconv.FormatFloat(v, 'g', 8, 64)
}

// elapsed prints milliseconds like 1d12h or 1m30s.
func elapsed(ms float64) string {
	if ms <= 0 {
		return number(ms)
	}
	text := ""
	for i, size := range []float64{day, hour, minute, second, 1} {
		if n := math.Floor(ms / size); n > 0 {
			text += number(n) + []string{"d", "h", "m", "s", "ms"}[i]
			ms -= n * size
		}
	}
	return text
}
