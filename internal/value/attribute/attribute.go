// Package attribute reads an agent's --attributes flag, and writes values as the
// text that Marathon's constraints compare.
package attribute

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/allot/allot/internal/value/spans"
)

// MaxBytes bounds a flag, and each value, far above what agents have.
const MaxBytes = 1 << 20

var errTooLong = fmt.Errorf("the attributes are past the limit of %d bytes", MaxBytes)

// An Item is one "name:value" of a flag.
type Item struct {
	Text   string
	Offset int // It counts the bytes of the flag before Text.
}

// Split cuts a flag at semicolons and line ends, and leaves out blank items.
func Split(flag string) ([]Item, error) {
	if len(flag) > MaxBytes {
		return nil, errTooLong
	}
	var items []Item
	rest := strings.TrimPrefix(flag, "\ufeff")
	for rest != "" {
		end := strings.IndexAny(rest, ";\r\n")
		if end < 0 {
			end = len(rest)
		}
		if strings.TrimSpace(rest[:end]) != "" {
			items = append(items, Item{Text: rest[:end], Offset: len(flag) - len(rest)})
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return items, nil
}

// A Type says which field of a [Value] is set.
type Type int

// The types of value that a flag can give.
const (
	Text Type = iota
	Scalar
	Ranges
)

// A Value is what a flag says about one name.
type Value struct {
	Type   Type
	Text   string
	Scalar float64
	Ranges spans.Set
}

// Parse checks a name and reads its value, as an agent does.
func Parse(name, written string) (Value, error) {
	if len(written) > MaxBytes {
		return Value{}, errTooLong
	}
	text := strings.ReplaceAll(written, " ", "")
	switch {
	case name == "":
		return Value{}, errors.New("the name is empty")
	case text == "":
		return Value{}, errors.New("it has no value; write it like rack:r1")
	case !balanced(text, '[', ']') || !balanced(text, '{', '}') || !balanced(text, '(', ')'):
		return Value{}, errors.New("a bracket is unmatched")
	case text[0] == '[':
		ranges, err := parseRanges(text)
		return Value{Type: Ranges, Ranges: ranges}, err
	case text[0] == '{':
		return Value{}, errors.New("an agent takes no set as an attribute")
	case strings.ContainsAny(text, "[{"):
		return Value{}, errors.New(`an agent takes no "[" or "{" inside a value`)
	}
	if number, ok := parseNumber(text); ok {
		return Value{Type: Scalar, Scalar: number}, nil
	}
	return Value{Type: Text, Text: strings.Clone(text)}, nil
}

func balanced(text string, opening, closing rune) bool {
	depth := 0
	for _, r := range text {
		switch r {
		case opening:
			depth++
		case closing:
			depth--
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}

var (
	decimal     = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	hexadecimal = regexp.MustCompile(`^0[xX][[:xdigit:]]+$`)
)

// parseNumber reads a finite number that is not below zero.
func parseNumber(text string) (float64, bool) {
	if hexadecimal.MatchString(text) {
		text += "p0" // Go reads a hexadecimal number only with an exponent.
	} else if !decimal.MatchString(text) {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && number >= 0
}

// parseRanges reads the likes of "[1-5,8-9]". The ranges may overlap.
func parseRanges(text string) (spans.Set, error) {
	inside, closed := strings.CutSuffix(text[1:], "]")
	if !closed {
		return nil, errors.New(`something follows the "]" of the ranges`)
	}
	var list []spans.Span
	for _, item := range strings.FieldsFunc(inside, func(r rune) bool { return r == ',' }) {
		first, last, _ := strings.Cut(item, "-")
		begin, errBegin := strconv.ParseUint(first, 10, 64)
		end, errEnd := strconv.ParseUint(last, 10, 64)
		if errBegin != nil || errEnd != nil {
			return nil, fmt.Errorf("%.40q is not a range with both ends, like 1-5", item)
		}
		span := spans.Span{Begin: begin, End: end}
		if err := span.Check(); err != nil {
			return nil, err
		}
		list = append(list, span)
	}
	return spans.Merge(list), nil
}

// ScalarText rounds half-even to three places, and drops trailing zeros.
func ScalarText(number float64) string {
	text := strconv.FormatFloat(number, 'f', 3, 64)
	text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

// RangesText writes sorted spans like "[1-2,5-9]".
func RangesText(sorted []spans.Span) string {
	items := make([]string, len(sorted))
	for i, span := range sorted {
		items[i] = fmt.Sprintf("%d-%d", span.Begin, span.End)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// SetText writes sorted items like "{a,b}".
func SetText(sorted []string) string { return "{" + strings.Join(sorted, ",") + "}" }
