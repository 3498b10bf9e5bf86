package sharing

import (
	"strings"
	"testing"
	"unicode"
)

// In letters each rune is a resource, and a capital is a copy of a shared volume.
type letters string

func (l letters) Add(other letters) letters { return l + other }
func (l letters) IsEmpty() bool             { return l == "" }
func (l letters) Shared() letters           { return l.Filter(unicode.IsUpper) }
func (l letters) Count(one rune) int        { return strings.Count(string(l), string(one)) }

func (l letters) Sub(other letters) letters {
	for _, one := range other {
		l = letters(strings.Replace(string(l), string(one), "", 1))
	}
	return l
}

func (l letters) Filter(keep func(rune) bool) letters {
	var kept letters
	for _, one := range l {
		if keep(one) {
			kept += letters(one)
		}
	}
	return kept
}

func TestAVolumeIsPaidForFromTheFirstCopyToTheLast(t *testing.T) {
	var copies Copies[string, letters, rune]
	for i, step := range []struct {
		change        func(string, letters) letters
		payer         string
		changed, paid letters
	}{
		{copies.Hold, "ana", "c", "c"},
		{copies.Hold, "ana", "cV", "cV"},
		{copies.Hold, "ana", "cVW", "cW"},
		{copies.Hold, "bo", "V", "V"},
		{copies.Release, "ana", "cVW", "cW"},
		{copies.Release, "ana", "c", "c"},
		{copies.Release, "ana", "V", "V"},
		{copies.Release, "bo", "V", "V"},
	} {
		if paid := step.change(step.payer, step.changed); paid != step.paid {
			t.Errorf("step %d: %s pays for %q, want %q", i, step.payer, paid, step.paid)
		}
	}
	if len(copies.held) > 0 {
		t.Errorf("payers are remembered: %v", copies.held)
	}
}
