package attribute

import (
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/internal/show/printable"
	"github.com/allot/allot/internal/value/spans"
)

func TestSplitKeepsOffsetsAndDropsBlanks(t *testing.T) {
	got, err := Split("\ufeffa:1;; \r\n b:2\n")
	if want := []Item{{"a:1", 3}, {" b:2", 11}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v with the error %v, want %v", got, err, want)
	}
	if _, err := Split(strings.Repeat("a", MaxBytes+1)); err == nil {
		t.Error("a flag past the limit is read")
	}
}

func TestParseChoosesTheTypeAsAnAgentDoes(t *testing.T) {
	for written, want := range map[string]Value{
		"r 1":             {Text: "r1"},
		"-1":              {Text: "-1"},
		"1.2.3":           {Text: "1.2.3"},
		"1e999":           {Text: "1e999"},
		"nan":             {Text: "nan"},
		"007":             {Type: Scalar, Scalar: 7},
		"1e3":             {Type: Scalar, Scalar: 1000},
		"0x10":            {Type: Scalar, Scalar: 16},
		"[8-9, 1-5, 2-6]": {Type: Ranges, Ranges: spans.Set{{Begin: 1, End: 6}, {Begin: 8, End: 9}}},
	} {
		got, err := Parse("name", written)
		if err != nil || got.Type != want.Type || got.Text != want.Text || got.Scalar != want.Scalar || !slices.Equal(got.Ranges, want.Ranges) {
			t.Errorf("%q reads as %+v with the error %v, want %+v", written, got, err, want)
		}
	}
}

func TestParseRefusesWhatStopsAnAgent(t *testing.T) {
	for written, want := range map[string]string{
		" ":        "no value",
		"{a,b}":    "no set",
		"[1-2":     "unmatched",
		")(":       "unmatched",
		"a[1]":     "inside a value",
		"[1-2]x":   "follows",
		"[80,443]": "both ends",
		"[5-1]":    "after its end",
	} {
		if _, err := Parse("name", written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %q", written, err, want)
		}
	}
	if _, err := Parse("", "1"); err == nil {
		t.Error("an empty name is read")
	}
}

func TestText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{ScalarText(100), "100"},
		{ScalarText(0.8004), "0.8"},
		{ScalarText(1.0005), "1"},
		{ScalarText(1.00051), "1.001"},
		{ScalarText(0.0625), "0.062"},
		{ScalarText(-0.0001), "0"},
		{RangesText([]spans.Span{{Begin: 1, End: 2}, {Begin: 5, End: 9}}), "[1-2,5-9]"},
		{SetText([]string{"a", "b"}), "{a,b}"},
		{printable.Name("é 1"), "é 1"},
		{printable.Name("\x1b[2J"), `"\x1b[2J"`},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
