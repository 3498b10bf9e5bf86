package when

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	clockForm  = regexp.MustCompile(`^(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?([ap]m\b)? ?(.*)$`)
	offsetForm = regexp.MustCompile(`^([+-])(\d\d)(?::?(\d\d))?$`)
	zoneForm   = regexp.MustCompile(`^[a-z]{3,5}$`)
)

// A clock is a time of day, with the zone if one was written.
type clock struct {
	sinceMidnight time.Duration
	// fixedZone is set by Z, UTC or an offset.
	fixedZone *time.Location
	// abbreviation is a name like CET. Such names are not unique, so only the local zone's count.
	abbreviation string
}

func parseClock(text string) (clock, error) {
	switch text {
	case "noon":
		return clock{sinceMidnight: 12 * time.Hour}, nil
	case "midnight":
		return clock{}, errors.New("midnight could start the day or end it; write 00:00 or 24:00")
	}
	fields := clockForm.FindStringSubmatch(text)
	if fields == nil {
		return clock{}, errUnknownForm
	}
	hour, minute, second := number(fields[1]), number(fields[2]), number(fields[3])
	fraction, halfOfDay, zone := fields[4], fields[5], fields[6]

	switch hasMinutes := fields[2] != ""; {
	case !hasMinutes && halfOfDay == "" && zone == "":
		return clock{}, fmt.Errorf("a bare number is no time of day; write it like %d:00", min(hour, 23))
	case !hasMinutes && halfOfDay == "":
		return clock{}, errUnknownForm
	case halfOfDay != "" && (hour < 1 || hour > 12):
		return clock{}, errors.New("with am or pm the hour is from 1 to 12")
	case halfOfDay == "am":
		hour %= 12
	case halfOfDay == "pm":
		hour = hour%12 + 12
	}
	nanoseconds := number((fraction + "000000000")[:9])
	read := clock{sinceMidnight: time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanoseconds)}
	if minute > 59 || second > 59 || read.sinceMidnight > day {
		return clock{}, errors.New("there is no such time of day")
	}
	err := read.setZone(zone)
	return read, err
}

func (c *clock) setZone(text string) error {
	switch offset := offsetForm.FindStringSubmatch(text); {
	case text == "":
	case text == "z" || text == "utc" || text == "gmt":
		c.fixedZone = time.UTC
	case offset != nil:
		hours, minutes := number(offset[2]), number(offset[3])
		if hours > 23 || minutes > 59 {
			return fmt.Errorf("no zone has the offset %s", text)
		}
		seconds := hours*3600 + minutes*60
		if offset[1] == "-" {
			seconds = -seconds
		}
		c.fixedZone = time.FixedZone("", seconds)
	case zoneForm.MatchString(text):
		c.abbreviation = strings.ToUpper(text)
	default:
		return errUnknownForm
	}
	return nil
}

// hasPassed reports whether a reading of this clock lies before now.
func (c clock) hasPassed(reading, now time.Time) bool {
	if c.fixedZone != nil {
		now = now.In(c.fixedZone)
	}
	return reading.Before(readingOf(now))
}

// resolve returns the one moment at which this clock has the reading.
func (c clock) resolve(reading time.Time, local *time.Location) (time.Time, error) {
	if c.fixedZone != nil {
		return momentsAt(reading, c.fixedZone)[0], nil
	}
	moments := momentsAt(reading, local)
	if len(moments) == 0 {
		return time.Time{}, fmt.Errorf("the clocks go forward on %s and skip %s", reading.Format(time.DateOnly), reading.Format("15:04"))
	}
	if c.abbreviation != "" {
		localName := moments[0].Format("MST")
		moments = slices.DeleteFunc(moments, func(moment time.Time) bool { return moment.Format("MST") != c.abbreviation })
		if len(moments) == 0 {
			return time.Time{}, fmt.Errorf("the local zone is then %s and not %s; give an offset like +01:00", localName, c.abbreviation)
		}
	}
	if len(moments) > 1 {
		return time.Time{}, fmt.Errorf("the clocks go back, so it comes twice; write %s or %s",
			moments[0].Format(time.RFC3339), moments[1].Format(time.RFC3339))
	}
	return moments[0], nil
}

// readingOf returns what a clock in t's zone shows at t. A reading is kept as a
// time in UTC, where every day has 24 hours.
func readingOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// momentsAt returns the moments at which a clock in the zone has the reading, in
// order. Near a clock change there may be none, or two.
func momentsAt(reading time.Time, zone *time.Location) []time.Time {
	var moments []time.Time
	for _, nearby := range []time.Time{reading.Add(-day), reading, reading.Add(day)} {
		_, offset := nearby.In(zone).Zone()
		moment := reading.Add(-time.Duration(offset) * time.Second).In(zone)
		if readingOf(moment).Equal(reading) && !slices.ContainsFunc(moments, moment.Equal) {
			moments = append(moments, moment)
		}
	}
	return moments
}

// FirstShift returns the first time that lies whole periods after start and
// after a clock change in start's zone, if that is within a year of start.
// From there on a repeat shows another time of day than people expect.
func FirstShift(start time.Time, period time.Duration) (shifted time.Time, found bool) {
	_, firstOffset := start.Zone()
	horizon := start.AddDate(1, 0, 0)
	for shifted = start; period > 0; {
		_, change := shifted.ZoneBounds()
		if change.IsZero() || change.After(horizon) {
			break
		}
		// ZoneBounds can give the time itself at the end of a leap year, so always move on.
		periods := max((change.Sub(shifted)-1)/period+1, 1)
		shifted = shifted.Add(periods * period)
		if _, offset := shifted.Zone(); offset != firstOffset {
			return shifted, true
		}
	}
	return time.Time{}, false
}
