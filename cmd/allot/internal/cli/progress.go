package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/allot/allot/cmd/allot/internal/output"
)

const (
	// quietStart is how long a command works before a terminal is told of it.
	quietStart = time.Second
	// redrawEvery is how often that line is brought up to date.
	redrawEvery = 200 * time.Millisecond
)

// A progress keeps a line on a terminal that says what a slow command is doing
// and for how long, from the command's start until its answer begins.
type progress struct {
	log     *output.Printer
	started time.Time

	mu        sync.Mutex
	activity  string
	isStopped bool
}

// Doing says what the command is at, such as "reading state.json". A terminal
// is shown that if the command is slow. Any goroutine may call it.
func (a *App) Doing(format string, args ...any) {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	a.progress.activity = fmt.Sprintf(format, args...)
}

// start draws the line from time to time, until stop is called.
func (p *progress) start() {
	p.started = time.Now()
	var redraw func()
	redraw = func() {
		if p.draw(time.Now()) {
			time.AfterFunc(redrawEvery, redraw)
		}
	}
	time.AfterFunc(quietStart, redraw)
}

// draw reports whether the line is still wanted.
func (p *progress) draw(now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isStopped {
		p.log.Status(fmt.Sprintf("%s (%.0fs)", p.activity, now.Sub(p.started).Seconds()))
	}
	return !p.isStopped
}

// stop clears the line for good.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isStopped = true
	p.log.Status("")
}

// An answerWriter ends the progress before any of the answer is written, since
// both may go to one terminal.
type answerWriter struct {
	progress *progress
	stdout   io.Writer
}

func (w answerWriter) Write(data []byte) (int, error) {
	w.progress.stop()
	return w.stdout.Write(data)
}
