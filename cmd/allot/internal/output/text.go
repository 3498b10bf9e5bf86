// Package output prints lines, tables and JSON in which a user's text stays
// text: it can neither move the cursor nor break a row.
package output

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/allot/allot/internal/show/printable"
)

// A Style is how text looks on a terminal. Elsewhere it has no effect.
type Style string

// The styles, as ANSI parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// A Cell is a piece of a line or of a table. It is always safe to print.
type Cell struct {
	text  string
	style Style
}

// Text returns a cell in the style s.
func (s Style) Text(text string) Cell { return Cell{printable.Escape(text), s} }

// Textf is Text with the formatting of fmt.Sprintf.
func (s Style) Textf(format string, args ...any) Cell { return s.Text(fmt.Sprintf(format, args...)) }

// Text returns a plain cell.
func Text(text string) Cell { return Plain.Text(text) }

// Textf is Text with the formatting of fmt.Sprintf.
func Textf(format string, args ...any) Cell { return Plain.Textf(format, args...) }

// Width returns how many columns of a terminal printable text takes.
func Width(text string) int {
	n := 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf, r == '█', r == '░':
			n++
		case unicode.In(r, unicode.Mn, unicode.Me), printable.IsJoiner(r):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// Count returns the likes of "1 agent" and "2 agents".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Bar draws a fraction from 0 to 1 in the given number of columns. The bar is
// empty only for 0 and full only for 1 or more.
func Bar(fraction float64, columns int) Cell {
	filled, style := 0, Green
	switch {
	case fraction >= 1:
		filled = columns
	case fraction > 0:
		filled = min(max(int(fraction*float64(columns)+0.5), 1), columns-1)
	}
	switch {
	case fraction >= 0.9:
		style = Red
	case fraction >= 0.75:
		style = Yellow
	}
	return Cell{strings.Repeat("█", filled) + strings.Repeat("░", columns-filled), style}
}
