package calendarview

import (
	"fmt"
	"math"
	"strings"

	"github.com/allot/allot/internal/show/svg"
)

const (
	panelHeight = 76
	loadColour  = "#7d9cc4"
)

// drawLoad draws a panel for each resource: what is booked, under what there is.
func (d *drawing) drawLoad() {
	d.Top += 18
	d.drawLoadHeading()
	if d.view.load == nil {
		d.drawNote("The load changes too often to draw. Choose a shorter time.")
		return
	}
	for name, capacity := range d.view.Config.Capacity.All() {
		d.drawPanel(name, capacity)
	}
	d.Top -= 14
	d.drawTickLabels()
}

func (d *drawing) drawLoadHeading() {
	d.Text(margin, d.Top+12, `font-size="14" font-weight="600"`, "Load")
	fmt.Fprintf(d, `<rect x="%d" y="%.1f" width="18" height="12" rx="2" fill="%s"/>`+"\n", plotLeft, d.Top+2, loadColour)
	d.Text(plotLeft+24, d.Top+12, "", "booked, by everyone")
	fmt.Fprintf(d, `<path d="M%d %.1fh18" stroke="%s" stroke-width="1.5"/>`+"\n", plotLeft+180, d.Top+8, svg.Ink)
	d.Text(plotLeft+204, d.Top+12, "", "capacity, less outages")
	d.Top += 30
}

func (d *drawing) drawPanel(name string, capacity float64) {
	booked, available := d.columns(name, capacity)
	peak := 0.0
	for _, amount := range booked {
		peak = max(peak, amount)
	}
	// What was booked before the capacity fell may be more than there is now.
	highest := max(capacity, peak)

	d.drawBackground(panelHeight)
	d.Text(margin, d.Top+15, `font-weight="600"`, svg.Shorten(name, 28))
	d.Text(margin, d.Top+29, `font-size="11" fill="`+svg.Muted+`"`, "at most "+FormatAmount(name, peak)+" booked")
	const scaleLabel = `text-anchor="end" font-size="11" fill="` + svg.Muted + `"`
	d.Text(plotLeft-8, d.Top+4, scaleLabel, FormatAmount(name, highest))
	d.Text(plotLeft-8, d.Top+panelHeight+2, scaleLabel, "0")

	bottom := d.Top + panelHeight
	fmt.Fprintf(d, `<path d="%sV%.1fH%dz" fill="%s"/>`+"\n", d.steps(booked, highest), bottom, plotLeft, loadColour)
	fmt.Fprintf(d, `<path d="M%d %.1fh%d" stroke="%s"/>`+"\n", plotLeft, bottom, plotWidth, svg.Muted)
	fmt.Fprintf(d, `<path d="%s" fill="none" stroke="%s" stroke-width="1.5"/>`+"\n", d.steps(available, highest), svg.Ink)
	d.Top += panelHeight + 20
}

// columns returns what is booked of a resource, and what outages leave of it, in
// each column of pixels. A column shows its fullest moment, so that a short peak
// is not lost, and both amounts are of that moment, so that they never cross.
func (d *drawing) columns(name string, capacity float64) (booked, available []float64) {
	booked, available = make([]float64, plotWidth), make([]float64, plotWidth)
	for i := range available {
		available[i] = math.Inf(1)
	}
	for _, interval := range d.view.load {
		amount := interval.Booked.Get(name)
		left := max(capacity-interval.Away.Get(name), 0)
		first := min(int(d.axis.x(interval.Start))-plotLeft, plotWidth-1)
		last := max(int(math.Ceil(d.axis.x(interval.End)))-plotLeft-1, first)
		for i := first; i <= last; i++ {
			if left-amount < available[i]-booked[i] {
				booked[i], available[i] = amount, left
			}
		}
	}
	return booked, available
}

// steps returns a path across the panel, at the height of each column's amount.
func (d *drawing) steps(amounts []float64, highest float64) string {
	y := func(amount float64) float64 { return d.Top + panelHeight*(1-min(amount/highest, 1)) }
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %.1f", plotLeft, y(amounts[0]))
	for i := 1; i < len(amounts); i++ {
		if amounts[i] != amounts[i-1] {
			fmt.Fprintf(&path, "H%dV%.1f", plotLeft+i, y(amounts[i]))
		}
	}
	fmt.Fprintf(&path, "H%d", plotLeft+plotWidth)
	return path.String()
}
