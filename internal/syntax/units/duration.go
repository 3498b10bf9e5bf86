package units

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

const (
	durationPart = `(\d+\.?\d*|\.\d+) *([^\d. ]+) *`
	day          = 24 * time.Hour
)

var (
	wholeDuration = regexp.MustCompile(`^(?:` + durationPart + `)+$`)
	durationParts = regexp.MustCompile(durationPart)
)

// hoursIn has the units that time.ParseDuration lacks.
var hoursIn = map[string]time.Duration{"d": day / time.Hour, "w": 7 * day / time.Hour}

// Duration reads a length of time as time.ParseDuration does, and also takes d
// for 24 hours, w for 7 days, and spaces between the parts, as in "1d 12h". A
// bare number other than 0 is an error.
func Duration(text string) (time.Duration, error) {
	trimmed := strings.TrimSpace(text)
	if length, err := time.ParseDuration(trimmed); err == nil {
		return length, nil
	}
	unsigned, isNegative := strings.CutPrefix(trimmed, "-")
	if !isNegative {
		unsigned = strings.TrimPrefix(unsigned, "+")
	}
	length, ok := sumOfParts(unsigned)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a length of time under 292 years, in w, d, h, m, s or ms, like 90m or 2d", text)
	}
	if isNegative {
		return -length, nil
	}
	return length, nil
}

func sumOfParts(text string) (sum time.Duration, ok bool) {
	if !wholeDuration.MatchString(text) {
		return 0, false
	}
	for _, part := range durationParts.FindAllStringSubmatch(text, -1) {
		number, unit := part[1], part[2]
		factor := time.Duration(1)
		if hours, isLong := hoursIn[unit]; isLong {
			unit, factor = "h", hours
		}
		length, err := time.ParseDuration(number + unit)
		if err != nil || length > (math.MaxInt64-sum)/factor {
			return 0, false
		}
		sum += length * factor
	}
	return sum, true
}
