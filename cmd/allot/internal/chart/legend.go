package chart

import (
	"fmt"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/show/svg"
)

var palette = [...]string{
	"#3b76c4", "#ee8a2b", "#3fa66b", "#d9534f", "#8e6bbf",
	"#2fb0bd", "#d4b22c", "#d873ab", "#96694c", "#87a83a",
}

// MaxNamed is how many series have a colour and a name of their own.
const MaxNamed = len(palette)

// maxGreyLines is how many lines of the other series a panel shows.
const maxGreyLines = 100

const (
	others = "#b4bac2"
)

// A key is one entry of the legend.
type key struct {
	name, colour string
	style        Style
}

// A legend gives each name its colour.
type legend struct {
	keys    []key
	colours map[string]string
}

func newLegend(panels []Panel) legend {
	l := legend{colours: map[string]string{}}
	var limits []key
	isLimit := map[string]bool{}
	rest := key{colour: others}
	for _, panel := range panels {
		for _, series := range panel.Series {
			switch {
			case series.Style == Limit && !isLimit[series.Name]:
				isLimit[series.Name] = true
				limits = append(limits, key{series.Name, svg.Ink, Limit})
			case series.Style == Limit || l.colours[series.Name] != "":
				// An earlier panel has given it a key.
			case len(l.keys) < MaxNamed:
				l.colours[series.Name] = palette[len(l.keys)]
				l.keys = append(l.keys, key{series.Name, l.colours[series.Name], series.Style})
			default:
				l.colours[series.Name] = others
				rest.style = series.Style
			}
		}
	}
	if unnamed := len(l.colours) - len(l.keys); unnamed > 0 {
		rest.name = output.Count(unnamed, "other")
		l.keys = append(l.keys, rest)
	}
	l.keys = append(l.keys, limits...)
	return l
}

// The layout of the legend, in pixels.
const (
	legendRowHeight = 20
	swatchWidth     = 24
	letterWidth     = 7
	keyGap          = 18
)

// maxNameShown is how many characters of a name the legend shows.
const maxNameShown = 1000

// drawLegend draws rows of keys, and moves down past them. A name that is wider
// than the picture goes on in the next row.
func (d *drawing) drawLegend() {
	x := float64(margin)
	for _, entry := range d.legend.keys {
		name := svg.Shorten(entry.name, maxNameShown)
		keyWidth := float64(swatchWidth + letterWidth*output.Width(name) + keyGap)
		if x > margin && x+keyWidth > width-margin {
			x = margin
			d.Top += legendRowHeight
		}
		d.drawSwatch(x, d.Top+8, entry)
		for i, line := range wrap(name, (width-2*margin-swatchWidth)/letterWidth) {
			if i > 0 {
				d.Top += legendRowHeight
			}
			d.Text(x+swatchWidth, d.Top+12, `fill="`+svg.Ink+`"`, line)
		}
		x += keyWidth
	}
	if len(d.legend.keys) > 0 {
		d.Top += legendRowHeight
	}
}

func (d *drawing) drawSwatch(x, y float64, entry key) {
	if entry.style == Stack {
		fmt.Fprintf(d, `<rect x="%g" y="%g" width="18" height="12" rx="2" fill="%s"/>`+"\n", x, y-6, entry.colour)
	} else {
		d.stroke([]Point{{x, y}, {x + 18, y}}, entry)
	}
}

// wrap cuts printable text into lines of at most the given width.
func wrap(text string, columns int) []string {
	lines := []string{""}
	used := 0
	for _, char := range text {
		charWidth := output.Width(string(char))
		if used+charWidth > columns {
			lines = append(lines, "")
			used = 0
		}
		lines[len(lines)-1] += string(char)
		used += charWidth
	}
	return lines
}
