package chart

import (
	"errors"
	"fmt"
	"math"

	"github.com/allot/allot/internal/show/svg"
)

// The layout of Bars, in pixels.
const (
	labelledRowHeight = 22
	maxLabelledRows   = 60
	// More rows than that share crowdedHeight, at least minRowHeight each.
	crowdedHeight = 600
	minRowHeight  = 2
	labelWidth    = 170
	columnGap     = 16
	percentWidth  = 38
)

// Bars is a table of bars that shows how full some things are, and of what.
//
// Up to 60 rows are labelled. More are drawn thin, and past 300 each bar is the
// mean of several neighbouring rows, so sort them.
type Bars struct {
	Title, Subtitle string
	// Columns names what is measured, such as "cpus".
	Columns []string
	// Parts names what fills the bars, in the order of stacking. Past MaxNamed, the
	// rest are drawn in grey as "others".
	Parts []string
	// Base names what is drawn first, in dark grey. It may be empty.
	Base string
	// RowNoun says what a row is, such as "agents".
	RowNoun string
	Rows    []Row
}

// A Row is one thing, with a bar for each column.
type Row struct {
	Label string
	Bars  []Bar
}

// A Bar is fractions of a whole. They are not negative, and add up to at most 1.
type Bar struct {
	// Absent says that the row has none of this column at all.
	Absent bool
	Base   float64
	// Parts has the fraction of each part that it holds, by its place in Bars.Parts.
	Parts map[int]float64
}

// A stack is a bar with one fraction for each colour: the base, the named parts and the others.
type stack struct {
	fractions [MaxNamed + 2]float64
	rows      int // It counts the rows that have been added to it.
}

func (s *stack) add(bar Bar) {
	if bar.Absent {
		return
	}
	s.rows++
	s.fractions[0] += bar.Base
	for part, fraction := range bar.Parts {
		s.fractions[1+min(part, MaxNamed)] += fraction
	}
}

// SVG returns the picture. It fails if a row has not one bar for each column.
func (b Bars) SVG() ([]byte, error) {
	for _, row := range b.Rows {
		if len(row.Bars) != len(b.Columns) {
			return nil, errors.New("a row has not one bar for each column")
		}
	}
	var series []Series
	for _, name := range b.Parts {
		series = append(series, Series{Name: name, Style: Stack})
	}
	d := &drawing{Drawing: svg.Drawing{Top: margin}, legend: newLegend([]Panel{{Series: series}})}
	if b.Base != "" {
		d.legend.keys = append(d.legend.keys, key{b.Base, svg.Muted, Stack})
	}
	d.drawTitles(b.Title, b.Subtitle)
	d.drawLegend()
	d.drawBars(b)
	return d.Document(width, 16, b.Title), nil
}

func (d *drawing) drawBars(b Bars) {
	labelled := len(b.Rows) <= maxLabelledRows
	columnWidth := float64(width-margin-labelWidth+columnGap) / float64(max(len(b.Columns), 1))
	d.Top += 20
	for i, name := range b.Columns {
		d.Text(labelWidth+float64(i)*columnWidth, d.Top, `font-weight="600" fill="`+svg.Ink+`"`, svg.Shorten(name, int(columnWidth/8)+2))
	}
	d.Top += 8

	rowsPerBar, height, gap, barWidth := 1, float64(labelledRowHeight), 6.0, columnWidth-columnGap-percentWidth
	if !labelled {
		rowsPerBar = (len(b.Rows)*minRowHeight + crowdedHeight - 1) / crowdedHeight
		height = math.Floor(crowdedHeight / math.Ceil(float64(len(b.Rows))/float64(rowsPerBar)))
		gap, barWidth = 0, columnWidth-columnGap
	}
	nextMark := d.Top
	for first := 0; first < len(b.Rows); first += rowsPerBar {
		rows := b.Rows[first:min(first+rowsPerBar, len(b.Rows))]
		switch {
		case labelled:
			d.Text(labelWidth-10, d.Top+12, `text-anchor="end" fill="`+svg.Ink+`"`, svg.Shorten(rows[0].Label, 21))
		case d.Top >= nextMark:
			d.Text(labelWidth-10, d.Top+10, `text-anchor="end" fill="`+svg.Muted+`"`, fmt.Sprintf("%d of %d %s", first+1, len(b.Rows), b.RowNoun))
			nextMark += crowdedHeight / 6
		}
		for column := range b.Columns {
			var sum stack
			for _, row := range rows {
				sum.add(row.Bars[column])
			}
			left := labelWidth + float64(column)*columnWidth
			full := d.drawStack(sum, left, barWidth, height-gap)
			if labelled && sum.rows > 0 {
				d.Text(left+barWidth+percentWidth-2, d.Top+12, `text-anchor="end" fill="`+svg.Muted+`"`, percent(full))
			}
		}
		d.Top += height
	}
}

// drawStack draws the mean of the bars in a stack, and returns how full that is.
func (d *drawing) drawStack(sum stack, left, barWidth, height float64) (full float64) {
	if sum.rows == 0 {
		return 0
	}
	const rect = `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>` + "\n"
	fmt.Fprintf(d, rect, left, d.Top, barWidth, height, svg.Grid)
	colours := append(append([]string{svg.Muted}, palette[:]...), others)
	for i, total := range sum.fractions {
		fraction := min(total/float64(sum.rows), 1-full)
		if fraction > 0 {
			fmt.Fprintf(d, rect, left+full*barWidth, d.Top, fraction*barWidth, height, colours[i])
			full += fraction
		}
	}
	return full
}

// percent says 0% only of what is empty, and 100% only of what is full.
func percent(fraction float64) string {
	const rounding = 1e-9
	whole := math.Round(100 * fraction)
	if fraction > 0 && fraction < 1-rounding {
		whole = min(max(whole, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", whole)
}
