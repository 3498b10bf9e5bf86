package main

import (
	"iter"
	"os"
	"slices"
	"strings"
)

// An expression is a sum, or a comparison of two.
type expression struct {
	left, right []term
	comparison  string
}

type term struct {
	minus   bool
	operand string
}

func isOperator(word string) bool { return slices.Contains([]string{"+", "-", "contains", "=="}, word) }

// parseExpression reads operands and operators in turn. That is how it tells
// the - for standard input from minus.
func parseExpression(args []string) (expression, error) {
	var tokens []string
	for _, arg := range args {
		tokens = append(tokens, splitAtOperators(arg)...)
	}
	var e expression
	side, minus := &e.left, false
	for i, token := range tokens {
		switch {
		case i%2 == 0 && isOperator(token) && token != "-":
			return e, usageErrorf("expected an operand, found %q", token)
		case i%2 == 0:
			*side = append(*side, term{minus, token})
		case !isOperator(token):
			return e, usageErrorf("expected +, -, contains or == before %.80q; put an operand with spaces in quotes", token)
		case token == "+" || token == "-":
			minus = token == "-"
		case e.comparison != "":
			return e, usageErrorf("expected one comparison, found %s and %s", e.comparison, token)
		default:
			e.comparison, side, minus = token, &e.right, false
		}
	}
	switch n := len(tokens); {
	case n == 0:
		return e, usageErrorf("missing an operand")
	case n%2 == 0:
		return e, usageErrorf("missing an operand after %s", tokens[n-1])
	}
	return e, nil
}

// splitAtOperators lets one argument hold a whole expression.
func splitAtOperators(arg string) []string {
	if isLogLine(arg) || isOperator(arg) || strings.HasPrefix(arg, "@") && exists(arg[1:]) {
		return []string{arg}
	}
	var tokens []string
	start := 0
	flush := func(end int) {
		if operand := strings.TrimSpace(arg[start:end]); operand != "" || start == 0 && end == len(arg) {
			tokens = append(tokens, operand)
		}
	}
	for at, word := range words(arg) {
		if isOperator(word) {
			flush(at)
			tokens, start = append(tokens, word), at+len(word)
		}
	}
	flush(len(arg))
	return tokens
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// words yields the offset and text of what lies between spaces. Spaces inside
// brackets or quotes do not count.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); start++ {
			end := start + unbracketed(text[start:], " \t\r\n")
			if end > start && !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

// unbracketed returns the offset of the first byte of stops outside brackets
// and quotes, or the length of text.
func unbracketed(text, stops string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case depth == 0 && strings.IndexByte(stops, c) >= 0:
			return i
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		}
	}
	return len(text)
}
