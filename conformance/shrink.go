package conformance

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// mostShrunk is how many failures of one suite are shrunk and shown.
	mostShrunk = 3
	// shrinkBudget is how many smaller cases are tried for one failure. It is a
	// count and not a time, so that a seed gives the same report on any machine.
	shrinkBudget = 1000
)

// A sample holds the failures of a suite that are worth shrinking. One fault
// usually fails many cases in the same way, so it keeps only the shortest case
// of each symptom.
type sample struct{ kept []trial }

func (s *sample) add(failure trial) {
	alike := slices.IndexFunc(s.kept, func(other trial) bool { return other.symptom() == failure.symptom() })
	switch {
	case alike < 0:
		s.kept = append(s.kept, failure)
	case byLength(failure, s.kept[alike]) < 0:
		s.kept[alike] = failure
	}
}

// shortest returns the failures to shrink and show, the shortest first.
func (s *sample) shortest() []trial {
	slices.SortStableFunc(s.kept, byLength)
	return s.kept[:min(len(s.kept), mostShrunk)]
}

func byLength(a, b trial) int { return cmp.Compare(len(a.Request()), len(b.Request())) }

// symptom is the first field of a failed reply that is wrong.
func (t trial) symptom() string { return t.mismatches[0].Field }

// shrink takes the first smaller case that still fails, again and again. It
// reports whether it went on until none did.
func (r *run) shrink(failure trial) (smallest trial, finished bool, err error) {
	if !failure.ModelAgrees() {
		return failure, false, nil
	}
	budget := shrinkBudget
	for shrunk := true; shrunk; {
		shrunk = false
		for smaller := range failure.Smaller() {
			if budget == 0 {
				return failure, false, nil
			}
			budget--
			tried, err := r.ask(smaller)
			if err != nil {
				err = fmt.Errorf("on a smaller form of it: %w", err)
				return failure, false, &CaseError{Suite: smaller.Suite.Name, Case: smaller.ID, Request: smaller.Request(), Err: err}
			}
			if tried.failed() {
				failure, shrunk = tried, true
				break
			}
		}
	}
	return failure, true, nil
}
