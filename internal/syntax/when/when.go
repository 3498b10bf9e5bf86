// Package when reads times and lengths of time as people type them, and writes
// them so that they can be typed back. What could mean two things is an error.
package when

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/allot/allot/internal/syntax/units"
)

// maxText is the length in bytes past which nothing is a time.
const maxText = 200

var errUnknownForm = errors.New(`write it like "2027-01-15 18:00", "tomorrow 9:00", +2h or 2027-01-15T18:00:00Z`)

var (
	bareNumber   = regexp.MustCompile(`^\d+(\.\d*)?$`)
	yearLast     = regexp.MustCompile(`^\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b`)
	relativeForm = regexp.MustCompile(`^(?:(?:now ?)?([+-]) ?|in )(.*)$`)
	dateForm     = regexp.MustCompile(`^(\d{4})[-/](\d{1,2})[-/](\d{1,2})(?:t|,? |$)`)
	dayWordForm  = regexp.MustCompile(`^([a-z]+)(?:,? |$)`)
)

// Parse reads a time. The forms are:
//
//   - RFC 3339, such as 2027-01-15T18:00:00Z;
//   - a day, a time of day, or both, such as "2027-01-15 18:00", "tomorrow 9am",
//     "friday" or 18:00;
//   - "now", or a length from now, such as +2h or "in 3 days".
//
// A time with no zone is in the zone of now. A day alone means its start, and a
// weekday or a time of day alone means the next one. A local time that a clock
// change skips or repeats is an error. The result is in the zone of now.
func Parse(text string, now time.Time) (time.Time, error) { return ParseEnd(text, time.Time{}, now) }

// ParseEnd reads the end of a range, which counts from its start. A weekday or a
// time of day alone is the next one after the start. A length like +2h counts from
// now if that reaches past the start, and otherwise from the start. With a zero
// start it is [Parse].
func ParseEnd(text string, start, now time.Time) (time.Time, error) {
	parsed, err := parse(text, start, now)
	if err == nil && (parsed.Unix() <= 0 || parsed.UTC().Year() > 9998) {
		err = errors.New("it must be after the start of 1970 and before the year 9999")
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("cannot read the time %.80q: %w", text, err)
	}
	return parsed.In(now.Location()), nil
}

// normalize returns text in lower case, with single spaces between its words.
func normalize(text string) (string, error) {
	if len(text) > maxText {
		return "", fmt.Errorf("it is longer than %d bytes", maxText)
	}
	return strings.ToLower(strings.Join(strings.Fields(text), " ")), nil
}

func parse(text string, start, now time.Time) (time.Time, error) {
	text, err := normalize(text)
	switch {
	case err != nil:
		return time.Time{}, err
	case text == "":
		return time.Time{}, errUnknownForm
	case text == "now":
		return now, nil
	case bareNumber.MatchString(text):
		return time.Time{}, fmt.Errorf("a bare number could mean several things; %w", errUnknownForm)
	case yearLast.MatchString(text):
		return time.Time{}, errors.New("the day and the month could be either way round; write the date like 2027-01-15")
	}

	if relative := relativeForm.FindStringSubmatch(text); relative != nil {
		length, err := wholeMilliseconds(relative[2])
		if relative[1] == "-" {
			length = -length
		}
		if strings.HasPrefix(text, "+") && !now.Add(length).After(start) {
			return start.Add(length), err
		}
		return now.Add(length), err
	}
	if _, err := units.ParseLength(text); err == nil {
		return time.Time{}, fmt.Errorf("it is a length; for that long from now, write +%s, and for that long ago, -%[1]s", text)
	}
	earliest := now
	if !start.IsZero() {
		earliest = start.Add(time.Nanosecond).In(now.Location())
	}
	return parseDayAndClock(text, earliest, now)
}

// parseDayAndClock reads a day, a time of day, or one and then the other. Words
// that apply again and again mean the first time that is not before earliest.
func parseDayAndClock(text string, earliest, now time.Time) (time.Time, error) {
	named, rest, err := cutDay(text, earliest, now)
	if err != nil {
		return time.Time{}, err
	}
	if rest == "" {
		return named.start(earliest), nil
	}
	clock, err := parseClock(strings.TrimPrefix(rest, "at "))
	if err != nil {
		return time.Time{}, err
	}

	reading := named.date.Add(clock.sinceMidnight)
	if named.recursAfter > 0 && clock.hasPassed(reading, earliest) {
		reading = reading.Add(named.recursAfter)
	}
	return clock.resolve(reading, now.Location())
}

// A namedDay is the day that the start of a text names.
type namedDay struct {
	// date is the day's midnight, as a reading of a clock: see [readingOf].
	date time.Time
	// recursAfter is how much later the same words apply again, or zero if they never do.
	recursAfter time.Duration
}

// start returns the first moment of the day. A weekday alone is never today.
func (d namedDay) start(now time.Time) time.Time {
	midnight := d.date
	if midnight.Before(readingOf(now)) {
		midnight = midnight.Add(d.recursAfter)
	}
	// In some zones a clock change skips midnight, and the day starts at 01:00.
	for {
		if moments := momentsAt(midnight, now.Location()); len(moments) > 0 {
			return moments[0]
		}
		midnight = midnight.Add(15 * time.Minute)
	}
}

// cutDay reads the day at the start of text. With no day there, it is that of
// earliest or, once the time of day has passed, the next.
func cutDay(text string, earliest, now time.Time) (named namedDay, rest string, err error) {
	if fields := dateForm.FindStringSubmatch(text); fields != nil {
		year, month, dayOfMonth := number(fields[1]), time.Month(number(fields[2])), number(fields[3])
		date := time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
		if date.Month() != month || date.Day() != dayOfMonth {
			return namedDay{}, "", errors.New("there is no such date; the order is year, month, day")
		}
		return namedDay{date: date}, text[len(fields[0]):], nil
	}

	today, firstDay := readingOf(now).Truncate(day), readingOf(earliest).Truncate(day)
	if fields := dayWordForm.FindStringSubmatch(text); fields != nil {
		word, rest := fields[1], text[len(fields[0]):]
		if days, isDay := daysFromToday[word]; isDay {
			return namedDay{date: today.AddDate(0, 0, days)}, rest, nil
		}
		for days := range 7 {
			if date := firstDay.AddDate(0, 0, days); namesWeekday(word, date.Weekday()) {
				return namedDay{date: date, recursAfter: 7 * day}, rest, nil
			}
		}
	}
	return namedDay{date: firstDay, recursAfter: day}, text, nil
}

// namesWeekday reports whether a word in lower case is a day's name, or three or more letters of it.
func namesWeekday(word string, weekday time.Weekday) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(weekday.String()), word)
}

var daysFromToday = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}

// number reads digits that a pattern has matched. No digits are zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Format writes t in its own zone, like "2027-01-15 18:00 CET". It has seconds
// only if they are not zero.
func Format(t time.Time) string {
	if t.Second() == 0 && t.Nanosecond() == 0 {
		return t.Format("2006-01-02 15:04 MST")
	}
	return t.Format("2006-01-02 15:04:05.999 MST")
}
