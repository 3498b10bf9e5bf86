package chart

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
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
	bytes.Buffer
	top    float64 // It is where the next part goes.
	x      axis
	legend legend
}

// SVG returns the picture. It fails if a point breaks the rules of Point or Series.
func (c Chart) SVG() ([]byte, error) {
	low, high, err := c.extent()
	if err != nil {
		return nil, err
	}
	d := &drawing{top: margin, x: newAxis(c.X, low, high, plotLeft, plotRight, 8), legend: newLegend(c.Panels)}
	d.drawTitles(c.Title, c.Subtitle)
	d.drawLegend()
	for _, panel := range c.Panels {
		d.drawPanel(panel, max(140, 320/float64(len(c.Panels))))
	}
	if c.XLabel != "" {
		d.top += 16
		d.text((plotLeft+plotRight)/2, d.top, `text-anchor="middle" fill="`+muted+`"`, shorten(c.XLabel, 120))
	}
	return d.frame(c.Title), nil
}

// frame returns all that has been drawn, as a document.
func (d *drawing) frame(title string) []byte {
	const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" role="img" ` +
		`font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12">` + "\n" +
		`<title>%[3]s</title>` + "\n" + `<rect width="%[1]d" height="%.0[2]f" fill="#fff"/>` + "\n%[4]s</svg>\n"
	return fmt.Appendf(nil, frame, width, d.top+16, html.EscapeString(shorten(title, 200)), d.Bytes())
}

func (d *drawing) drawTitles(title, subtitle string) {
	d.heading(title, 90, `font-size="17" font-weight="600" fill="`+ink+`"`)
	d.heading(subtitle, 130, `fill="`+muted+`"`)
}

func (d *drawing) heading(text string, limit int, attributes string) {
	if text != "" {
		d.text(margin, d.top+12, attributes, shorten(text, limit))
		d.top += 24
	}
}

func (d *drawing) drawPanel(panel Panel, height float64) {
	d.top += 10
	d.heading(panel.Title, 110, `font-size="13" font-weight="600" fill="`+ink+`"`)
	layers, lines := d.arrange(panel.Series)
	peak := 0.0
	for _, s := range slices.Concat(layers, lines) {
		for _, p := range s.Points {
			peak = max(peak, p.Y)
		}
	}
	y := newAxis(panel.Y, 0, peak, d.top+height, d.top, 5)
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
	d.top += height + 24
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
		fmt.Fprintf(d, rule, d.x.start, y.pixel(mark), across, grid)
		d.text(plotLeft-8, y.pixel(mark)+4, `text-anchor="end" fill="`+muted+`"`, y.label(mark))
	}
	fmt.Fprintf(d, rule, d.x.start, y.start, across, others)
	for _, mark := range d.x.marks() {
		fmt.Fprintf(d, rule, d.x.pixel(mark), y.start, "v5", others)
		d.text(d.x.pixel(mark), y.start+19, `text-anchor="middle" fill="`+muted+`"`, d.x.label(mark))
	}
}

func (d *drawing) drawLine(s Series, y axis) {
	k := key{s.Name, d.legend.colours[s.Name], s.Style}
	if s.Style == Limit {
		k.colour = ink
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

// text draws printable text.
func (d *drawing) text(x, y float64, attributes, text string) {
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}
