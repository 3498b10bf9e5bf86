package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"
)

// An input is the text that some values lie in, and the state that they share.
type input struct {
	data []byte // It has no byte-order mark.
	err  error  // It is the first error met since the syntax was checked.

	isFragment       bool
	hasManyDocuments bool

	lastMeasured span
	positions    positionFinder
	paths        pathFinder
}

func newInput(data []byte, limitMiB int) (*input, error) {
	if len(data) > limitMiB<<20 {
		return nil, &Error{Err: fmt.Errorf("JSON of %d bytes is past the limit of %d MiB", len(data), limitMiB)}
	}
	return &input{data: bytes.TrimPrefix(data, []byte("\ufeff"))}, nil
}

// Parse returns the one JSON value in data, which must be UTF-8 and may begin
// with a byte-order mark. The limit is [MaxMessageMiB].
func Parse(data []byte) (Value, error) {
	in, err := newInput(data, MaxMessageMiB)
	if err != nil {
		return Value{}, err
	}
	if !utf8.Valid(in.data) {
		return Value{}, in.syntaxErrorAt(firstInvalidByte(in.data), errors.New("the JSON is not UTF-8 text"))
	}
	start := in.skip(0, space)
	if !json.Valid(in.data) {
		return Value{}, in.syntaxError(span{start, len(in.data)})
	}
	return Value{in: in, start: start}, nil
}

// ParseFragment is [Parse] for an UnmarshalJSON method, whose data was cut out
// of a larger text. An error in one of its values has a path but no position,
// since lines counted from the cut would mislead.
func ParseFragment(data []byte) (Value, error) {
	value, err := Parse(data)
	if err != nil {
		return Value{}, err
	}
	value.in.isFragment = true
	return value, nil
}

func firstInvalidByte(data []byte) int {
	offset := 0
	for offset < len(data) {
		char, size := utf8.DecodeRune(data[offset:])
		if char == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	return offset
}

// isCutShort reports whether text runs to the end of the input, and would be
// JSON if there were more of it.
func (in *input) isCutShort(text span) bool {
	if text.end != len(in.data) {
		return false
	}
	// A line end after an unfinished string would be a syntax error of its own.
	trimmed := bytes.TrimSpace(in.data[text.start:])
	err := json.NewDecoder(bytes.NewReader(trimmed)).Decode(new(struct{}))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// syntaxError says why text, which json.Valid has refused, is not JSON.
func (in *input) syntaxError(text span) error {
	var cause *json.SyntaxError
	err := json.Unmarshal(in.data[text.start:text.end], new(struct{}))
	if !errors.As(err, &cause) {
		return in.syntaxErrorAt(text.start, err)
	}
	if text.start == text.end {
		return &Error{Err: fmt.Errorf("%w: %w", errNothing, cause)}
	}
	if in.isCutShort(text) {
		return in.syntaxErrorAt(text.end, rewordedError{"the JSON is cut short", cause})
	}
	if what := mistakenFor(in.data[text.start:]); what != "" {
		return in.syntaxErrorAt(text.start, rewordedError{"expected JSON, found " + what, cause})
	}
	// A word such as "not" is more likely prose than a misspelt null.
	first := in.data[text.start]
	if cause.Offset <= 1 || 'a' <= first && first <= 'z' {
		line, _, _ := bytes.Cut(in.data[text.start:], []byte("\n"))
		return in.syntaxErrorAt(text.start, rewordedError{fmt.Sprintf("expected JSON, found %.40q", line), cause})
	}
	return in.syntaxErrorAt(text.start+int(cause.Offset)-1, fmt.Errorf("bad JSON: %w", cause))
}

var syslogPrefix = regexp.MustCompile(`^(?:[A-Z][a-z]{2} +\d+ |\d{4}-\d\d-\d\dT)\d\d:\d\d:\d\d\S* \S+ \S+:`)

// mistakenFor names what people often paste in place of JSON, if text begins like it.
func mistakenFor(text []byte) string {
	opened := bytes.TrimLeft(text, "[{ \t\r\n")
	hasSingleQuote := bytes.HasPrefix(bytes.TrimPrefix(opened, []byte("u")), []byte("'"))
	switch {
	case bytes.HasPrefix(text, []byte("HTTP/")):
		return "HTTP headers; remove them, or run curl without -i"
	case syslogPrefix.Match(text):
		return "a syslog prefix; remove it from each line, or run journalctl with -o cat"
	case hasSingleQuote && len(opened) < len(text):
		return "single quotes, as in a Python dict; print it with json.dumps"
	}
	return ""
}

func (in *input) syntaxErrorAt(offset int, cause error) error {
	return &Error{Position: in.positions.find(in.data, offset), Err: cause, offset: offset}
}

var errNothing = errors.New("expected JSON, found nothing")

// A rewordedError puts a *json.SyntaxError in plainer words, and keeps it for errors.As.
type rewordedError struct {
	text  string
	cause error
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.cause }
