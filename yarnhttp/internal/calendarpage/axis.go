package calendarpage

import (
	"math"
	"time"
)

// maxSlots is how many labels fit side by side on a telephone.
const maxSlots = 8

// An axis is a time that is divided into slots which start at round local times.
type axis struct {
	start, end time.Time
	Slots      []slot
}

// A slot is one column of an axis.
type slot struct {
	start, end time.Time
	place
	// Label names the slot, and Context its day or year where that changes.
	Label, Context string
}

// A place is where something lies on an axis, in percent.
type place struct{ Left, Width float64 }

// A slotLength counts on the wall clock, so that slots stay round across a clock change.
type slotLength struct{ months, days, hours int }

var slotLengths = []slotLength{
	{hours: 1}, {hours: 2}, {hours: 3}, {hours: 4}, {hours: 6}, {hours: 12}, {days: 1}, {days: 2}, {days: 4}, {days: 7}, {days: 14},
	{months: 1}, {months: 2}, {months: 6}, {months: 12}, {months: 60}, {months: 600}, {months: 24_000},
}

// newAxis returns the finest axis that covers a time, in the zone of its start.
func newAxis(start, end time.Time) axis {
	var slots []slot
	for _, length := range slotLengths {
		slots = length.cover(start, end)
		if !slots[len(slots)-1].end.Before(end) {
			break
		}
	}
	a := axis{start: slots[0].start, end: slots[len(slots)-1].end, Slots: slots}
	for i := range slots {
		slots[i].place = a.placeOf(slots[i].start, slots[i].end)
	}
	return a
}

// cover returns slots from the one that holds start until end, or as many of those as fit.
func (l slotLength) cover(start, end time.Time) (slots []slot) {
	year, month, day := start.Date()
	hour, label, context := 0, "Mon 2", "Jan"
	switch {
	case l.months > 0:
		day, label, context = 1, "Jan", "2006"
	case l.hours > 0:
		hour, label, context = start.Hour()/l.hours*l.hours, "15:04", "Mon 2"
	}
	edge := func(n int) time.Time {
		return time.Date(year, month+time.Month(n*l.months), day+n*l.days, hour+n*l.hours, 0, 0, 0, start.Location())
	}
	var lastContext string
	for n := 0; n < maxSlots && (len(slots) == 0 || edge(n).Before(end)); n++ {
		next := slot{start: edge(n), end: edge(n + 1), Label: edge(n).Format(label)}
		if !next.end.After(next.start) {
			continue // The clocks skip this hour.
		}
		if text := next.start.Format(context); text != lastContext {
			next.Context, lastContext = text, text
		}
		slots = append(slots, next)
	}
	return slots
}

// percent returns where a time lies, or the nearer edge if it lies outside.
func (a axis) percent(t time.Time) float64 {
	fraction := float64(t.UnixMilli()-a.start.UnixMilli()) / float64(a.end.UnixMilli()-a.start.UnixMilli())
	return 100 * min(max(fraction, 0), 1)
}

func (a axis) placeOf(start, end time.Time) place {
	left := a.percent(start)
	return place{Left: twoPlaces(left), Width: twoPlaces(a.percent(end) - left)}
}

func twoPlaces(number float64) float64 { return math.Round(number*100) / 100 }
