package conformance

import (
	"embed"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
)

//go:embed testdata/resources/*.jsonl.gz testdata/master/accept.jsonl.gz testdata/agents/tasks.jsonl.gz
var embedded embed.FS

func builtInRecordings() fs.FS {
	folder, _ := fs.Sub(embedded, "testdata") // It fails only for an invalid path.
	return folder
}

// casesOf yields the cases of a suite that the options ask for: the recorded
// ones, the systematic ones, and then the random ones.
func (o Options) casesOf(suite *cases.Suite) iter.Seq2[cases.Case, error] {
	return func(yield func(cases.Case, error) bool) {
		for _, source := range []iter.Seq2[cases.Case, error]{o.recordedCases(suite), o.generatedCases(suite)} {
			for one, err := range source {
				one.Protocol = o.Protocol
				if err == nil && (o.Case != "" && o.Case != one.ID || !one.Applies()) {
					continue
				}
				if !yield(one, err) {
					return
				}
			}
		}
	}
}

func (o Options) recordedCases(suite *cases.Suite) iter.Seq2[cases.Case, error] {
	return func(yield func(cases.Case, error) bool) {
		if o.SkipRecorded {
			return
		}
		all, err := suite.Recorded(o.Recorded)
		if err != nil {
			yield(cases.Case{}, fmt.Errorf("read the recordings: %w", err))
		}
		for _, one := range all {
			if !yield(one, nil) {
				return
			}
		}
	}
}

func (o Options) generatedCases(suite *cases.Suite) iter.Seq2[cases.Case, error] {
	return func(yield func(cases.Case, error) bool) {
		isChosen := o.Case == "" || strings.HasPrefix(o.Case, draw.IDPrefix(suite.Name))
		if o.SkipGenerated || !suite.HasModel() || !isChosen {
			return
		}
		for one, err := range draw.Systematic(suite, o.Case) {
			if !yield(one, err) {
				return
			}
		}
		first, count := o.randomNumbers(suite)
		for i := range count {
			if !yield(draw.Case(suite, o.Seed, first+i)) {
				return
			}
		}
	}
}

// randomNumbers returns the run of random cases that the options ask for.
func (o Options) randomNumbers(suite *cases.Suite) (first, count int) {
	if o.Case == "" {
		return 1, o.Checks
	}
	number, err := strconv.Atoi(strings.TrimPrefix(o.Case, draw.IDPrefix(suite.Name)))
	if err != nil || number < 1 {
		return 0, 0
	}
	return number, 1
}
