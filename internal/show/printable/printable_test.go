package printable

import "testing"

func TestEachForm(t *testing.T) {
	const persian, family = "می\u200cخواهم", "👩\u200d👧"
	for _, c := range []struct{ text, escaped, lines, name string }{
		{"plain é", "plain é", "plain é", "plain é"},
		{persian + family, persian + family, persian + family, persian + family},
		{"a\n\tb", `a\n\tb`, "a\n\tb", `"a\n\tb"`},
		{"\x1b[2J", `\x1b[2J`, `\x1b[2J`, `"\x1b[2J"`},
		{"a\u202eb", `a\u202eb`, `a\u202eb`, `"a\u202eb"`},
		{"a\xffb", `a\xffb`, `a\xffb`, `"a\xffb"`},
		{"a\u00a0b", "a\u00a0b", "a\u00a0b", `"a\u00a0b"`},
	} {
		got := [...]string{Escape(c.text), Lines(c.text), Name(c.text)}
		if want := [...]string{c.escaped, c.lines, c.name}; got != want {
			t.Errorf("%q: got %q, want %q", c.text, got, want)
		}
	}
}
