package when

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

const day = 24 * time.Hour

// units holds every spelling of a unit. Months and years are absent, as they have no fixed length.
var units = map[string]time.Duration{
	"ms": time.Millisecond,
	"s":  time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": day, "day": day, "days": day,
	"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
}

var lengthPart = regexp.MustCompile(`^(\d+(?:\.\d*)?|\.\d+) ?([a-z]*) ?`)

// ParseLength reads a positive length of time, like 90m, 1h30m, 1.5h, 7d or
// "2 weeks". A day is always 24 hours. A number with no unit is an error.
func ParseLength(text string) (time.Duration, error) {
	length, err := parseLength(text)
	if err == nil && length == 0 {
		err = errors.New("it must be more than zero")
	}
	if err != nil {
		return 0, fmt.Errorf("%.80q is not a length of time: %w", text, err)
	}
	return length, nil
}

func parseLength(text string) (time.Duration, error) {
	rest, err := normalize(text)
	if err != nil {
		return 0, err
	}
	if strings.HasPrefix(rest, "-") {
		return 0, errors.New("it must be more than zero")
	}
	rest = strings.TrimPrefix(rest, "+")

	nanoseconds := new(big.Rat)
	for isFirst := true; isFirst || rest != ""; isFirst = false {
		part := lengthPart.FindStringSubmatch(rest)
		if part == nil {
			return 0, errors.New("write it like 90m, 6h, 1h30m or 7d")
		}
		number, unitName := part[1], part[2]
		rest = rest[len(part[0]):]

		unit, isKnown := units[unitName]
		switch {
		case unitName == "" && rest == "":
			return 0, fmt.Errorf("%[1]s needs a unit, as in %[1]sm, %[1]sh or %[1]sd", number)
		case unitName == "":
			return 0, errors.New("write it like 90m, 6h, 1h30m or 7d")
		case !isKnown:
			return 0, fmt.Errorf("the unit %q is not one of s, m, h, d and w", unitName)
		}
		amount, _ := new(big.Rat).SetString(number) // The pattern admits only decimal numbers.
		nanoseconds.Add(nanoseconds, amount.Mul(amount, big.NewRat(int64(unit), 1)))
	}

	if !nanoseconds.IsInt() {
		return 0, errFinerThanMillisecond
	}
	if !nanoseconds.Num().IsInt64() {
		return 0, errors.New("it is over 292 years")
	}
	length := time.Duration(nanoseconds.Num().Int64())
	if length%time.Millisecond != 0 {
		return 0, errFinerThanMillisecond
	}
	return length, nil
}

var errFinerThanMillisecond = errors.New("it is not a whole number of milliseconds")

// FormatLength writes a length as [ParseLength] reads it, like 7d or 1h30m.
func FormatLength(length time.Duration) string {
	var text strings.Builder
	for _, name := range []string{"d", "h", "m", "s", "ms"} {
		if count := length / units[name]; count > 0 {
			fmt.Fprintf(&text, "%d%s", count, name)
			length %= units[name]
		}
	}
	if text.Len() == 0 {
		return "0s"
	}
	return text.String()
}
