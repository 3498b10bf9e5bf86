package conformance

import (
	"fmt"
	"path"
	"strings"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
)

const wildcards = `*?[\`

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
		if strings.ContainsAny(entry, wildcards) {
			known.patterns = append(known.patterns, entry)
		}
	}
	return known
}

// excuse reports whether a case that failed or was declined is listed, and notes every entry that lists it.
func (k *knownFailures) excuse(suite, id string) bool {
	candidates := []string{suite, id}
	for _, pattern := range k.patterns {
		if matches, _ := path.Match(pattern, id); matches {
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
	if options.Case != "" {
		return nil
	}
	ranRecorded := !options.SkipRecorded && suite.IsRecordedIn(options.Recorded)
	ranGenerated := !options.SkipGenerated || !suite.HasModel()
	var stale []string
	for _, entry := range k.entries {
		if suiteOf(entry) != suite.Name || k.used[entry] {
			continue
		}
		recorded, generated := sourcesOf(entry)
		if (ranRecorded || !recorded) && (ranGenerated || !generated) {
			stale = append(stale, entry)
		}
	}
	return stale
}

// sourcesOf says whether an entry may stand for recorded cases, and for generated ones.
func sourcesOf(entry string) (recorded, generated bool) {
	prefix := draw.IDPrefix(suiteOf(entry))
	if strings.HasPrefix(entry, prefix) {
		return false, true
	}
	if wildcard := strings.IndexAny(entry, wildcards); wildcard >= 0 {
		return true, strings.HasPrefix(prefix, entry[:wildcard])
	}
	return true, entry == suiteOf(entry)
}
