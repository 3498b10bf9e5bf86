// Package text reads and writes the pieces of the flag and log forms that no
// protocol touches: words, numbers, spans and sets.
package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Scanner reads tokens, and skips the white space around them. After the first
// failure it acts as if at the end of its input, so a parser needs to look at
// Failure only once, when it is done.
type Scanner struct {
	// AllowsUnits lets [Scanner.Scalar] read the likes of 16Gi and 500m.
	AllowsUnits bool

	input    string
	pos      int
	failedAt int
	err      error
}

// NewScanner starts at the beginning of input, after any byte-order mark.
func NewScanner(input string) Scanner {
	return Scanner{input: input, pos: len(input) - len(strings.TrimPrefix(input, "\ufeff"))}
}

// Failure returns the first failure and its offset, or a nil error.
func (s *Scanner) Failure() (offset int, err error) { return s.failedAt, s.err }

// OK reports whether nothing has failed.
func (s *Scanner) OK() bool { return s.err == nil }

// Fail records err, unless it is nil, as having happened at offset.
func (s *Scanner) Fail(offset int, err error) {
	if s.err == nil && err != nil {
		s.failedAt, s.err = offset, err
		s.pos = len(s.input)
	}
}

// Unexpected fails because the next token is not what was wanted.
func (s *Scanner) Unexpected(want string) {
	found := "the end"
	if rest := s.Rest(); rest != "" {
		found = fmt.Sprintf("%.12q", rest)
	}
	s.Fail(s.pos, fmt.Errorf("expected %s, found %s", want, found))
}

// Offset skips white space and returns where the next token begins.
func (s *Scanner) Offset() int {
	// A byte outside ASCII is negative as an int8, and may begin a space too.
	if s.pos < len(s.input) && int8(s.input[s.pos]) <= ' ' {
		s.skipSpace()
	}
	return s.pos
}

// skipSpace is apart from Offset, so that Offset is small enough to inline.
//
//go:noinline
func (s *Scanner) skipSpace() {
	s.pos = len(s.input) - len(strings.TrimLeftFunc(s.input[s.pos:], unicode.IsSpace))
}

// Rest returns the input from the next token on.
func (s *Scanner) Rest() string { return s.input[s.Offset():] }

// Peek returns the next token's first byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.Offset() == len(s.input) {
		return 0
	}
	return s.input[s.pos]
}

// Take consumes token if it comes next.
func (s *Scanner) Take(token string) bool {
	rest := s.Rest()
	if rest == "" || rest[0] != token[0] {
		return false
	}
	if len(token) > 1 && !strings.HasPrefix(rest, token) {
		return false
	}
	s.pos += len(token)
	return true
}

// TakeSpaced consumes token if it comes next, followed by white space and then
// something other than a closing parenthesis. Since roles hold no spaces, this
// tells "(allocated: db)" from the role in "(allocated:db)".
func (s *Scanner) TakeSpaced(token string) bool {
	after := *s
	if !after.Take(token) {
		return false
	}
	tokenEnd := after.pos
	if after.Offset() == tokenEnd || after.Peek() == ')' {
		return false
	}
	*s = after
	return true
}

// Expect consumes token or fails.
func (s *Scanner) Expect(token string) {
	if !s.Take(token) {
		s.Unexpected(strconv.Quote(token))
	}
}

// Word reads a Go-quoted string, or else bare text up to a byte of stops or a
// semicolon. It reports whether there was either; bare text is never empty.
func (s *Scanner) Word(stops string) (string, bool) {
	rest := s.Rest()
	if strings.HasPrefix(rest, `"`) {
		return s.quoted(), true
	}
	length := 0
	for length < len(rest) && !endsWord(rest[length], stops) {
		length++
	}
	return s.bare(strings.TrimRightFunc(rest[:length], unicode.IsSpace))
}

func endsWord(char byte, stops string) bool {
	return punctuation[char] && (char == ';' || strings.IndexByte(stops, char) >= 0)
}

// Role reads the role in "(role)" or "(role, principal)".
func (s *Scanner) Role() string {
	rest := s.Rest()
	if strings.HasPrefix(rest, `"`) {
		return s.quoted()
	}
	if end := strings.IndexAny(rest, "();"); end >= 0 {
		rest = rest[:end]
	}
	rest = strings.TrimRightFunc(rest, unicode.IsSpace)

	// A role may hold a comma but no space, so only both together end it.
	for i := 0; i+1 < len(rest); i++ {
		if next, _ := utf8.DecodeRuneInString(rest[i+1:]); rest[i] == ',' && unicode.IsSpace(next) {
			rest = strings.TrimRightFunc(rest[:i], unicode.IsSpace)
		}
	}
	word, _ := s.bare(rest)
	return word
}

// Optional is Word, with nil for no word.
func (s *Scanner) Optional(stops string) *string {
	word, ok := s.Word(stops)
	if !ok {
		return nil
	}
	return &word
}

// Required is Word, and fails if there is none. what names the word.
func (s *Scanner) Required(stops, what string) string {
	word, ok := s.Word(stops)
	if !ok {
		s.Unexpected(what)
	}
	return word
}

func (s *Scanner) bare(word string) (string, bool) {
	for i, char := range word {
		if unicode.IsControl(char) || char == utf8.RuneError && !strings.HasPrefix(word[i:], "\ufffd") {
			s.Fail(s.pos+i, errors.New("found a line end, a control character or text that is not UTF-8 inside a word"))
			return "", false
		}
	}
	s.pos += len(word)
	return word, word != ""
}

func (s *Scanner) quoted() string {
	literal, err := strconv.QuotedPrefix(s.input[s.pos:])
	if err != nil || !utf8.ValidString(literal) {
		s.Fail(s.pos, errors.New("quoted text is unfinished or malformed"))
		return ""
	}
	s.pos += len(literal)
	word, _ := strconv.Unquote(literal) // QuotedPrefix has checked it.
	return word
}
