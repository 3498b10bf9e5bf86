package chart

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type picture struct {
	Texts    []string `xml:"text"`
	Polygons []struct {
		Points string `xml:"points,attr"`
	} `xml:"polygon"`
	size int
}

func draw(t *testing.T, c interface{ SVG() ([]byte, error) }) picture {
	t.Helper()
	svg, err := c.SVG()
	if err != nil {
		t.Fatal(err)
	}
	p := picture{size: len(svg)}
	if err := xml.Unmarshal(svg, &p); err != nil || strings.Contains(string(svg), "NaN") {
		t.Fatalf("%v\n%s", err, svg)
	}
	return p
}

func (p picture) shows(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !slices.Contains(p.Texts, text) {
			t.Errorf("no %q among %q", text, p.Texts)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const name = "</text><b a=\"&\">\x1b\xff\ufffe"
	p := draw(t, Chart{Title: name, Subtitle: name, XLabel: name, Panels: []Panel{{Title: name, Series: []Series{{Name: name}}}}})
	want := `</text><b a="&">\x1b\xff\ufffe`
	if got := len(slices.DeleteFunc(p.Texts, func(s string) bool { return s != want })); got != 5 {
		t.Errorf("the name shows %d times, want 5", got)
	}
}

func TestStacksAddUp(t *testing.T) {
	got := sum([]Point{{0, 1}, {10, 0}}, []Point{{5, 2}, {10, 3}, {20, 0}})
	if diff := cmp.Diff([]Point{{0, 1}, {5, 3}, {10, 3}, {20, 0}}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestManySeriesFoldIntoOthers(t *testing.T) {
	var series []Series
	for i := range 20000 {
		series = append(series, Series{fmt.Sprint("r", i), Stack, []Point{{float64(i), 1}}})
	}
	p := draw(t, Chart{Panels: []Panel{{Series: series}}})
	p.shows(t, "r9", "19990 others", "20000")
	if len(p.Polygons) != MaxNamed+1 || p.size > 100_000 {
		t.Errorf("%d layers in %d bytes", len(p.Polygons), p.size)
	}
}

func TestAxisMarks(t *testing.T) {
	for _, c := range []struct {
		unit      Unit
		low, high float64
		want      string
	}{
		{Number, 0, 0.7, "0 0.2 0.4 0.6"},
		{Number, 0, 4e6, "0 1M 2M 3M 4M"},
		{Count, 1, 2, "1 2"},
		{Count, 3, 3, "3 4"},
		{Fraction, 0, 1, "0% 50% 100%"},
		{Elapsed, 0, 100 * minute, "0 30m 1h 1h30m"},
		{Time, day, 3 * day, "Jan 2 00:00 Jan 2 12:00 Jan 3 00:00 Jan 3 12:00 Jan 4 00:00"},
		{Time, 0, 30 * day, "1970-01-01 1970-01-11 1970-01-21 1970-01-31"},
	} {
		a := newAxis(c.unit, c.low, c.high, 0, 100, 4)
		var labels []string
		for _, mark := range a.marks() {
			labels = append(labels, a.label(mark))
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOddPoints(t *testing.T) {
	of := func(points ...Point) Chart { return Chart{Panels: []Panel{{Series: []Series{{Points: points}}}}} }
	draw(t, Chart{})
	draw(t, of(Point{9e18, 0}))
	for _, c := range []Chart{of(Point{0, math.NaN()}), of(Point{0, -1}), of(Point{1, 0}, Point{0, 0})} {
		if _, err := c.SVG(); err == nil {
			t.Errorf("drew %v", c)
		}
	}
}

func TestALongNameGoesOnInTheNextRow(t *testing.T) {
	name := strings.Repeat("a", 150) + "z"
	svg, err := Chart{Panels: []Panel{{Series: []Series{{Name: name}}}}}.SVG()
	if err != nil || strings.Contains(string(svg), name) || !strings.Contains(string(svg), "az</text>") {
		t.Errorf("got %s, %v", svg, err)
	}
}

func TestInSizeUnit(t *testing.T) {
	panel := Panel{Title: "mem", Series: []Series{{Points: []Point{{1, 2048}}}}}
	for largest, want := range map[float64]string{2048: "mem (MiB) 2048", 65536: "mem (GiB) 2"} {
		scaled := panel.InSizeUnit(largest)
		if got := fmt.Sprint(scaled.Title, " ", scaled.Series[0].Points[0].Y); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
