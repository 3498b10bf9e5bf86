package calendarpage

import (
	"slices"
	"strings"
	"time"

	"github.com/allot/allot/internal/booking/calendarview"
	sdk "github.com/allot/allot/sdk/v1"
)

// A clock writes times for someone whose present, and zone, are those of now.
type clock struct{ now time.Time }

// Now writes the present.
func (c clock) Now() string { return c.At(c.now) }

// At writes a time, like "Fri 15 Jan 09:00".
func (c clock) At(t time.Time) string {
	t = t.In(c.now.Location())
	if t.Year() != c.now.Year() {
		return t.Format("Mon 2 Jan 2006 ") + timeOfDay(t)
	}
	return t.Format("Mon 2 Jan ") + timeOfDay(t)
}

// Range writes two times, without the second's day if that is the first's.
func (c clock) Range(start, end time.Time) string {
	return c.At(start) + " – " + c.after(start, end)
}

// after writes a time for someone who has the day of an earlier one in mind.
func (c clock) after(earlier, t time.Time) string {
	t = t.In(c.now.Location())
	if t.Format(time.DateOnly) == earlier.In(t.Location()).Format(time.DateOnly) {
		return timeOfDay(t)
	}
	return c.At(t)
}

// timeOfDay adds the zone's abbreviation in an hour that comes twice.
func timeOfDay(t time.Time) string {
	text := t.Format("15:04")
	if t.Add(time.Hour).Format("15:04") == text || t.Add(-time.Hour).Format("15:04") == text {
		return t.Format("15:04 MST")
	}
	return text
}

// resourceNames returns the names of some amounts, with gpus first since people come for those.
func resourceNames(amounts sdk.ResourceQuantities) []string {
	var gpus, others []string
	for name := range amounts.All() {
		if strings.Contains(name, "gpu") {
			gpus = append(gpus, name)
		} else {
			others = append(others, name)
		}
	}
	return slices.Concat(gpus, others)
}

// describeSize writes amounts like "4 gpus, 64 GiB mem".
func describeSize(amounts sdk.ResourceQuantities) string {
	var list []string
	for _, name := range resourceNames(amounts) {
		amount := calendarview.FormatAmount(name, amounts.Get(name))
		if amount == "1" && (name == "gpus" || name == "cpus") {
			name = strings.TrimSuffix(name, "s")
		}
		list = append(list, amount+" "+name)
	}
	return strings.Join(list, ", ")
}
