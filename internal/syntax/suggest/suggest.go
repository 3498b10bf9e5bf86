// Package suggest guesses which resource, field or role a misspelled name stands for.
package suggest

import (
	"slices"
	"strings"
	"unicode"
)

// standard lists the resources that Mesos itself defines.
var standard = []string{"cpus", "disk", "gpus", "mem", "ports"}

// synonyms maps what other systems call a resource to Mesos's name for it.
var synonyms = map[string]string{
	"core":              "cpus",
	"cores":             "cpus",
	"vcores":            "cpus",
	"vcpu":              "cpus",
	"vcpus":             "cpus",
	"memory":            "mem",
	"memory-mb":         "mem",
	"ram":               "mem",
	"storage":           "disk",
	"ephemeral-storage": "disk",
	"nvidia.com/gpu":    "gpus",
}

// IsStandard reports whether Mesos itself defines a resource of that name.
func IsStandard(name string) bool { return slices.Contains(standard, name) }

// Name returns the resource that name probably stands for, among the known
// names and the standard ones. It returns "" if name is one of those itself, or
// is like none of them. Of several guesses that are equally good it returns the
// first that is known.
func Name(name string, known []string) string {
	if IsStandard(name) || slices.Contains(known, name) {
		return ""
	}
	candidates := slices.Concat(known, standard)
	lower := strings.ToLower(strings.TrimSpace(name))
	guess := Among(name, candidates)
	if synonym, found := synonyms[lower]; found && !strings.EqualFold(guess, lower) {
		return synonym
	}
	return guess
}

// Among returns the first of the candidates that is name in another case, or else the
// first of which name is a typo, or else "".
func Among(name string, candidates []string) string {
	lower := strings.ToLower(strings.TrimSpace(name))
	for _, candidate := range candidates {
		if strings.EqualFold(candidate, lower) {
			return candidate
		}
	}
	for _, candidate := range candidates {
		if isTypo([]rune(lower), []rune(strings.ToLower(candidate))) {
			return candidate
		}
	}
	return ""
}

// isTypo reports whether a and b differ by one letter that is added, dropped,
// changed, or swapped with the next. Another first letter or another digit is
// no typo, since tpus are not cpus and ssd1 is not ssd2.
func isTypo(a, b []rune) bool {
	const shortest = 3 // Shorter names are all alike.
	if len(a) < shortest || len(b) < shortest || a[0] != b[0] {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if slices.ContainsFunc(a, unicode.IsDigit) || slices.ContainsFunc(b, unicode.IsDigit) {
		return false
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}
