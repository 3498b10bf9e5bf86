package chart

import (
	"fmt"
	"math"
	"slices"

	"github.com/allot/allot/internal/show/svg"
)

// The layout, in pixels.
const (
	width     = 880
	margin    = 24
	plotLeft  = 76
	plotRight = width - 44
)

// A drawing is a picture being written from the top down.
type drawing struct {
	svg.Drawing
	x      axis
	legend legend
}

// SVG returns the picture. It fails if a point breaks the rules of Point or Series.
func (c Chart) SVG() ([]byte, error) {
	low, high, err := c.extent()
	if err != nil {
		return nil, err
	}
	d := &drawing{Drawing: svg.Drawing{Top: margin}, x: newAxis(c.X, low, high, plotLeft, plotRight, 8), legend: newLegend(c.Panels)}
	d.drawTitles(c.Title, c.Subtitle)
	d.drawLegend()
	for _, panel := range c.Panels {
		d.drawPanel(panel, max(140, 320/float64(len(c.Panels))))
	}
	if c.XLabel != "" {
		d.Top += 16
		d.Text((plotLeft+plotRight)/2, d.Top, `text-anchor="middle" fill="`+svg.Muted+`"`, svg.Shorten(c.XLabel, 120))
	}
	return d.Document(width, 16, c.Title), nil
}

func (d *drawing) drawTitles(title, subtitle string) {
	d.heading(title, 90, `font-size="17" font-weight="600" fill="`+svg.Ink+`"`)
	d.heading(subtitle, 130, `fill="`+svg.Muted+`"`)
}

func (d *drawing) heading(text string, limit int, attributes string) {
	if text != "" {
		d.Text(margin, d.Top+12, attributes, svg.Shorten(text, limit))
		d.Top += 24
	}
}

func (d *drawing) drawPanel(panel Panel, height float64) {
	d.Top += 10
	d.heading(panel.Title, 110, `font-size="13" font-weight="600" fill="`+svg.Ink+`"`)
	layers, lines := d.arrange(panel.Series)
	peak := 0.0
	for _, s := range slices.Concat(layers, lines) {
		for _, p := range s.Points {
			peak = max(peak, p.Y)
		}
	}
	y := newAxis(panel.Y, 0, peak, d.Top+height, d.Top, 5)
	y.high = math.Ceil(y.high/y.step-1e-6) * y.step
	d.drawAxes(y)

	// Each layer reaches down to zero, and those below it are painted over it.
	for _, s := range slices.Backward(layers) {
		outline := corners(slices.Concat([]Point{{d.x.low, 0}}, s.Points, []Point{{d.x.high, 0}}), d.x.high)
		fmt.Fprintf(d, `<polygon points="%s" fill="%s"/>`+"\n", coordinates(project(outline, d.x, y)), d.legend.colours[s.Name])
	}
	for _, s := range lines {
		d.drawLine(s, y)
	}
	d.Top += height + 24
}

// arrange returns the top edge of each layer of the stack, from the lowest up,
// and the other series in the order to paint them.
func (d *drawing) arrange(series []Series) (layers, lines []Series) {
	var below []Point
	var grey []Series
	var rest [][]Point
	var restName string
	for _, s := range series {
		switch named := s.Style == Limit || d.legend.colours[s.Name] != others; {
		case s.Style == Stack && named:
			below = sum(below, s.Points)
			layers = append(layers, Series{s.Name, Stack, below})
		case s.Style == Stack:
			rest = append(rest, s.Points)
			restName = s.Name
		case named:
			lines = append(lines, s)
		case len(grey) < maxGreyLines:
			grey = append(grey, s)
		}
	}
	if len(rest) > 0 {
		layers = append(layers, Series{restName, Stack, sum(append(rest, below)...)})
	}
	return layers, append(grey, lines...)
}

func (d *drawing) drawAxes(y axis) {
	const rule = `<path d="M%.1f %.1f%s" stroke="%s"/>` + "\n"
	across := fmt.Sprint("H", plotRight)
	for _, mark := range y.marks() {
		fmt.Fprintf(d, rule, d.x.start, y.pixel(mark), across, svg.Grid)
		d.Text(plotLeft-8, y.pixel(mark)+4, `text-anchor="end" fill="`+svg.Muted+`"`, y.label(mark))
	}
	fmt.Fprintf(d, rule, d.x.start, y.start, across, others)
	for _, mark := range d.x.marks() {
		fmt.Fprintf(d, rule, d.x.pixel(mark), y.start, "v5", others)
		d.Text(d.x.pixel(mark), y.start+19, `text-anchor="middle" fill="`+svg.Muted+`"`, d.x.label(mark))
	}
}

func (d *drawing) drawLine(s Series, y axis) {
	k := key{s.Name, d.legend.colours[s.Name], s.Style}
	if s.Style == Limit {
		k.colour = svg.Ink
	}
	if s.Style != Line {
		d.stroke(project(corners(s.Points, d.x.high), d.x, y), k)
		return
	}
	pixels := project(s.Points, d.x, y)
	d.stroke(pixels, k)
	if len(s.Points) <= 30 {
		for _, p := range pixels {
			fmt.Fprintf(d, `<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`+"\n", p.X, p.Y, k.colour)
		}
	}
}

func (d *drawing) stroke(pixels []Point, k key) {
	attributes := `stroke-width="2" stroke-linejoin="round"`
	if k.style == Limit {
		attributes = `stroke-width="1.5" stroke-dasharray="6 4"`
	}
	fmt.Fprintf(d, `<polyline points="%s" fill="none" stroke="%s" %s/>`+"\n", coordinates(pixels), k.colour, attributes)
}
