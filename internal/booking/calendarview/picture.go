package calendarview

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot/allot/internal/show/svg"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// The layout, in pixels.
const (
	pictureWidth = 1120
	margin       = 20
	plotLeft     = 290
	plotWidth    = pictureWidth - plotLeft - 40
	rowHeight    = 36
	barHeight    = 18
)

const outageRed = "#cf3a35"

// userColours has no red, which is for outages.
var userColours = []string{"#3b76c4", "#3fa66b", "#e69a2e", "#8e6bbf", "#2fb0bd", "#96694c", "#d873ab", "#87a83a"}

// A Picture is a view, with the load that is drawn under it. It does not refer to the plan.
type Picture struct {
	*View
	start, end time.Time
	// load is everyone's bookings from start to end. It is nil if it changes too often to draw.
	load []reservation.Interval
}

// NewPicture returns the picture of a view of the plan.
func NewPicture(plan *reservation.Plan, view *View) *Picture {
	p := &Picture{View: view}
	p.start, p.end = view.edges()
	p.load, _ = plan.Timeline(p.start, p.end) // The picture says so if it changes too often.
	return p
}

// edges returns the selected time, narrowed to what happens in it. It covers
// each recurrence twice, and starts at the present if that is near.
func (v *View) edges() (start, end time.Time) {
	var times []time.Time
	for _, row := range v.Rows {
		times = append(times, row.Start, row.End)
		if second, repeats := row.Booking.Next(row.End); repeats {
			times = append(times, second.End)
		}
	}
	for _, outage := range v.Outages {
		times = append(times, outage.Start, outage.End)
	}
	if len(times) == 0 {
		from := latest(v.From, v.Now)
		times = []time.Time{from, from.Add(24 * time.Hour)}
	}
	start, end = slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	if v.Now.Before(start) && start.Sub(v.Now) < end.Sub(start) {
		start = v.Now
	}

	// A selection that starts now still shows the whole of what is running.
	if !v.From.IsZero() && (!v.From.Equal(v.Now) || !v.To.IsZero()) {
		start = v.From
	}
	if !v.To.IsZero() {
		end = v.To
	}
	end = latest(end, start.Add(5*time.Minute))
	return start.In(v.Now.Location()), end.In(v.Now.Location())
}

// A drawing is a picture being written from the top down.
type drawing struct {
	svg.Drawing
	view    *Picture
	axis    timeAxis
	ticks   []tick
	colours map[string]string
}

// SVG draws a row for each outage and each booking, above the load of each resource.
func (p *Picture) SVG() ([]byte, error) {
	d := &drawing{view: p, axis: timeAxis{p.start, p.end}, colours: map[string]string{}, Drawing: svg.Drawing{Top: margin}}
	d.ticks = d.axis.ticks()
	title := fmt.Sprintf("Bookings from %s to %s", when.Format(p.start), when.Format(p.end))
	d.Text(margin, d.Top+12, `font-size="16" font-weight="600"`, title)
	d.Top += 34

	d.drawTickLabels()
	d.drawBackground(float64(max(len(p.Outages)+len(p.Rows), 1)) * rowHeight)
	d.drawNowLabel()
	for _, outage := range p.Outages {
		d.drawOutage(outage)
	}
	for _, row := range p.Rows {
		d.drawBooking(row)
	}
	if len(p.Outages)+len(p.Rows) == 0 {
		d.drawNote("Nothing is booked.")
	}
	d.drawLoad()

	return d.Document(pictureWidth, margin, title), nil
}

func (d *drawing) drawTickLabels() {
	for _, mark := range d.ticks {
		d.Text(d.axis.x(mark.at), d.Top+10, `text-anchor="middle" font-weight="600"`, mark.context)
		d.Text(d.axis.x(mark.at), d.Top+25, `text-anchor="middle" fill="`+svg.Muted+`"`, mark.label)
	}
	d.Top += 32
}

// drawBackground draws the grid, the outages and the present behind the next part.
func (d *drawing) drawBackground(height float64) {
	for _, mark := range d.ticks {
		fmt.Fprintf(d, `<path d="M%.1f %.1fv%.1f" stroke="%s"/>`+"\n", d.axis.x(mark.at), d.Top, height, svg.Grid)
	}
	fmt.Fprintf(d, `<g fill="%s" opacity="0.1">`+"\n", outageRed)
	for _, outage := range d.view.Outages {
		d.bar(outage.Start, outage.End, d.Top, height, "")
	}
	d.WriteString("</g>\n")
	if d.showsNow() {
		fmt.Fprintf(d, `<path d="M%.1f %.1fv%.1f" stroke="%s" stroke-dasharray="2 3"/>`+"\n", d.axis.x(d.view.Now), d.Top, height, svg.Ink)
	}
}

