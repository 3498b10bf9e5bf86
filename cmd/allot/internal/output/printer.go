package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/allot/allot/internal/show/printable"
)

// A Printer writes to one stream. It leaves failed writes for that stream to
// report, as a bufio.Writer does when it is flushed.
type Printer struct {
	w                io.Writer
	terminal, colour bool

	// The lock lets one goroutine show progress while others print lines.
	mu          sync.Mutex
	showsStatus bool
}

// IsTerminal reports whether w is a terminal that understands ANSI escapes.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// NewPrinter returns a Printer, which uses colour if w leads to a terminal and
// NO_COLOR is not set.
func NewPrinter(w io.Writer, terminal bool) *Printer {
	return &Printer{w: w, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

// Terminal reports whether p writes to a terminal.
func (p *Printer) Terminal() bool { return p.terminal }

// Line prints cells, with nothing between them, and ends the line.
func (p *Printer) Line(cells ...Cell) {
	var line []byte
	for _, cell := range cells {
		line = p.appendCell(line, cell)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setStatus("")
	p.Raw(append(line, '\n'))
}

// Linef prints one plain line.
func (p *Printer) Linef(format string, args ...any) { p.Line(Textf(format, args...)) }

// Status shows progress on a terminal, in a line that the next Status or Line
// replaces. Empty text clears it. Elsewhere it prints nothing.
func (p *Printer) Status(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setStatus(text)
}

func (p *Printer) setStatus(text string) {
	if p.terminal && (p.showsStatus || text != "") {
		fmt.Fprint(p.w, "\r\x1b[K", printable.Escape(text))
		p.showsStatus = text != ""
	}
}

// Raw writes data as it is.
func (p *Printer) Raw(data []byte) { _, _ = p.w.Write(data) }

func (p *Printer) appendCell(line []byte, cell Cell) []byte {
	if p.colour && cell.style != Plain && cell.text != "" {
		return fmt.Appendf(line, "\x1b[%sm%s\x1b[0m", cell.style, cell.text)
	}
	return append(line, cell.text...)
}

// JSON prints v, indented. Characters that a terminal would act on are escaped.
func (p *Printer) JSON(v any) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return fmt.Errorf("write JSON: %w", err)
	}
	// encoding/json has dealt with the ASCII controls, and the rest can only lie in strings.
	for data := buffer.Bytes(); ; {
		i := bytes.IndexFunc(data, func(r rune) bool { return r > '~' && printable.IsUnsafe(r) })
		if i < 0 {
			p.Raw(data)
			return nil
		}
		p.Raw(data[:i])
		r, size := utf8.DecodeRune(data[i:])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(p.w, `\u%04x`, unit)
		}
		data = data[i+size:]
	}
}
