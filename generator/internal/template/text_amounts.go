package sdk

// What ResourceQuantities and ResourceLimits share: reading and writing amounts by name.

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// parseAmounts reads "name:number" entries. With distinct, no name may repeat.
func parseAmounts(input string, distinct bool) ([]quantity.Item, error) {
	return scanAmounts(input, mesosGrammar, distinct)
}

func scanAmounts(input string, grammar grammar, distinct bool) ([]quantity.Item, error) {
	var items []quantity.Item
	seen := map[string]bool{}
	err := scanEntries(input, grammar, func(s *text.Scanner) int {
		at := s.Offset()
		name := s.Required(text.NameStops, "a name")
		switch {
		case name == "":
			s.Fail(at, errors.New("the name is empty"))
		case seen[name]:
			s.Fail(at, fmt.Errorf("%.80q has a limit already", name))
		case distinct:
			seen[name] = true
		}
		s.Expect(":")
		// A copy, so that the result does not pin the input.
		items = append(items, quantity.Item{Name: strings.Clone(name), Amount: s.Scalar(name)})
		return 1
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// amountsOf reads a map in order of name, so that the error is always the same.
func amountsOf[T any](amounts map[string]T, read func(T) (int64, error)) ([]quantity.Item, error) {
	items := make([]quantity.Item, 0, len(amounts))
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		n, err := read(amounts[name])
		if name == "" {
			err = errors.New("it has no name")
		}
		if err != nil {
			return nil, invalid(name, err)
		}
		items = append(items, quantity.Item{Name: name, Amount: n})
	}
	return items, nil
}

// amountsFromJSON reads an object or a string. given is false for null and on an error.
func amountsFromJSON(data []byte, distinct bool) (items []quantity.Item, given bool, err error) {
	document, err := jsondoc.ParseFragment(data)
	if err != nil || document.IsNull() {
		return nil, false, jsonError(err)
	}
	if document.IsString() {
		items, err = parseAmounts(document.Text(), distinct)
		return items, err == nil, err
	}
	numbers := map[string]jsondoc.Value{}
	for _, member := range document.Object().WithoutNulls().Members {
		numbers[member.Key] = member.Value
	}
	if err := document.Err(); err != nil {
		return nil, false, jsonError(err)
	}
	items, err = amountsOf(numbers, amountFromJSON)
	return items, err == nil, jsonError(err)
}

func amountFromJSON(number jsondoc.Value) (int64, error) {
	amount, err := fixed.Parse(number.String())
	if err != nil {
		return 0, fmt.Errorf("%s %w", number.Describe(), err)
	}
	return amount, nil
}

func floats(amounts iter.Seq2[string, int64]) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for name, n := range amounts {
			if !yield(name, fixed.Float(n)) {
				return
			}
		}
	}
}

func amountsProto(amounts iter.Seq2[string, int64]) map[string]*pb.Value_Scalar {
	messages := map[string]*pb.Value_Scalar{}
	for name, n := range amounts {
		messages[name] = scalarProto(n)
	}
	return messages
}

func appendAmounts(b []byte, amounts iter.Seq2[string, int64]) []byte {
	separator := ""
	for name, n := range amounts {
		b = append(b, separator...)
		b = text.AppendWord(b, name)
		b = append(b, ':')
		b = fixed.Append(b, n)
		separator = "; "
	}
	if separator == "" {
		return append(b, "{}"...)
	}
	return b
}

func amountsJSON(amounts iter.Seq2[string, int64]) ([]byte, error) {
	numbers := map[string]json.Number{}
	for name, n := range amounts {
		if !utf8.ValidString(name) {
			return nil, fmt.Errorf("the name %.80q is not UTF-8, so JSON cannot hold it", name)
		}
		numbers[name] = json.Number(fixed.String(n))
	}
	return json.Marshal(numbers)
}

// assign returns a function that stores a result in target, unless it failed.
func assign[T any](target *T) func(T, error) error {
	return func(v T, err error) error {
		if err == nil {
			*target = v
		}
		return err
	}
}
