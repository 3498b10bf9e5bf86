package paste

import (
	"fmt"
	"regexp"
	"strings"
)

// This file finds where a list ends, when other text follows it.

const spaces = " \t\r\n"

var (
	spacedUnit = regexp.MustCompile(`^ [KMGTP]i?B?\b`)

	// restOfNumber is a line that may go on with the number that ended the last.
	restOfNumber = regexp.MustCompile(`^[ \t\\]*[\r\n]\s*((?:[eE][-+]?)?[.\d]+\S*)`)
	timestamp    = regexp.MustCompile(`^(?:[eE]\d{4}(?:\d{4})?\z|\d{4}[-/]\d\d[-/]|\d\d[:/]\d\d[:/]|\d+\.\d+\.\d+)`)
)

// listAtStart returns the list that text starts with. It also returns an error
// if a line break or an ellipsis may have cut the list short.
func listAtStart(text string) (string, error) {
	length := listLength(text)
	list, rest := text[:length], text[length:]
	if strings.HasSuffix(list, "...") || strings.HasSuffix(list, "…") {
		return list, fmt.Errorf("the line is cut short at %q; paste all of it", lastEntry(list))
	}
	next := restOfNumber.FindStringSubmatch(rest)
	endsInNumber := strings.TrimRight(list, "0123456789.") != list
	if next != nil && endsInNumber && !timestamp.MatchString(next[1]) {
		return list, brokenLine(lastEntry(list), next[1])
	}
	isLastNameCut := strings.Contains(list, ";") && lastEntry(list) != "" && !strings.Contains(lastEntry(list), ":")
	if nextLine, isAtBreak := cutLineEnd(rest); isAtBreak && isLastNameCut {
		return list, brokenLine(lastEntry(list), nextLine)
	}
	return list, nil
}

// cutLineEnd returns what follows the line end that text starts with, if anything does.
func cutLineEnd(text string) (next string, found bool) {
	next = strings.TrimLeft(text, spaces)
	return next, next != "" && strings.ContainsAny(text[:len(text)-len(next)], "\r\n")
}

func lastEntry(list string) string {
	const longest = 80
	entry := list[strings.LastIndexByte(list, ';')+1:]
	return strings.TrimSpace(entry[max(len(entry)-longest, 0):])
}

func brokenLine(end, next string) error {
	return fmt.Errorf("a line break falls between %q and %.20q, so the line may have been wrapped there; join the broken line", end, next)
}

// listLength returns the length of the list that text starts with. White space
// ends a list, unless it is beside a semicolon or follows a colon.
func listLength(text string) int {
	length := 0
	for {
		length += Unbracketed(text[length:], spaces+",)]'`&")
		length += len(spacedUnit.FindString(text[length:]))
		next := strings.TrimLeft(text[length:], spaces)
		isAtSpace := len(next) < len(text)-length
		if !isAtSpace || !continuesList(text[:length], next) {
			return length
		}
		length = len(text) - len(next)
	}
}

// continuesList reports whether next, which follows white space, is more of list.
func continuesList(list, next string) bool {
	switch {
	case next == "" || list == "":
		return false
	case strings.HasSuffix(list, ";"):
		// An agent's flag may end in a semicolon, and a setting or a log line follow.
		return !afterLastSemicolon.MatchString(next)
	case strings.HasSuffix(list, ":"):
		return strings.ContainsAny(next[:1], "0123456789[{") && !strings.Contains(lastEntry(list[:len(list)-1]), ":")
	}
	return next[0] == ';'
}

var afterLastSemicolon = regexp.MustCompile(`^(?:--|#|export |\w+=|[IWEF]\d{4,8} \d\d:)`)

// jsonLength returns the length of the array or object that text starts with, or
// that of text if it never ends.
func jsonLength(text string) int {
	opening := strings.IndexAny(text, "[{") + 1
	return min(opening+Unbracketed(text[opening:], "]}")+1, len(text))
}

// Unbracketed returns the offset of the first byte of stops that is outside
// brackets and quotes, or the length of text.
func Unbracketed(text, stops string) int {
	depth := 0
	isQuoted := false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case isQuoted && char == '\\':
			i++
		case char == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case depth == 0 && strings.IndexByte(stops, char) >= 0:
			return i
		case char == '(' || char == '[' || char == '{':
			depth++
		case char == ')' || char == ']' || char == '}':
			depth = max(depth-1, 0)
		}
	}
	return len(text)
}