func (d *drawing) showsNow() bool {
	return !d.view.Now.Before(d.axis.start) && d.view.Now.Before(d.axis.end)
}

func (d *drawing) drawNowLabel() {
	if d.showsNow() {
		d.Text(d.axis.x(d.view.Now)+4, d.Top+6, `font-size="10"`, "now")
	}
}

func (d *drawing) drawOutage(outage reservation.Outage) {
	title := strings.TrimSuffix(OutageID(outage)+": "+outage.Name, ": ")
	detail := "less " + outage.Less.String()
	d.beginRow(title, detail, fmt.Sprintf("%s\n%s\n%s to %s", title, detail, when.Format(outage.Start), when.Format(outage.End)))
	d.bar(outage.Start, outage.End, d.barTop(), barHeight, `rx="2" fill="`+outageRed+`"`)
	d.endRow()
}

func (d *drawing) drawBooking(row Row) {
	booking := row.Booking
	detail := fmt.Sprintf("%04d · %v", booking.ID().Sequence, row.Holds())
	if row.State == Evicted {
		detail = fmt.Sprintf("%04d · evicted · %v", booking.ID().Sequence, row.Holds())
	}
	tip := fmt.Sprintf("%s\n%v\n%v\n%s to %s\n%s", row.Title(), booking.ID(), row.Holds(), when.Format(row.Start), when.Format(row.End), row.Repeats())
	d.beginRow(row.Title(), detail, strings.TrimSpace(tip))
	defer d.endRow()

	colour := d.colourOf(booking.User())
	const narrowestOccurrence = 4 // pixels
	for _, bar := range row.Bars(d.axis.start, d.axis.end, plotWidth/narrowestOccurrence) {
		switch bar.Kind {
		case HeldBar:
			d.bar(bar.Start, bar.End, d.barTop(), barHeight, `rx="2" fill="`+colour+`"`)
		case LostBar:
			d.bar(bar.Start, bar.End, d.barTop(), barHeight, `rx="2" fill="none" stroke-dasharray="3 2" stroke="`+colour+`"`)
		case DenseBar:
			d.bar(bar.Start, bar.End, d.barTop(), barHeight, `rx="2" opacity="0.45" fill="`+colour+`"`)
			d.Text(min(d.axis.x(bar.Start), plotLeft+plotWidth-200)+6, d.barTop()+13, `font-size="11"`, row.Repeats())
		}
	}
}

func (d *drawing) colourOf(user string) string {
	if d.colours[user] == "" {
		d.colours[user] = userColours[len(d.colours)%len(userColours)]
	}
	return d.colours[user]
}

// beginRow writes a row's labels. What they cut off is in the tip, which shows under the pointer.
func (d *drawing) beginRow(title, detail, tip string) {
	fmt.Fprintf(d, "<g><title>%s</title>\n", svg.Escape(tip))
	fmt.Fprintf(d, `<path d="M%d %.1fH%d" stroke="%s"/>`+"\n", margin, d.Top+rowHeight, plotLeft+plotWidth, svg.Grid)
	d.Text(margin, d.Top+15, `font-weight="600"`, svg.Shorten(title, 36))
	d.Text(margin, d.Top+29, `font-size="11" fill="`+svg.Muted+`"`, svg.Shorten(detail, 44))
}

func (d *drawing) endRow() {
	d.WriteString("</g>\n")
	d.Top += rowHeight
}

func (d *drawing) barTop() float64 { return d.Top + (rowHeight-barHeight)/2 }

// bar draws the time from start to end, wide enough to be seen however short it is.
func (d *drawing) bar(start, end time.Time, top, height float64, attributes string) {
	left := d.axis.x(start)
	width := max(d.axis.x(end)-left, 2)
	fmt.Fprintf(d, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" %s/>`+"\n", left, top, width, height, attributes)
}

func (d *drawing) drawNote(note string) {
	d.Text(plotLeft+8, d.Top+22, `fill="`+svg.Muted+`"`, note)
	d.Top += rowHeight
}
