package calc

import (
	"iter"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/paste"
)

// An expression is a sum, or a comparison of two.
type expression struct {
	left, right []term
	comparison  string // It is empty for a sum.
}

type term struct {
	isSubtracted bool
	operand      string
}

func isOperator(word string) bool { return slices.Contains([]string{"+", "-", "contains", "=="}, word) }

// parseExpression reads operands and operators in turn. That is how it tells
// the - for standard input from minus.
func parseExpression(args []string) (expression, error) {
	var tokens []string
	for _, arg := range args {
		tokens = append(tokens, splitAtOperators(arg)...)
	}
	var parsed expression
	side := &parsed.left
	isSubtracted := false
	for i, token := range tokens {
		wantsOperand := i%2 == 0
		switch {
		case wantsOperand && isOperator(token) && token != "-":
			return parsed, cli.UsageErrorf("expected an operand, found %q", token)
		case wantsOperand:
			*side = append(*side, term{isSubtracted, token})
		case !isOperator(token):
			return parsed, cli.UsageErrorf("expected +, -, contains or == before %.80q; put an operand with spaces in quotes", token)
		case token == "+" || token == "-":
			isSubtracted = token == "-"
		case parsed.comparison != "":
			return parsed, cli.UsageErrorf("expected one comparison, found %s and %s", parsed.comparison, token)
		default:
			parsed.comparison = token
			side = &parsed.right
			isSubtracted = false
		}
	}
	switch {
	case len(tokens) == 0:
		return parsed, cli.UsageErrorf("missing an operand")
	case len(tokens)%2 == 0:
		return parsed, cli.UsageErrorf("missing an operand after %s", tokens[len(tokens)-1])
	}
	return parsed, nil
}

// splitAtOperators lets one argument hold a whole expression.
func splitAtOperators(arg string) []string {
	isFile := strings.HasPrefix(arg, "@") && input.Exists(arg[1:])
	if isFile || paste.IsLogLine(arg) || strings.TrimSpace(arg) == "" {
		return []string{arg}
	}
	var tokens []string
	start := 0
	for offset, word := range words(arg) {
		if isOperator(word) {
			tokens = append(tokens, strings.TrimSpace(arg[start:offset]), word)
			start = offset + len(word)
		}
	}
	tokens = append(tokens, strings.TrimSpace(arg[start:]))
	return slices.DeleteFunc(tokens, func(token string) bool { return token == "" })
}

// words yields the offset and text of what lies between spaces. Spaces inside
// brackets or quotes do not count.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); start++ {
			end := start + paste.Unbracketed(text[start:], " \t\r\n")
			if end > start && !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}
