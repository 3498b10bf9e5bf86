package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// sum adds up step series.
func sum(series ...[]Point) []Point {
	var changes []Point
	for _, points := range series {
		before := 0.0
		for _, p := range points {
			changes = append(changes, Point{p.X, p.Y - before})
			before = p.Y
		}
	}
	slices.SortStableFunc(changes, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	var total []Point
	level := 0.0
	for i, change := range changes {
		level += change.Y
		if i+1 == len(changes) || changes[i+1].X != change.X {
			total = append(total, Point{change.X, max(level, 0)})
		}
	}
	return total
}

// corners returns the outline of steps that go on until end.
func corners(points []Point, end float64) []Point {
	var outline []Point
	for i, p := range points {
		until := end
		if i+1 < len(points) {
			until = points[i+1].X
		}
		outline = append(outline, p, Point{until, p.Y})
	}
	return outline
}

// thin keeps the first, lowest, highest and last point in each column of
// pixels. The picture looks the same, and its size is bounded.
func thin(pixels []Point) []Point {
	byHeight := func(a, b Point) int { return cmp.Compare(a.Y, b.Y) }
	var kept []Point
	for len(pixels) > 0 {
		n := 1
		for n < len(pixels) && math.Floor(pixels[n].X) == math.Floor(pixels[0].X) {
			n++
		}
		column := pixels[:n]
		if n > 4 {
			column = []Point{column[0], slices.MinFunc(column, byHeight), slices.MaxFunc(column, byHeight), column[n-1]}
		}
		kept = append(kept, column...)
		pixels = pixels[n:]
	}
	return slices.Compact(kept)
}

// project returns points as pixels.
func project(points []Point, x, y axis) []Point {
	pixels := make([]Point, len(points))
	for i, p := range points {
		pixels[i] = Point{x.pixel(p.X), y.pixel(p.Y)}
	}
	return thin(pixels)
}

// coordinates writes pixels for a polyline or polygon.
func coordinates(pixels []Point) string {
	var b strings.Builder
	for _, p := range pixels {
		fmt.Fprintf(&b, "%.1f,%.1f ", p.X, p.Y)
	}
	return strings.TrimSpace(b.String())
}
