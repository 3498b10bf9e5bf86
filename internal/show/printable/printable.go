// Package printable makes a user's text safe to show: it can neither move a
// terminal's cursor, nor break a row, nor reorder its neighbours.
package printable

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// IsJoiner reports whether a character only says if its neighbours join.
// Persian and emoji need those two, and they take no room.
func IsJoiner(char rune) bool { return char == '\u200c' || char == '\u200d' }

// IsUnsafe reports whether a character does something other than show.
func IsUnsafe(char rune) bool { return !strconv.IsGraphic(char) && !IsJoiner(char) }

// Escape writes what is unsafe, line ends included, as Go escapes it.
func Escape(text string) string { return escape(text, IsUnsafe) }

// Lines is [Escape] for text that may have several lines, and tabs.
func Lines(text string) string {
	return escape(text, func(char rune) bool { return char != '\n' && char != '\t' && IsUnsafe(char) })
}

// Name returns text as it is, or in quotes if it holds anything that is unsafe
// or that looks like a plain space and is none.
func Name(text string) string {
	misleads := func(char rune) bool { return !strconv.IsPrint(char) && !IsJoiner(char) || char == utf8.RuneError }
	if strings.ContainsFunc(text, misleads) {
		return strconv.Quote(text)
	}
	return text
}

func escape(text string, isUnsafe func(rune) bool) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if isUnsafe(char) || !utf8.ValidString(piece) {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		escaped.WriteString(piece)
		text = text[size:]
	}
	return escaped.String()
}
