package conformance

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
)

// ParseKnownFailures reads the text of a known-failures file into entries for
// [Options]. Each line holds one entry, and "#" begins a comment.
func ParseKnownFailures(text string) ([]string, error) {
	var entries []string
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		entry, _, _ := strings.Cut(line, "#")
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		if err := checkKnownFailure(entry); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// KnownFailures returns the entries that excuse every failure of the run, the
// known ones included. Generated cases change with the seed, so one entry stands
// for all those of a suite.
func (r Report) KnownFailures() []string {
	var entries []string
	for _, result := range r.Suites {
		generated := draw.IDPrefix(result.Name)
		ids := slices.Concat(result.KnownCases, result.FailedCases)
		recordedIDs := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return strings.HasPrefix(id, generated) })
		// Shorter ids come first, which puts their numbers in order.
		slices.SortFunc(recordedIDs, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		entries = append(entries, recordedIDs...)
		if len(recordedIDs) < len(ids) {
			entries = append(entries, generated+"*")
		}
	}
	return entries
}

// suiteOf returns the name that an entry or an id begins with.
func suiteOf(entry string) string {
	name, _, _ := strings.Cut(entry, "-")
	return name
}

func checkKnownFailure(entry string) error {
	if strings.ContainsAny(entry, " \t,;") {
		return fmt.Errorf("%.80q is more than one word; give each entry a line, and begin a comment with #", entry)
	}
	if cases.Named(suiteOf(entry)) == nil {
		return fmt.Errorf("%.80q is neither a suite, such as algebra, nor the id of a case, such as algebra-1-4", entry)
	}
	if _, err := path.Match(entry, ""); err != nil {
		return fmt.Errorf("%.80q: %w", entry, err)
	}
	return nil
}

// knownFailures remembers which entries have excused a failure.
type knownFailures struct {
	entries  []string
	patterns []string        // These are the entries with wildcards. The others are found by look-up.
	used     map[string]bool // Every entry is a key.
}

func newKnownFailures(entries []string) *knownFailures {
	known := &knownFailures{used: map[string]bool{}}
	for _, entry := range entries {
		if _, repeated := known.used[entry]; repeated {
			continue
		}
		known.used[entry] = false
		known.entries = append(known.entries, entry)
		if strings.ContainsAny(entry, `*?[\`) {
			known.patterns = append(known.patterns, entry)
		}
	}
	return known
}

// excuse reports whether a case that failed is listed, and notes every entry that lists it.
func (k *knownFailures) excuse(failed cases.Case) bool {
	candidates := []string{failed.Suite.Name, failed.ID}
	for _, pattern := range k.patterns {
		if matches, _ := path.Match(pattern, failed.ID); matches {
			candidates = append(candidates, pattern)
		}
	}
	excused := false
	for _, entry := range candidates {
		if _, listed := k.used[entry]; listed {
			k.used[entry] = true
			excused = true
		}
	}
	return excused
}

// stale returns the entries of a suite that excused nothing. An entry is not
// stale if the run left out cases that it may stand for.
func (k *knownFailures) stale(suite *cases.Suite, options Options) []string {
	var stale []string
	for _, entry := range k.entries {
		if suiteOf(entry) == suite.Name && !k.used[entry] && ranInFull(entry, options) {
			stale = append(stale, entry)
		}
	}
	return stale
}

func ranInFull(entry string, options Options) bool {
	suite := suiteOf(entry)
	switch {
	case options.Case != "":
		return false
	case entry == suite || entry == suite+"-*":
		return !options.SkipRecorded && !options.SkipGenerated
	case strings.HasPrefix(entry, draw.IDPrefix(suite)):
		return !options.SkipGenerated
	default:
		return !options.SkipRecorded
	}
}
