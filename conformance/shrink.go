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

// worthShrinking chooses among the failures of a suite. One fault usually fails
// many cases in the same way, so it takes the shortest case of each symptom.
func worthShrinking(failed []trial) []trial {
	sizes := map[string]int{}
	for _, one := range failed {
		sizes[one.ID] = len(one.Request())
	}
	slices.SortStableFunc(failed, func(a, b trial) int { return cmp.Compare(sizes[a.ID], sizes[b.ID]) })
	var chosen []trial
	for _, one := range failed {
		alike := func(other trial) bool { return other.symptom() == one.symptom() }
		if len(chosen) < mostShrunk && !slices.ContainsFunc(chosen, alike) {
			chosen = append(chosen, one)
		}
	}
	return chosen
}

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
