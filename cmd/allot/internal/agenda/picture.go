package agenda

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/chart"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/sdk/v1/reservation"
)

const (
	maxBands       = 10   // with more bookings than this, each user has one band
	maxOccurrences = 1000 // of one recurrence; the picture ends there
)

// Chart draws the final bookings, stacked, under the capacity. It shows each
// recurrence at least twice. It is cut short if one would repeat too often.
func (r *Report) Chart() (c chart.Chart, cut bool) {
	from, to, cut := r.span()
	c = chart.Chart{Title: "Bookings against capacity", Subtitle: output.Count(len(r.Bookings), "booking"), X: chart.Time, XLabel: "time (UTC)"}
	if _, refused := r.Tally(); refused > 0 {
		c.Subtitle += fmt.Sprintf(", %d refused", refused)
	}
	every := r.Capacity
	for _, o := range r.Outcomes {
		every = every.Add(o.Capacity)
	}
	for name := range every.All() {
		series := append(r.bands(name, to), r.capacityLine(name, from, to))
		c.Panels = append(c.Panels, chart.Panel{Title: name, Y: chart.Number, Series: series})
	}
	return c, cut
}

func (r *Report) span() (from, to int64, cut bool) {
	if len(r.Bookings) == 0 {
		if len(r.Outcomes) > 0 {
			from = r.Outcomes[0].At.UnixMilli()
		}
		return from, from + 3_600_000, false
	}
	from, to = r.Bookings[0].Start().UnixMilli(), r.Bookings[0].End().UnixMilli()
	for _, b := range r.Bookings {
		d, start := b.Definition(), b.Start().UnixMilli()
		from, to = min(from, start), max(to, b.End().UnixMilli())
		if occurs(d, 1) {
			to = max(to, b.End().Add(d.Period).UnixMilli())
		}
	}
	for _, b := range r.Bookings {
		d := b.Definition()
		if most := b.Start().UnixMilli() + maxOccurrences*d.Period.Milliseconds(); occurs(d, maxOccurrences) && most < to {
			to, cut = most, true
		}
	}
	return from, to, cut
}

// occurs reports whether d has an occurrence k periods after its first.
func occurs(d reservation.Definition, k int64) bool {
	return k == 0 || d.Period > 0 && (d.Until.IsZero() || d.Deadline.UnixMilli()+k*d.Period.Milliseconds() <= d.Until.UnixMilli())
}

// bands returns a series for each booking or user, of one resource.
func (r *Report) bands(resource string, to int64) []chart.Series {
	var names []string
	changes := map[string]map[int64]int64{} // by band, then by time
	for _, b := range r.Bookings {
		d, name := b.Definition(), cmp.Or(b.User(), "no user")
		if len(r.Bookings) <= maxBands {
			name = fmt.Sprintf("%d %s", Index(b), cmp.Or(d.Name, b.User()))
		}
		if changes[name] == nil {
			names, changes[name] = append(names, name), map[int64]int64{}
		}
		for _, a := range b.Allocations() {
			start, end, period := a.Start.UnixMilli(), a.End.UnixMilli(), d.Period.Milliseconds()
			for k := int64(0); occurs(d, k) && start+k*period < to; k++ {
				changes[name][start+k*period] += a.Amount.Thousandths(resource)
				changes[name][min(end+k*period, to)] -= a.Amount.Thousandths(resource)
			}
		}
	}
	series := make([]chart.Series, len(names))
	for i, name := range names {
		series[i] = chart.Series{Name: name, Style: chart.Stack}
		var held int64
		for _, t := range slices.Sorted(maps.Keys(changes[name])) {
			held += changes[name][t]
			series[i].Points = append(series[i].Points, chart.Point{X: float64(t), Y: fixed.Float(held)})
		}
	}
	return series
}

func (r *Report) capacityLine(resource string, from, to int64) chart.Series {
	points := []chart.Point{{X: float64(from), Y: r.Capacity.Get(resource)}}
	for _, o := range r.Outcomes {
		p := chart.Point{X: float64(max(o.At.UnixMilli(), from)), Y: o.Capacity.Get(resource)}
		if last := &points[len(points)-1]; p.X == last.X {
			last.Y = p.Y
		} else if p.Y != last.Y && p.X < float64(to) {
			points = append(points, p)
		}
	}
	points = append(points, chart.Point{X: float64(to), Y: points[len(points)-1].Y})
	return chart.Series{Name: "capacity", Style: chart.Limit, Points: points}
}
