package agenda

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/allot/allot/cmd/allot/internal/chart"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/value/fixed"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// maxOccurrences is how often one recurrence is drawn. The picture ends there.
const maxOccurrences = 1000

// A span is the time that the picture shows, in Unix milliseconds.
type span struct{ from, to int64 }

// A band is the bookings that are drawn in one colour.
type band struct {
	name     string
	bookings []reservation.Booking
}

// Chart draws the final bookings, stacked, under the capacity. It shows each
// recurrence at least twice. It is cut short if one would repeat too often.
func (r *Report) Chart() (picture chart.Chart, isCut bool) {
	shown, isCut := r.span()
	picture = chart.Chart{Title: "Bookings against capacity", Subtitle: r.subtitle(), X: chart.Time, XLabel: "time (UTC)"}
	largest := r.Capacity
	for _, outcome := range r.Outcomes {
		largest = largest.Add(outcome.Capacity.Sub(largest))
	}
	bands := r.bands(shown, largest)
	for resource, capacity := range largest.All() {
		panel := chart.Panel{Title: resource, Y: chart.Number}
		for _, band := range bands {
			panel.Series = append(panel.Series, band.series(resource, shown))
		}
		panel.Series = append(panel.Series, r.capacityLine(resource, shown))
		if units.IsSize(resource) {
			panel = panel.InSizeUnit(capacity)
		}
		picture.Panels = append(picture.Panels, panel)
	}
	return picture, isCut
}

func (r *Report) subtitle() string {
	tally := r.Tally()
	subtitle := output.Count(tally.Standing, "booking")
	if tally.Refused > 0 {
		subtitle += fmt.Sprintf(", %d refused", tally.Refused)
	}
	if tally.Evicted > 0 {
		subtitle += fmt.Sprintf(", %d evicted", tally.Evicted)
	}
	return subtitle
}

func (r *Report) span() (shown span, isCut bool) {
	if len(r.Bookings) == 0 {
		if len(r.Outcomes) > 0 {
			shown.from = r.Outcomes[0].At.UnixMilli()
		}
		return span{shown.from, shown.from + time.Hour.Milliseconds()}, false
	}
	shown = span{r.Bookings[0].Start().UnixMilli(), r.Bookings[0].End().UnixMilli()}
	for _, booking := range r.Bookings {
		end := booking.End()
		if second, exists := laterOccurrence(booking, 1); exists {
			end = second.End
		}
		shown.from = min(shown.from, booking.Start().UnixMilli())
		shown.to = max(shown.to, end.UnixMilli())
	}
	for _, booking := range r.Bookings {
		if latest, exists := laterOccurrence(booking, maxOccurrences); exists && latest.Start.UnixMilli() < shown.to {
			shown.to = latest.Start.UnixMilli()
			isCut = true
		}
	}
	return shown, isCut
}

// laterOccurrence returns the one that comes so many periods after a booking's first.
func laterOccurrence(booking reservation.Booking, periods int64) (occurrence reservation.Occurrence, exists bool) {
	period := booking.Definition().Period.Milliseconds()
	if period == 0 {
		return occurrence, false
	}
	return booking.Next(time.UnixMilli(booking.Start().UnixMilli() + periods*period))
}

// bands returns a band for each booking or, if the chart has too few colours, for
// each user. The chart folds the last bands into one, so the largest users are first.
func (r *Report) bands(shown span, capacity sdk.ResourceQuantities) []band {
	var bands []band
	if len(r.Bookings) <= chart.MaxNamed {
		for _, booking := range r.Bookings {
			name := fmt.Sprintf("%d %s", Index(booking), cmp.Or(booking.Definition().Name, booking.User()))
			bands = append(bands, band{name, []reservation.Booking{booking}})
		}
		return bands
	}
	byUser := map[string][]reservation.Booking{}
	for _, booking := range r.Bookings {
		user := cmp.Or(booking.User(), "no user")
		byUser[user] = append(byUser[user], booking)
	}
	sizes := map[string]float64{}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		userBand := band{user, byUser[user]}
		sizes[user] = userBand.size(shown, capacity)
		bands = append(bands, userBand)
	}
	slices.SortStableFunc(bands, func(a, b band) int { return cmp.Compare(sizes[b.name], sizes[a.name]) })
	return bands
}

// size returns the band's area in the panel of which it fills the most.
func (b band) size(shown span, capacity sdk.ResourceQuantities) float64 {
	areas := map[string]float64{}
	size := 0.0
	for held, amounts := range b.holdings(shown) {
		for resource, amount := range amounts.All() {
			areas[resource] += amount / capacity.Get(resource) * float64(held.to-held.from)
			size = max(size, areas[resource])
		}
	}
	return size
}

// holdings yields what each of the band's bookings holds within shown, and when.
func (b band) holdings(shown span) iter.Seq2[span, sdk.ResourceQuantities] {
	return func(yield func(span, sdk.ResourceQuantities) bool) {
		for _, booking := range b.bookings {
			for allocation := range booking.AllocationsDuring(time.UnixMilli(shown.from), time.UnixMilli(shown.to)) {
				held := span{allocation.Start.UnixMilli(), min(allocation.End.UnixMilli(), shown.to)}
				if !yield(held, allocation.Amount) {
					return
				}
			}
		}
	}
}

func (b band) series(resource string, shown span) chart.Series {
	changes := map[int64]int64{} // It has the change in thousandths at each time.
	for held, amounts := range b.holdings(shown) {
		changes[held.from] += amounts.Thousandths(resource)
		changes[held.to] -= amounts.Thousandths(resource)
	}
	series := chart.Series{Name: b.name, Style: chart.Stack}
	var level int64
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		level += changes[at]
		series.Points = append(series.Points, chart.Point{X: float64(at), Y: fixed.Float(level)})
	}
	return series
}

func (r *Report) capacityLine(resource string, shown span) chart.Series {
	points := []chart.Point{{X: float64(shown.from), Y: r.Capacity.Get(resource)}}
	for _, outcome := range r.Outcomes {
		point := chart.Point{X: float64(max(outcome.At.UnixMilli(), shown.from)), Y: outcome.Capacity.Get(resource)}
		last := &points[len(points)-1]
		if point.X == last.X {
			last.Y = point.Y
		} else if point.Y != last.Y && point.X < float64(shown.to) {
			points = append(points, point)
		}
	}
	points = append(points, chart.Point{X: float64(shown.to), Y: points[len(points)-1].Y})
	return chart.Series{Name: "capacity", Style: chart.Limit, Points: points}
}
