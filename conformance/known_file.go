package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
)

// ParseKnownFailures reads the text of a known-failures file into entries for
// [Options]. Each line holds one entry, and "#" begins a comment.
func ParseKnownFailures(text string) ([]string, error) {
	var entries []string
	for i, line := range linesOf(text) {
		entry := entryOf(line)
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

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func entryOf(line string) string {
	entry, _, _ := strings.Cut(line, "#")
	return strings.TrimSpace(entry)
}

// UpdateKnownFailures returns the text of a known-failures file as it should be
// after a run, which was made with the given options and finished.
//
// It removes the lines that the run showed to be stale, and adds lines for what
// no other excuses. All else stays as it was: the comments, and the entries of
// suites and cases that did not run.
func UpdateKnownFailures(text string, options Options, report Report) (string, error) {
	entries, err := ParseKnownFailures(text)
	if err != nil {
		return "", err
	}
	options = options.withDefaults()
	known := newKnownFailures(entries)
	stale := map[string]bool{}
	var added []string
	for _, result := range report.Suites {
		suite := cases.Named(result.Name)
		if suite == nil {
			return "", fmt.Errorf("the report has a suite %.80q, and there is none", result.Name)
		}
		added = append(added, known.entriesLacking(result)...)
		for _, entry := range known.stale(suite, options) {
			stale[entry] = true
		}
	}
	lines := slices.DeleteFunc(linesOf(text), func(line string) bool { return stale[entryOf(line)] })
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	var updated strings.Builder
	for _, line := range append(lines, added...) {
		updated.WriteString(line + lineEnd)
	}
	return updated.String(), nil
}

// KnownFailures returns the entries that excuse every failure of the run, the
// known ones included. Generated cases change with the seed, so one entry stands
// for all those of a suite.
func (r Report) KnownFailures() []string {
	var entries []string
	for _, result := range r.Suites {
		entries = append(entries, newKnownFailures(nil).entriesLacking(result)...)
	}
	return entries
}

// entriesLacking returns what must be added to excuse all that is wrong in a suite.
func (k *knownFailures) entriesLacking(result SuiteResult) []string {
	isExcused := func(id string) bool { return k.excuse(result.Name, id) }
	ids := slices.DeleteFunc(slices.Concat(result.KnownCases, result.FailedCases), isExcused)
	declined := slices.DeleteFunc(slices.Clone(result.UnsupportedCases), isExcused)
	if result.Required {
		ids = append(ids, declined...)
	}
	generated := draw.IDPrefix(result.Name)
	entries := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return strings.HasPrefix(id, generated) })
	// Shorter ids come first, which puts their numbers in order.
	slices.SortFunc(entries, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	if len(entries) < len(ids) {
		entries = append(entries, generated+"*")
	}
	return entries
}
