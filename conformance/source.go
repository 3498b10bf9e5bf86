package conformance

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
	"github.com/allot/allot/conformance/internal/recorded"
)

//go:embed testdata/resources/*.jsonl.gz
var embedded embed.FS

func builtInRecordings() fs.FS {
	folder, _ := fs.Sub(embedded, "testdata") // It fails only for an invalid path.
	return folder
}

// casesOf yields the cases of a suite that the options ask for, the recorded ones first.
func (o Options) casesOf(suite *cases.Suite) iter.Seq2[cases.Case, error] {
	return func(yield func(cases.Case, error) bool) {
		recordedCases, err := o.recordedCases(suite)
		if err != nil {
			yield(cases.Case{}, err)
			return
		}
		for _, one := range recordedCases {
			if !yield(one, nil) {
				return
			}
		}
		first, count := o.generatedNumbers(suite)
		for i := range count {
			if !yield(draw.Case(suite, o.Seed, first+i)) {
				return
			}
		}
	}
}

func (o Options) recordedCases(suite *cases.Suite) ([]cases.Case, error) {
	if o.SkipRecorded || !suite.Recorded {
		return nil, nil
	}
	name := "resources/" + suite.Name
	lines, err := recorded.Read[cases.Object](o.Recorded, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the recordings: %w", err)
	}
	var chosen []cases.Case
	for i, line := range lines {
		one, err := suite.FromRecording(line)
		if err != nil {
			return nil, fmt.Errorf("read the recordings: %s, line %d: %w", name, i+1, err)
		}
		if o.Case == "" || o.Case == one.ID {
			chosen = append(chosen, one)
		}
	}
	return chosen, nil
}

// generatedNumbers returns the run of generated cases that the options ask for.
func (o Options) generatedNumbers(suite *cases.Suite) (first, count int) {
	if o.SkipGenerated {
		return 0, 0
	}
	if o.Case == "" {
		return 1, o.Checks
	}
	digits, isGenerated := strings.CutPrefix(o.Case, draw.IDPrefix(suite.Name))
	number, err := strconv.Atoi(digits)
	if !isGenerated || err != nil || number < 1 {
		return 0, 0
	}
	return number, 1
}
