package text

import (
	"fmt"
	"strings"
	"testing"
)

// scan reads input with read, and returns what that printed or else the failure.
func scan(input string, read func(*Scanner) string) string {
	s := NewScanner(input)
	got := read(&s)
	if offset, err := s.Failure(); !s.OK() {
		return fmt.Sprintf("at %d: %v", offset, err)
	}
	return got
}

func check(t *testing.T, cases map[string]string, read func(*Scanner) string) {
	t.Helper()
	for input, want := range cases {
		got := scan(input, read)
		isFailure := strings.HasPrefix(want, "at ")
		if got != want && (!isFailure || !strings.HasPrefix(got, want)) {
			t.Errorf("%q: got %s, want %s", input, got, want)
		}
	}
}

func TestEntries(t *testing.T) {
	check(t, map[string]string{
		"\ufeff a b :1;;\r\n\u00a0c: 2.5;": "a b=1000 c=2500 ",
		" { } ":                            "",
		`"a;\n":1`:                         "a;\n=1000 ",
		"a:1 0":                            `at 4: expected ";" between resources`,
		"a:":                               "at 2: expected a number",
		":1":                               "at 0: expected a name",
		"a\nb:1":                           "at 1: found a line end",
		`"a:1`:                             "at 0: ",
		"mem:2G":                           `at 4: "2G" is not a decimal number; Mesos's grammar has no units, so write 2048`,
	}, func(s *Scanner) (got string) {
		s.Entries(func() {
			name := s.Required(NameStops, "a name")
			s.Expect(":")
			got += fmt.Sprint(name, "=", s.Scalar(name), " ")
		})
		return got
	})
}

func TestScalarWithUnits(t *testing.T) {
	check(t, map[string]string{"2G": "2048000", "2  GB;": "2048000;", "2 3": "20003", "2 cats": `at 0: "2 cats" has an unknown unit`},
		func(s *Scanner) string {
			s.AllowsUnits = true
			return fmt.Sprint(s.Scalar("mem")) + s.Rest()
		})
}

func TestSpans(t *testing.T) {
	check(t, map[string]string{
		"[ 9 - 9, 1-3,2-5 ]":       "[1-5, 9-9]",
		"[]":                       "[]",
		"[80,443]":                 "at 1: a range needs both ends; write it like [80-80, 443-443]",
		"[9-1]":                    "at 1: ",
		"[1-2":                     `at 4: expected "," or "]"`,
		"[1-x]":                    "at 3: expected a whole number",
		"[0-18446744073709551616]": `at 3: "18446744073709551616" does not fit`,
	}, func(s *Scanner) string { return string(AppendSpans(nil, s.Spans())) })
}

func TestSets(t *testing.T) {
	check(t, map[string]string{`{b, "a,",c d}`: `{"a,", b, c d}`, "{a,a}": "at 0: "},
		func(s *Scanner) string { return string(AppendSet(nil, s.Set())) })
}

func TestARoleEndsAtACommaOnlyBeforeASpace(t *testing.T) {
	check(t, map[string]string{"a,b)": "a,b", "a , ops)": "a", `"a b")`: "a b", "allocated:x)": "allocated:x", "allocated: x)": "label x"},
		func(s *Scanner) string {
			if s.TakeSpaced("allocated:") {
				return "label " + *s.Optional(")")
			}
			return s.Role()
		})
}

func TestAnyWordIsReadBack(t *testing.T) {
	for _, word := range []string{"", "plain", " padded ", "a:b", "\x1b[2J", "\xff", "é", `"`, "\ufffd"} {
		printed := string(AppendWord(nil, word))
		s := NewScanner(printed + ":")
		if got, ok := s.Word(NameStops); !ok || got != word || strings.Contains(printed, "\x1b") {
			t.Errorf("%q is printed as %s, and read as %q", word, printed, got)
		}
	}
}
