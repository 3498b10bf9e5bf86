package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

const day = 24 * time.Hour

// lengthUnits holds every spelling of a unit. Months and years are absent, as they have no fixed length.
var lengthUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, "ms": time.Millisecond,
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": day, "day": day, "days": day,
	"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
}

var (
	lengthPart = regexp.MustCompile(`^(\d+(?:\.\d*)?|\.\d+)\s*([\pL]*)\s*`)

	errLengthForm = errors.New("write it like 90m, 6h, 1h30m or 7d")
	errTooLong    = errors.New("it is over 292 years")
)

// ParseLength reads a length of time, like 90m, 1h30m, 1.5h, "1d 12h" or
// "2 Weeks", and all that time.ParseDuration does. A day is always 24 hours.
// A bare number other than 0 is an error. The error gives only the cause, so
// that the caller can name the input in its own terms.
func ParseLength(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if length, err := time.ParseDuration(text); err == nil {
		return length, nil
	}
	if unsigned, isNegative := strings.CutPrefix(text, "-"); isNegative {
		length, err := sumOfParts(unsigned)
		return -length, err
	}
	return sumOfParts(strings.TrimPrefix(text, "+"))
}

func sumOfParts(text string) (time.Duration, error) {
	var sum time.Duration
	for isFirst := true; isFirst || text != ""; isFirst = false {
		part := lengthPart.FindStringSubmatch(text)
		if part == nil {
			return 0, errLengthForm
		}
		number, unitName := part[1], part[2]
		text = text[len(part[0]):]

		unit, isKnown := lengthUnits[unitName]
		switch {
		case unitName == "" && text == "":
			return 0, fmt.Errorf("%.20[1]s needs a unit, as in %.20[1]sm, %.20[1]sh or %.20[1]sd", number)
		case unitName == "":
			return 0, errLengthForm
		case !isKnown:
			return 0, fmt.Errorf("the unit %.20q is not one of ms, s, m, h, d and w", unitName)
		}
		length, fits := multiply(number, unit)
		if !fits || length > math.MaxInt64-sum {
			return 0, errTooLong
		}
		sum += length
	}
	return sum, nil
}

// multiply has time.ParseDuration read a decimal number of units, in the largest
// unit that it knows.
func multiply(number string, unit time.Duration) (product time.Duration, fits bool) {
	names := map[time.Duration]string{time.Nanosecond: "ns", time.Microsecond: "us", time.Millisecond: "ms", time.Second: "s", time.Minute: "m", time.Hour: "h"}
	known := min(unit, time.Hour)
	factor := unit / known
	length, err := time.ParseDuration(number + names[known])
	return length * factor, err == nil && length <= math.MaxInt64/factor
}

// FormatLength writes a length that is not negative as [ParseLength] reads it,
// like 7d or 1h30m. It drops what is less than a millisecond.
func FormatLength(length time.Duration) string {
	var text strings.Builder
	for _, name := range []string{"d", "h", "m", "s", "ms"} {
		if count := length / lengthUnits[name]; count > 0 {
			fmt.Fprintf(&text, "%d%s", count, name)
			length %= lengthUnits[name]
		}
	}
	if text.Len() == 0 {
		return "0s"
	}
	return text.String()
}
