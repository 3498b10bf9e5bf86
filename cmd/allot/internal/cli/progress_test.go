package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/output"
)

func TestProgressEndsWhereTheAnswerBegins(t *testing.T) {
	var screen strings.Builder
	a := NewApp(nil, &screen, &screen)
	a.progress.log = output.NewPrinter(&screen, true)
	a.progress.start()
	later := a.progress.started.Add(3 * time.Second)

	a.Doing("reading %s", "a\x1b")
	a.progress.draw(later)
	a.Out.Linef("yes")
	if err := a.Flush(); err != nil {
		t.Fatal(err)
	}
	if a.progress.draw(later) {
		t.Error("the line is still wanted after the answer")
	}
	if got, want := screen.String(), "\r\x1b[Kreading a\\x1b (3s)\r\x1b[Kyes\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
