package re2

import (
	"strings"
	"testing"
)

func TestCompileMatchesWholeTexts(t *testing.T) {
	for _, test := range []struct{ expr, matched, unmatched string }{
		{"r1", "r1", "r10"},
		{"a|b", "b", "ab"},
		{"(?i)rack-[0-9]{1,2}", "RACK-12", "rack-123"},
		{`\Qa.b`, "a.b", "axb"},
		{"[^x]é{2,}.", "yééz", "yéé\n"},
		{"(?s)([à-ü].)", "é\n", "e\n"},
	} {
		compiled, err := Compile(test.expr)
		if err != nil {
			t.Fatal(err)
		}
		if !compiled.MatchString(test.matched) || compiled.MatchString(test.unmatched) {
			t.Errorf("%q must match %q, and not %q", test.expr, test.matched, test.unmatched)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	for expr, cause := range map[string]string{
		"(":                       "invalid",
		"(?=a)":                   "invalid",
		"(a{20}){20}":             "too complex",
		strings.Repeat("a", 97):   "about 101 instructions",
		strings.Repeat("a", 5000): "limit of 4096 bytes",
	} {
		if _, err := Compile(expr); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20q: the error is %v, want one that says %q", expr, err, cause)
		}
	}
}
