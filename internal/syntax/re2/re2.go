// Package re2 compiles regular expressions as a Mesos master does for offer
// constraints: they are in RE2's syntax, match a whole text, and must be small.
package re2

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// These are the limits of a master that was given no flags.
const (
	maxBytes        = 4096
	maxInstructions = 100
)

// RE2 compiles to a program over bytes, so these counts differ from Go's own.
const (
	// fixedInstructions is the size of the program for the empty expression.
	fixedInstructions = 4
	// nonASCIIInstructions is what it takes to match any character outside ASCII.
	nonASCIIInstructions = 6
)

// Compile returns an expression that matches just the texts that expr matches
// from beginning to end. It is an error if expr is invalid or too large. The size
// is an estimate of RE2's, so a master may judge one that is near the limit otherwise.
func Compile(expr string) (*regexp.Regexp, error) {
	if len(expr) > maxBytes {
		return nil, fmt.Errorf("the regex %.40q... is past the limit of %d bytes", expr, maxBytes)
	}
	parsed, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("the regex %.80q is invalid: %w", expr, err)
	}
	if size := fixedInstructions + instructions(parsed); size > maxInstructions {
		return nil, fmt.Errorf("the regex %.80q is too complex: it takes about %d instructions, and the limit is %d", expr, size, maxInstructions)
	}
	// The parsed form is wrapped, since expr itself may end inside a \Q quotation.
	return regexp.Compile(`\A(?:` + parsed.String() + `)\z`)
}

func instructions(expr *syntax.Regexp) int {
	inner := 0
	for _, sub := range expr.Sub {
		inner += instructions(sub)
	}
	switch expr.Op {
	case syntax.OpLiteral:
		return len(string(expr.Rune))
	case syntax.OpCharClass:
		return classInstructions(expr.Rune)
	case syntax.OpAnyChar:
		return 1 + nonASCIIInstructions
	case syntax.OpAnyCharNotNL:
		return 2 + nonASCIIInstructions
	case syntax.OpConcat, syntax.OpAlternate:
		return inner
	case syntax.OpCapture:
		return inner + 2
	case syntax.OpRepeat:
		if expr.Max < 0 {
			return max(expr.Min, 1)*inner + 1
		}
		return expr.Max*inner + expr.Max - expr.Min
	default:
		return inner + 1
	}
}

// classInstructions counts a class, which is a list of each range's first and last character.
func classInstructions(bounds []rune) int {
	count := 0
	for i := 0; i < len(bounds); i += 2 {
		first, last := bounds[i], bounds[i+1]
		if first < utf8.RuneSelf {
			count++
		}
		if last == utf8.MaxRune {
			count += nonASCIIInstructions
		} else if last >= utf8.RuneSelf {
			count += len(string(last))
		}
	}
	return count
}
