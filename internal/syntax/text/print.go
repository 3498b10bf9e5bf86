package text

import (
	"strconv"
	"unicode/utf8"

	"github.com/allot/allot/internal/value/spans"
)

// punctuation holds every byte that can end a bare word or start a quoted one.
var punctuation = [256]bool{
	'"': true, ',': true, ':': true, ';': true,
	'(': true, ')': true, '<': true, '>': true, '[': true, ']': true, '{': true, '}': true,
}

// AppendWord appends word so that Scanner.Word reads it back, and so that it is
// safe to show on a terminal: bare if it can be, or else as Go quotes it.
func AppendWord(b []byte, word string) []byte {
	if needsQuotes(word) {
		return strconv.AppendQuote(b, word)
	}
	return append(b, word...)
}

func needsQuotes(word string) bool {
	if word == "" || word[0] == ' ' || word[len(word)-1] == ' ' {
		return true
	}
	for _, char := range word {
		isPunctuation := char < utf8.RuneSelf && punctuation[char]
		if isPunctuation || char == utf8.RuneError || !strconv.IsPrint(char) {
			return true
		}
	}
	return false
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
	b = append(b, '[')
	b = AppendList(b, list, ", ", appendSpan)
	return append(b, ']')
}

func appendSpan(b []byte, span spans.Span) []byte {
	b = strconv.AppendUint(b, span.Begin, 10)
	b = append(b, '-')
	return strconv.AppendUint(b, span.End, 10)
}

// AppendSet appends the likes of "{a, b}".
func AppendSet(b []byte, items []string) []byte {
	b = append(b, '{')
	b = AppendList(b, items, ", ", AppendWord)
	return append(b, '}')
}
