package timeline

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"unique"
)

// Limits on a zone. No real one comes near them.
const (
	maxClockChanges = 4000
	// maxJump bounds an offset, and how far one change moves the clocks.
	maxJump = Day
)

// A Zone is the clock changes of a time zone, of which there is a last. It does
// not change once made.
type Zone struct {
	// Changes has the times at which the offset changes, in order.
	Changes []int64
	// Offsets has how far the clocks are ahead of UTC before each change, and then after the last.
	Offsets []int64

	// turns has, for each change, the first reading of the clock that counts as after it.
	turns []int64
	// rules is equal for zones with the same changes and offsets.
	rules unique.Handle[string]
}

// NewZone checks a list of clock changes, and returns their zone.
func NewZone(changes, offsets []int64) (*Zone, error) {
	if len(offsets) != len(changes)+1 || len(changes) > maxClockChanges {
		return nil, fmt.Errorf("it has %d offsets for %d clock changes, of which the limit is %d", len(offsets), len(changes), maxClockChanges)
	}
	if slices.Min(offsets) < -maxJump || slices.Max(offsets) > maxJump {
		return nil, errors.New("it is more than a day from UTC")
	}
	z := &Zone{Changes: changes, Offsets: offsets}
	rules := appendNumbers(nil, offsets...)
	earliest := int64(-Forever / 2)
	for i, change := range changes {
		before, after := offsets[i], offsets[i+1]
		if change < earliest || change > Forever/2 || max(after-before, before-after) > maxJump {
			return nil, errors.New("its clocks change twice within two days, or by more than a day")
		}
		z.turns = append(z.turns, change+max(before, after))
		rules = appendNumbers(rules, change)
		earliest = change + 2*maxJump
	}
	z.rules = unique.Make(string(rules))
	return z, nil
}

// Equal reports whether the clocks of z and other always agree.
func (z *Zone) Equal(other *Zone) bool { return z.rules == other.rules }

// Wall returns what the clocks show at a time.
func (z *Zone) Wall(at int64) int64 { return at + z.Offsets[countUpTo(z.Changes, at)] }

// Instant returns when the clocks have a reading. If they have it twice, that is
// the first time. If they skip it, it is when they would have had it unchanged.
func (z *Zone) Instant(wall int64) int64 { return wall - z.Offsets[countUpTo(z.turns, wall)] }

// changesAfter returns the changes that come after a time.
func (z *Zone) changesAfter(at int64) []int64 { return z.Changes[countUpTo(z.Changes, at):] }

// AlikeStarts divides starts into stretches, in order. Repeats of one period that
// start in the same stretch have their occurrences at the same distances. With any
// weekdays, the starts on other days are left out.
func (z *Zone) AlikeStarts(starts Span, period int64, weekdays Weekdays) []Span {
	// The distances depend on the offset at the start, on its day of the week, and on
	// which side of each later change the occurrence of that day falls.
	var readings []int64
	if weekdays != 0 {
		period = Day
		readings = append(readings, 0)
	}
	for _, turn := range z.turns[countUpTo(z.Changes, starts.Start):] {
		if reading := floorMod(turn, period); !slices.Contains(readings, reading) {
			readings = append(readings, reading)
		}
	}
	var stretches []Span
	for start := starts.Start; start < starts.End; {
		wall := z.Wall(start)
		end := min(starts.End, firstAfter(z.Changes, start))
		for _, reading := range readings {
			end = min(end, start+period-floorMod(wall-reading, period))
		}
		if weekdays == 0 || weekdays.Has(wall) {
			stretches = append(stretches, Span{start, end})
		}
		start = end
	}
	return stretches
}

// countUpTo returns how many of the sorted times are at or before the given one.
func countUpTo(times []int64, at int64) int {
	return sort.Search(len(times), func(i int) bool { return times[i] > at })
}

// firstAfter returns the first of the sorted times that is after from, or Forever.
func firstAfter(times []int64, from int64) int64 {
	if i := countUpTo(times, from); i < len(times) {
		return times[i]
	}
	return Forever
}
