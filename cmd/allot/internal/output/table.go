package output

import (
	"bytes"
	"strings"
)

// maxColumn is the most that a column is padded to. A wider cell pushes the
// rest of its own row along, so one long name cannot bloat every row.
const maxColumn = 64

// A Table is rows of cells, printed in aligned columns.
type Table struct {
	right []bool
	rows  [][]Cell
	body  bool // there is more than the headings
}

// NewTable starts a table with a row of headings, unless all are empty. A
// heading that begins with ">" is that of a column aligned to the right.
func NewTable(headings ...string) *Table {
	t := &Table{}
	var row []Cell
	for _, heading := range headings {
		heading, right := strings.CutPrefix(heading, ">")
		t.right = append(t.right, right)
		row = append(row, Bold.Text(heading))
	}
	if strings.Trim(strings.Join(headings, ""), ">") != "" {
		t.rows = append(t.rows, row)
	}
	return t
}

// Row adds a row, which may have any number of cells.
func (t *Table) Row(cells ...Cell) {
	t.rows = append(t.rows, cells)
	t.body = true
}

// IsEmpty reports whether no row has been added.
func (t *Table) IsEmpty() bool { return !t.body }

// widths returns the width of each column.
func (t *Table) widths() []int {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if n := Width(cell.text); n <= maxColumn {
				widths[i] = max(widths[i], n)
			}
		}
	}
	return widths
}

// Table prints t, with two spaces between columns. It leaves out a column with
// nothing in it.
func (p *Printer) Table(t *Table) {
	p.Status("")
	widths := t.widths()
	var line []byte
	for _, row := range t.rows {
		line = line[:0]
		for i, cell := range row {
			padding := strings.Repeat(" ", max(widths[i]-Width(cell.text), 0))
			switch {
			case widths[i] == 0 && cell.text == "":
				continue
			case i < len(t.right) && t.right[i]:
				line = p.appendCell(append(line, padding...), cell)
			default:
				line = append(p.appendCell(line, cell), padding...)
			}
			line = append(line, "  "...)
		}
		p.Raw(append(bytes.TrimRight(line, " "), '\n'))
	}
}
