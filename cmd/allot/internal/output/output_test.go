package output

import (
	"strings"
	"testing"
)

func printed(terminal bool, write func(*Printer)) string {
	var b strings.Builder
	write(NewPrinter(&b, terminal))
	return b.String()
}

func TestTableAlignsAndEscapes(t *testing.T) {
	long := strings.Repeat("x", maxColumn+1)
	table := NewTable("NAME", "", ">N", "NOTE")
	table.Row(Text("日本e\u0301"), Cell{}, Text("100"), Red.Text("a\tb\x1b[0m\xff"))
	table.Row(Text(long), Cell{}, Text("2"))
	want := "NAME     N  NOTE\n日本e\u0301  100  a\\tb\\x1b[0m\\xff\n" + long + "    2\n"
	if got := printed(false, func(p *Printer) { p.Table(table) }); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestColourAndStatusOnlyOnATerminal(t *testing.T) {
	write := func(p *Printer) {
		p.Status("1%")
		p.Line(Red.Text("a"), Text("b"))
	}
	for _, c := range []struct {
		terminal       bool
		noColour, want string
	}{
		{false, "", "ab\n"},
		{true, "", "\r\x1b[K1%\r\x1b[K\x1b[31ma\x1b[0mb\n"},
		{true, "1", "\r\x1b[K1%\r\x1b[Kab\n"},
	} {
		t.Setenv("NO_COLOR", c.noColour)
		if got := printed(c.terminal, write); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestJSONEscapesWhatATerminalActsOn(t *testing.T) {
	got := printed(false, func(p *Printer) { _ = p.JSON("<é\x1b\x7f\u009b\u202e\U000e0041") })
	if want := `"<é\u001b\u007f\u009b\u202e\udb40\udc41"` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBarIsEmptyOrFullOnlyAtTheEnds(t *testing.T) {
	for fraction, want := range map[float64]string{0: "░░░░", 0.001: "█░░░", 0.5: "██░░", 0.999: "███░", 1: "████", 7: "████"} {
		if got := Bar(fraction, 4).text; got != want {
			t.Errorf("%v: got %s, want %s", fraction, got, want)
		}
	}
}
