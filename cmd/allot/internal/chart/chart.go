// Package chart draws amounts over rounds or time as an SVG picture.
package chart

import (
	"fmt"
	"math"
)

// A Chart is panels, one above the other, that share an x axis and a legend.
// Series of one name have one colour throughout.
//
// Past MaxNamed names, the rest are drawn in grey as "others", so put first the
// series that matter most.
type Chart struct {
	Title, Subtitle string
	XLabel          string
	X               Unit
	Panels          []Panel
}

// A Panel is one plot. Its y axis starts at zero.
type Panel struct {
	Title  string
	Y      Unit
	Series []Series
}

// InSizeUnit takes a panel of megabytes, and returns it in the unit that suits
// amounts up to largest. Its title names the unit.
func (p Panel) InSizeUnit(largest float64) Panel {
	units := []string{"MiB", "GiB", "TiB", "PiB"}
	scale := 1.0
	for len(units) > 1 && largest/scale >= 4*1024 {
		units = units[1:]
		scale *= 1024
	}
	scaled := Panel{Title: p.Title + " (" + units[0] + ")", Y: p.Y}
	for _, series := range p.Series {
		points := make([]Point, len(series.Points))
		for i, point := range series.Points {
			points[i] = Point{point.X, point.Y / scale}
		}
		scaled.Series = append(scaled.Series, Series{series.Name, series.Style, points})
	}
	return scaled
}

// A Unit says how an axis is marked.
type Unit int

const (
	// Number is any amount.
	Number Unit = iota
	// Count is marked at whole numbers only.
	Count
	// Fraction is marked in per cent: 1 is 100%.
	Fraction
	// Time is milliseconds since 1970, marked in UTC.
	Time
	// Elapsed is milliseconds, marked like 1h30m.
	Elapsed
)

// A Series is one named run of points, in rising order of X.
type Series struct {
	Name   string
	Style  Style
	Points []Point
}

// A Point is finite, and its Y is not negative.
type Point struct{ X, Y float64 }

// A Style says how a series is drawn. In all but Line, a point's Y holds until
// the next point, and the last one's until the right edge.
type Style int

const (
	// Line joins the points.
	Line Style = iota
	// Step is a line that rises and falls in steps.
	Step
	// Stack is filled steps, on top of the panel's earlier Stack series. It is
	// zero before its first point.
	Stack
	// Limit is dark, dashed steps, for a capacity.
	Limit
)

// extent checks the points, and returns the least and greatest X.
func (c Chart) extent() (low, high float64, err error) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, panel := range c.Panels {
		for _, series := range panel.Series {
			for i, p := range series.Points {
				const largest = 1e30
				isInRange := math.Abs(p.X) < largest && p.Y >= 0 && p.Y < largest
				if !isInRange || i > 0 && p.X < series.Points[i-1].X {
					return 0, 0, fmt.Errorf("series %.80q: point %d, %v, is out of range or order", series.Name, i, p)
				}
				low, high = min(low, p.X), max(high, p.X)
			}
		}
	}
	if low > high {
		return 0, 1, nil
	}
	return low, high, nil
}
