package chart

import (
	"slices"
	"testing"
)

func TestBarsSayHowFullEachRowIs(t *testing.T) {
	p := draw(t, Bars{Title: "Agents", Columns: []string{"cpus", "gpus"}, Parts: []string{"web"}, Base: "in use", Rows: []Row{
		{"half", []Bar{{Base: 0.25, Parts: map[int]float64{0: 0.25}}, {Absent: true}}},
		{"<nearly>", []Bar{{Base: 0.999}, {Base: 0.001}}},
	}})
	p.shows(t, "cpus", "web", "in use", "half", "50%", "<nearly>", "99%", "1%")
	if slices.Contains(p.Texts, "0%") {
		t.Error("what an agent lacks is shown as empty")
	}
}

func TestManyRowsShareABar(t *testing.T) {
	picture := func(rows int) picture {
		return draw(t, Bars{Columns: []string{"cpus"}, RowNoun: "agents", Rows: slices.Repeat([]Row{{"a", []Bar{{Base: 0.5}}}}, rows)})
	}
	few, many := picture(300), picture(30_000)
	many.shows(t, "1 of 30000 agents")
	if many.size > 2*few.size {
		t.Errorf("300 rows take %d bytes, and 30,000 take %d", few.size, many.size)
	}
}

func TestARowNeedsABarForEachColumn(t *testing.T) {
	if _, err := (Bars{Columns: []string{"cpus"}, Rows: []Row{{}}}).SVG(); err == nil {
		t.Error("got no error")
	}
}
