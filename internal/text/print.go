package text

import (
	"strconv"
	"unicode/utf8"

	"github.com/allot/allot/internal/spans"
)

// punctuation holds every byte that can end a bare word or start a quoted one.
var punctuation = [256]bool{
	'"': true, ',': true, ':': true, ';': true,
	'(': true, ')': true, '<': true, '>': true, '[': true, ']': true, '{': true, '}': true,
}

// AppendWord appends word so that Scanner.Word reads it back, and so that it is
// safe to show on a terminal: bare if it can be, or else as Go quotes it.
func AppendWord(b []byte, word string) []byte {
	bare := word != "" && word[0] != ' ' && word[len(word)-1] != ' '
	for _, r := range word {
		bare = bare && strconv.IsPrint(r) && r != utf8.RuneError && (r >= utf8.RuneSelf || !punctuation[r])
	}
	if bare {
		return append(b, word...)
	}
	return strconv.AppendQuote(b, word)
}

// AppendList appends each item, joined by sep.
func AppendList[T any](b []byte, items []T, sep string, appendItem func([]byte, T) []byte) []byte {
	for i, item := range items {
		if i > 0 {
			b = append(b, sep...)
		}
		b = appendItem(b, item)
	}
	return b
}

// AppendSpans appends the likes of "[1-5, 9-9]".
func AppendSpans(b []byte, list []spans.Span) []byte {
	b = AppendList(append(b, '['), list, ", ", func(b []byte, s spans.Span) []byte {
		return strconv.AppendUint(append(strconv.AppendUint(b, s.Begin, 10), '-'), s.End, 10)
	})
	return append(b, ']')
}

// AppendSet appends the likes of "{a, b}".
func AppendSet(b []byte, items []string) []byte {
	return append(AppendList(append(b, '{'), items, ", ", AppendWord), '}')
}
