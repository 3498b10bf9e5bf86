// Package svg is the kit with which every picture is drawn. A user's text stays
// text in it.
package svg

import (
	"bytes"
	"fmt"
	"html"

	"github.com/allot/allot/internal/show/printable"
)

// The colours of what is not data.
const (
	Ink   = "#24292f"
	Muted = "#656d76"
	Grid  = "#e6e9ed"
)

// A Drawing is a picture being written from the top down. Shapes that the kit
// lacks are printed into its buffer.
type Drawing struct {
	bytes.Buffer
	// Top is where the next part goes.
	Top float64
}

// Text draws one line of text, unless it is empty.
func (d *Drawing) Text(x, y float64, attributes, text string) {
	if text != "" {
		fmt.Fprintf(d, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, attributes, Escape(text))
	}
}

// Document returns all that has been drawn, on white, with a margin below it.
func (d *Drawing) Document(width int, margin float64, title string) []byte {
	const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" role="img" ` +
		`font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="` + Ink + `">` + "\n" +
		`<title>%[3]s</title>` + "\n" + `<rect width="%[1]d" height="%.0[2]f" fill="#fff"/>` + "\n%[4]s</svg>\n"
	return fmt.Appendf(nil, frame, width, d.Top+margin, Escape(Shorten(title, 200)), d.Bytes())
}

// Escape makes a user's text safe within an element. It keeps line ends, which
// a tip under the pointer shows.
func Escape(text string) string { return html.EscapeString(printable.Lines(text)) }

// Shorten makes text one printable line, of about the width of limit Latin letters at most.
func Shorten(text string, limit int) string {
	const firstWideCharacter = 0x2e80
	text = printable.Escape(text)
	width, end := 0, 0
	for i, char := range text {
		if width < limit {
			end = i
		}
		width++
		if char >= firstWideCharacter {
			width++
		}
		if width > limit {
			return text[:end] + "…"
		}
	}
	return text
}
