package role

import (
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	deepest := strings.Repeat("a/", MaxDepth-1) + "a"
	for _, name := range []string{"*", "a", "eng/ci", "a-b", "a.b", "...", "a*", "é", deepest, strings.Repeat("a", MaxBytes)} {
		if err := Validate(name); err != nil {
			t.Errorf("%.20q is refused: %v", name, err)
		}
	}
	for name, want := range map[string]string{
		"":                              "empty part",
		"/a":                            "empty part",
		"a//b":                          "empty part",
		"a/":                            "empty part",
		"a/..":                          `the part ".."`,
		".":                             `the part "."`,
		"a/*":                           `the part "*"`,
		"a/-b":                          "dash",
		"a b":                           "white space",
		"a\x7f":                         "DEL",
		deepest + "/a":                  "limit",
		strings.Repeat("a", MaxBytes+1): "limit",
	} {
		if err := Validate(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: the error is %v, want %q", name, err, want)
		}
	}
}

func TestBelowAndWithin(t *testing.T) {
	for _, c := range []struct {
		name, ancestor string
		below, within  bool
	}{
		{"a/b", "a", true, true},
		{"a/b/c", "a", true, true},
		{"a", "a", false, true},
		{"ab", "a", false, false},
		{"a", "a/b", false, false},
		{"b/a", "a", false, false},
		{"a", Any, false, false},
	} {
		below, within := Below(c.name, c.ancestor), Within(c.name, c.ancestor)
		if below != c.below || within != c.within {
			t.Errorf("%s and %s: below is %t and within is %t", c.name, c.ancestor, below, within)
		}
	}
}
