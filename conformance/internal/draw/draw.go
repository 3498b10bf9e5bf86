// Package draw generates requests for the suites of the conformance protocol,
// with rapid and without the SDKs.
//
// A systematic case is the same for every seed. Between them they try each field
// of a resource, each message and each capability that the descriptors have, and
// each spelling that readers of text are known to get wrong.
//
// A random case is about a few kinds that are alike or nearly so, because faults
// show where resources merge, overlap or must stay apart.
//
// Every whole number in a request is below 2^53, which any JSON library reads exactly.
package draw

import (
	"fmt"
	"hash/fnv"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/cases"
)

var inputs = map[string]*rapid.Generator[cases.Object]{
	"algebra":          rapid.Custom(algebraInput),
	"validate":         rapid.Custom(validateInput),
	"parse":            rapid.Custom(parseInput),
	"format":           rapid.Custom(formatInput),
	"select":           rapid.Custom(selectInput),
	"push_reservation": rapid.Custom(pushInput),
	"apply":            rapid.Custom(applyInput),
	"shrink":           rapid.Custom(shrinkInput),
	"convert":          rapid.Custom(convertInput),
	"find":             rapid.Custom(findInput),
	"quantities_of":    rapid.Custom(quantitiesOfInput),
	"quantities":       rapid.Custom(quantitiesInput),
	"limits":           rapid.Custom(limitsInput),
	"wire":             rapid.Custom(wireInput),
	"capabilities":     rapid.Custom(capabilitiesInput),
}

// IDPrefix returns what stands before the name or number in the id of a suite's generated case.
func IDPrefix(suite string) string { return suite + "-generated-" }

// Case returns a suite's random case of that number, with the model's answer.
// It depends on its arguments alone, so one case can be repeated without the others.
func Case(suite *cases.Suite, seed uint64, number int) (cases.Case, error) {
	id := fmt.Sprint(IDPrefix(suite.Name), number)
	hash := fnv.New32a()
	fmt.Fprint(hash, seed, " ", id)
	generated, err := suite.Solve(inputs[suite.Name].Example(int(hash.Sum32() >> 1)))
	if err != nil {
		return cases.Case{}, fmt.Errorf("generate %s with seed %d: %w", id, seed, err)
	}
	generated.ID = id
	return generated, nil
}

// between draws every number from least to most about equally often. rapid's own
// ranges favour small numbers, which suits its shrinker but starves the later choices.
func between(t *rapid.T, least, most int) int {
	bits := 0
	for range 8 {
		bits *= 2
		if coin.Draw(t, "bit") {
			bits++
		}
	}
	return least + bits%(most-least+1)
}

var coin = rapid.Bool()

func pick[T any](t *rapid.T, choices ...T) T { return choices[between(t, 0, len(choices)-1)] }

// oneIn is true about once in so many draws.
func oneIn(t *rapid.T, draws int) bool { return between(t, 1, draws) == 1 }

// subset keeps about half of a list, in its order.
func subset[T any](t *rapid.T, list []T) []T {
	var kept []T
	for _, element := range list {
		if coin.Draw(t, "kept") {
			kept = append(kept, element)
		}
	}
	return kept
}

func shuffled[T any](t *rapid.T, list []T) []T {
	if len(list) == 0 {
		return list
	}
	return rapid.Permutation(list).Draw(t, "order")
}
