package draw

import (
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/allot/allot/conformance/internal/cases"
)

// A question is the input of a systematic case, with a name that says what it tries.
type question struct {
	name  string
	input cases.Object
}

var systematic = map[string]func() []question{
	"algebra":          numbered(algebraQuestions),
	"validate":         numbered(validateQuestions),
	"parse":            numbered(parseQuestions),
	"format":           numbered(formatQuestions),
	"select":           numbered(selectQuestions),
	"push_reservation": numbered(pushQuestions),
	"apply":            numbered(applyQuestions),
	"shrink":           numbered(shrinkQuestions),
	"convert":          numbered(convertQuestions),
	"quantities_of":    numbered(quantitiesOfQuestions),
	"quantities":       numbered(quantitiesQuestions),
	"limits":           numbered(limitsQuestions),
	"wire":             numbered(wireQuestions),
	"capabilities":     numbered(capabilitiesQuestions),
}

// numbered lists the questions once, and puts a number after each name that has been used before.
func numbered(list func() []question) func() []question {
	return sync.OnceValue(func() []question {
		questions := list()
		uses := map[string]int{}
		for i, one := range questions {
			uses[one.name]++
			if count := uses[one.name]; count > 1 {
				questions[i].name = fmt.Sprint(one.name, "-", count)
			}
		}
		return questions
	})
}

// Systematic yields the generated cases of a suite that are the same for every
// seed, with the model's answers. It leaves out those whose id does not begin with prefix.
func Systematic(suite *cases.Suite, prefix string) iter.Seq2[cases.Case, error] {
	return func(yield func(cases.Case, error) bool) {
		list, has := systematic[suite.Name]
		if !has {
			return
		}
		for _, one := range list() {
			id := IDPrefix(suite.Name) + one.name
			if !strings.HasPrefix(id, prefix) {
				continue
			}
			solved, err := suite.Solve(one.input)
			if err != nil {
				err = fmt.Errorf("generate %s: %w", id, err)
			}
			solved.ID = id
			if !yield(solved, err) {
				return
			}
		}
	}
}
