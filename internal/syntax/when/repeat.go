package when

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/allot/allot/internal/syntax/units"
)

const week = 7 * day

// A Repeat says how often something happens.
type Repeat struct {
	// Period is zero for what happens once.
	Period time.Duration
	// Days, if there are any, are those of each week on which it happens, from
	// Sunday on. The period is then a week.
	Days []time.Weekday
}

var (
	weekdays = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
	weekend  = []time.Weekday{time.Sunday, time.Saturday}

	namedPeriods = map[string]time.Duration{"hour": time.Hour, "hourly": time.Hour, "day": day, "daily": day, "week": week, "weekly": week}

	dayRangeSign = regexp.MustCompile(` ?[-–] ?| to `)
	daySeparator = regexp.MustCompile(`[ ,;/&+]+(?:and )?`)
)

// ParseRepeat reads a length like 7d, or days of the week: weekdays, weekends, or a
// list like "mon,wed,fri" or "mon-thu".
func ParseRepeat(text string) (Repeat, error) {
	words, err := normalize(text)
	if err != nil || words == "" || words[0] < 'a' || words[0] > 'z' {
		period, err := BookableLength(text)
		return Repeat{Period: period}, err
	}
	if period, isNamed := namedPeriods[words]; isNamed {
		return Repeat{Period: period}, nil
	}
	repeat := Repeat{Period: week}
	for _, item := range daySeparator.Split(dayRangeSign.ReplaceAllString(strings.TrimRight(words, " ,;"), "-"), -1) {
		days := daysNamed(item)
		if days == nil {
			return Repeat{}, fmt.Errorf("%.40q is no day of the week; write a length like 7d, weekdays, weekends, or days like mon,wed,fri", item)
		}
		repeat.Days = append(repeat.Days, days...)
	}
	slices.Sort(repeat.Days)
	repeat.Days = slices.Compact(repeat.Days)
	return repeat, nil
}

// daysNamed returns the days of one item of a list, or nil if it names none.
func daysNamed(item string) []time.Weekday {
	switch strings.TrimSuffix(item, "s") {
	case "weekday":
		return weekdays
	case "weekend":
		return weekend
	}
	firstName, lastName, isRange := strings.Cut(item, "-")
	if !isRange {
		lastName = firstName
	}
	first, hasFirst := weekdayNamed(firstName)
	last, hasLast := weekdayNamed(lastName)
	if !hasFirst || !hasLast {
		return nil
	}
	var days []time.Weekday
	for later := range (last-first+7)%7 + 1 {
		days = append(days, (first+later)%7)
	}
	return days
}

func weekdayNamed(word string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if namesWeekday(strings.TrimSuffix(word, "s"), weekday) {
			return weekday, true
		}
	}
	return 0, false
}

// String returns text that [ParseRepeat] reads, like "7d", "weekday" or "Mon,Wed".
func (r Repeat) String() string {
	switch {
	case len(r.Days) == 0:
		return units.FormatLength(r.Period)
	case slices.Equal(r.Days, weekdays):
		return "weekday"
	case slices.Equal(r.Days, weekend):
		return "weekend"
	}
	var names []string
	for fromMonday := range time.Weekday(7) {
		if weekday := (time.Monday + fromMonday) % 7; slices.Contains(r.Days, weekday) {
			names = append(names, weekday.String()[:3])
		}
	}
	return strings.Join(names, ",")
}

// KeepsTimeOfDay reports whether people expect r at one time of day, whatever the clocks do.
func (r Repeat) KeepsTimeOfDay() bool { return r.Period > 0 && r.Period%day == 0 }

// Next returns the first time that is not before now at which r happens, counted
// from start on the clocks of start's zone. It passes over a time that they skip,
// since a repeat that began then would stay at another time of day.
func (r Repeat) Next(start, now time.Time) time.Time {
	step := r.Period
	if len(r.Days) > 0 {
		step = day
	}
	isOnItsDay := func(t time.Time) bool { return len(r.Days) == 0 || slices.Contains(r.Days, t.Weekday()) }
	if !start.Before(now) && isOnItsDay(start) {
		return start
	}
	passed := max(now.Sub(start), 0) / step * step
	if !r.KeepsTimeOfDay() {
		if next := start.Add(passed); !next.Before(now) {
			return next
		}
		return start.Add(passed).Add(step)
	}
	for reading := readingOf(start).Add(max(passed-step, 0)); ; reading = reading.Add(step) {
		moments := momentsAt(reading, start.Location())
		if len(moments) > 0 && !moments[0].Before(now) && isOnItsDay(moments[0]) {
			return moments[0]
		}
	}
}
