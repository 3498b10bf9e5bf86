package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
)

// maxWarnings is how many warnings are spelt out. The rest are counted.
const maxWarnings = 20

// warnings collects what looks wrong but does not stop the reading.
type warnings struct {
	first []string
	more  int
}

func (w *warnings) add(format string, args ...any) {
	if len(w.first) == maxWarnings {
		w.more++
		return
	}
	w.first = append(w.first, fmt.Sprintf(format, args...))
}

func (w *warnings) addAll(other warnings) {
	for _, warning := range other.first {
		if !slices.Contains(w.first, warning) {
			w.add("%s", warning)
		}
	}
	w.more += other.more
}

// list returns a new slice, which is never nil.
func (w *warnings) list() []string {
	list := append([]string{}, w.first...)
	if w.more > 0 {
		list = append(list, fmt.Sprintf("and %d more", w.more))
	}
	return list
}

// differences returns the likes of "cpus 4 against 3", or "" if a and b are equal.
func differences(a, b sdk.ResourceQuantities) string {
	if a.Equal(b) {
		return ""
	}
	var parts []string
	for name := range a.Sub(b).Add(b.Sub(a)).All() {
		parts = append(parts, fmt.Sprintf("%s %s against %s", name, fixed.String(a.Thousandths(name)), fixed.String(b.Thousandths(name))))
	}
	return fmt.Sprintf("%.200s", strings.Join(parts, ", "))
}

// counted returns the likes of "1 agent" and "2 agents".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// someOf lists a few names, and counts the rest.
func someOf(names []string) string {
	const mostListed = 4
	if len(names) > mostListed {
		names = append(slices.Clone(names[:mostListed-1]), fmt.Sprintf("%d others", len(names)-mostListed+1))
	}
	return joined(names, "and")
}

// joined returns the likes of "a, b or c", given the last word.
func joined(words []string, conjunction string) string {
	last := len(words) - 1
	if last <= 0 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
