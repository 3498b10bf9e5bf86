package calendarpage

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/sdk/v1/reservation"
)

// Limits on what the page shows of what is free.
const (
	chartDays    = 7
	chartColumns = 500
	maxStretches = 40
	maxOutages   = 5
)

// A free is the part of the page that says what is free: now, and over the selected time.
type free struct {
	Figures []figure
	// Chart is nil if there is no resource, or what is free changes too often to draw.
	Chart *chart
	// Stretches are the first in which nothing changes. They have an amount for each figure.
	Stretches     []stretch
	MoreStretches bool
	Outages       []outage
	MoreOutages   int
}

// A figure is how much of one resource is free now.
type figure struct {
	Name, Amount, Capacity string
	Percent                float64
	// Next says when that changes.
	Next string
	// IsShown says that the chart is of this resource.
	IsShown bool
}

type stretch struct {
	When    string
	Amounts []string
}

type outage struct{ ID, Name, When, Less string }

func newFree(plan *reservation.Plan, selection calendarview.Selection, shown string) (f free) {
	capacity, clock := plan.Config().Capacity, clock{selection.Now}
	names := resourceNames(capacity)
	if len(names) == 0 {
		return f
	}
	if !slices.Contains(names, shown) {
		shown = names[0]
	}
	coming, err := plan.Timeline(selection.Now, selection.Now.AddDate(0, 0, chartDays))
	if err != nil {
		coming, _ = plan.Timeline(selection.Now, selection.Now.Add(time.Millisecond)) // Nothing changes within a millisecond.
	}
	for _, name := range names {
		figure := newFigure(name, capacity.Get(name), coming, clock)
		figure.IsShown = name == shown
		f.Figures = append(f.Figures, figure)
	}

	from, to := selection.From, selection.To
	if to.IsZero() {
		to = from.AddDate(0, 0, chartDays)
	}
	axis := newAxis(from, slices.MinFunc([]time.Time{to, from.AddDate(1, 0, 0)}, time.Time.Compare))
	f.addOutages(plan.Outages(), selection, clock)
	intervals, err := plan.Timeline(from, axis.end)
	if err != nil || len(intervals) == 0 {
		return f
	}
	f.Chart = newChart(shown, capacity.Get(shown), axis, intervals)
	f.MoreStretches = len(intervals) > maxStretches
	for _, interval := range intervals[:min(len(intervals), maxStretches)] {
		row := stretch{When: clock.Range(interval.Start, interval.End)}
		for _, name := range names {
			row.Amounts = append(row.Amounts, calendarview.FormatAmount(name, interval.Free.Get(name)))
		}
		f.Stretches = append(f.Stretches, row)
	}
	return f
}

func newFigure(name string, capacity float64, coming []reservation.Interval, clock clock) figure {
	f := figure{Name: name, Capacity: calendarview.FormatAmount(name, capacity)}
	if len(coming) == 0 {
		return f
	}
	amount := coming[0].Free.Get(name)
	f.Amount, f.Percent = calendarview.FormatAmount(name, amount), twoPlaces(100*amount/capacity)
	f.Next = "at least until " + clock.after(clock.now, coming[len(coming)-1].End)
	for _, interval := range coming {
		if then := interval.Free.Get(name); then != amount {
			f.Next = fmt.Sprintf("then %s from %s", calendarview.FormatAmount(name, then), clock.after(clock.now, interval.Start))
			break
		}
	}
	return f
}

func (f *free) addOutages(outages []reservation.Outage, selection calendarview.Selection, clock clock) {
	for _, o := range outages {
		switch {
		case !o.End.After(selection.From) || !selection.To.IsZero() && !o.Start.Before(selection.To):
		case len(f.Outages) == maxOutages:
			f.MoreOutages++
		default:
			f.Outages = append(f.Outages, outage{calendarview.OutageID(o), o.Name, clock.Range(o.Start, o.End), describeSize(o.Less)})
		}
	}
}

// A chart is how much of one resource is free over time.
type chart struct {
	Name, Unit, Capacity string
	Axis                 axis
	// Ranges has the least and the most that is free in each slot.
	Ranges []string
	// Free and Away are SVG paths, in a box that is chartColumns wide and 100 high.
	Free, Away string
	// Before is the part of the axis that lies before the selected time.
	Before place
}

// Columns returns the width of the paths' box.
func (*chart) Columns() int { return chartColumns }

func newChart(name string, capacity float64, axis axis, intervals []reservation.Interval) *chart {
	unit := calendarview.UnitFor(name, capacity)
	c := &chart{Name: name, Unit: unit.Name, Capacity: unit.Number(capacity), Axis: axis, Before: axis.placeOf(axis.start, intervals[0].Start)}
	for _, slot := range axis.Slots {
		least, most := math.Inf(1), 0.0
		for _, interval := range intervals {
			if interval.Start.Before(slot.end) && interval.End.After(slot.start) {
				least, most = min(least, interval.Free.Get(name)), max(most, interval.Free.Get(name))
			}
		}
		c.Ranges = append(c.Ranges, strings.Join(slices.Compact([]string{unit.Number(min(least, most)), unit.Number(most)}), "–"))
	}

	// A column shows its fullest moment, so that a short booking is not lost.
	free, away := slices.Repeat([]float64{math.Inf(1)}, chartColumns), make([]float64, chartColumns)
	for _, interval := range intervals {
		first := min(int(axis.percent(interval.Start)*chartColumns/100), chartColumns-1)
		last := max(int(math.Ceil(axis.percent(interval.End)*chartColumns/100))-1, first)
		for i := first; i <= last; i++ {
			free[i] = min(free[i], 100*interval.Free.Get(name)/capacity)
			away[i] = max(away[i], 100*interval.Away.Get(name)/capacity)
		}
	}
	c.Free, c.Away = area(free, 100, -1), area(away, 0, 1)
	return c
}

// area returns a path that reaches from a line, in a direction, by each column's height.
func area(heights []float64, line, direction float64) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %v", line)
	before := 0.0
	for i, height := range heights {
		if height != before && !math.IsInf(height, 1) {
			fmt.Fprintf(&path, "H%dV%.1f", i, line+direction*height)
			before = height
		}
	}
	fmt.Fprintf(&path, "H%dV%vz", len(heights), line)
	return path.String()
}
