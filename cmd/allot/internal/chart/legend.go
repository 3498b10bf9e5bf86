package chart

import (
	"fmt"

	"github.com/allot/allot/cmd/allot/internal/output"
)

var palette = [...]string{
	"#3b76c4", "#ee8a2b", "#3fa66b", "#d9534f", "#8e6bbf",
	"#2fb0bd", "#d4b22c", "#d873ab", "#96694c", "#87a83a",
}

const (
	maxNamed = len(palette)
	maxLines = 100 // grey ones in a panel

	ink    = "#24292f"
	muted  = "#656d76"
	grid   = "#e6e9ed"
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
	rest, isLimit := key{colour: others}, map[string]bool{}
	for _, panel := range panels {
		for _, s := range panel.Series {
			switch {
			case s.Style == Limit && !isLimit[s.Name]:
				isLimit[s.Name] = true
				limits = append(limits, key{s.Name, ink, Limit})
			case s.Style == Limit || l.colours[s.Name] != "":
			case len(l.keys) < maxNamed:
				l.colours[s.Name] = palette[len(l.keys)]
				l.keys = append(l.keys, key{s.Name, l.colours[s.Name], s.Style})
			default:
				l.colours[s.Name], rest.style = others, s.Style
			}
		}
	}
	if n := len(l.colours) - len(l.keys); n > 0 {
		rest.name = output.Count(n, "other")
		l.keys = append(l.keys, rest)
	}
	l.keys = append(l.keys, limits...)
	return l
}

// drawLegend draws rows of keys, and moves down past them.
func (d *drawing) drawLegend() {
	const rowHeight, swatch, letter = 20, 24, 7
	x := float64(margin)
	for _, k := range d.legend.keys {
		name := shorten(k.name, 40)
		size := float64(swatch + letter*output.Width(name) + 18)
		if x+size > width-margin {
			x, d.top = margin, d.top+rowHeight
		}
		if y := d.top + 8; k.style == Stack {
			fmt.Fprintf(d, `<rect x="%g" y="%g" width="18" height="12" rx="2" fill="%s"/>`+"\n", x, y-6, k.colour)
		} else {
			d.stroke([]Point{{x, y}, {x + 18, y}}, k)
		}
		d.text(x+swatch, d.top+12, `fill="`+ink+`"`, name)
		x += size
	}
	if len(d.legend.keys) > 0 {
		d.top += rowHeight
	}
}

// shorten makes text printable, and cuts it to the given number of characters.
func shorten(text string, limit int) string {
	runes := []rune(output.Escape(text))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}
