package jsonview

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/allot/allot/cmd/allot/internal/input"
)

// A Stream is the documents of one file, and the first fault found in them.
type Stream struct {
	// Documents has at least one value.
	Documents []Value
	// CutShort says that a last document was unfinished, as when a capture is
	// stopped. It is not among Documents.
	CutShort bool

	data []byte
	err  error
}

// Parse reads one JSON document or several in a row. It passes over the length
// that RecordIO puts before each.
func Parse(data []byte) (*Stream, error) {
	s := &Stream{data: data}
	for start := s.skip(0, space); start < len(data); {
		v := Value{s, start, s.endOf(start)}
		if !json.Valid(v.Bytes()) {
			if s.CutShort = s.unfinished(v); s.CutShort && len(s.Documents) > 0 {
				break
			}
			return nil, s.syntaxError(v)
		}
		start = s.skip(v.end, space)
		isLength := len(bytes.Trim(v.Bytes(), "0123456789")) == 0 && (start < len(data) || len(s.Documents) > 0)
		if !isLength {
			s.Documents = append(s.Documents, v)
		}
	}
	if len(s.Documents) == 0 {
		return nil, errors.New("expected JSON, found nothing")
	}
	return s, nil
}

// ExpectOne makes it a fault that anything follows the first document.
func (s *Stream) ExpectOne() {
	if len(s.Documents) > 1 || s.CutShort {
		s.Documents[0].Fail(errors.New("expected one JSON document, found more after this one; put several messages in an array"))
	}
}

// Try calls read, and returns the fault that it meets instead of recording it.
func (s *Stream) Try(read func()) error {
	earlier := s.err
	s.err = nil
	defer func() { s.err = earlier }()
	read()
	return s.err
}

// Err returns the first fault that reading a value of s has met.
func (s *Stream) Err() error { return s.err }

func (s *Stream) unfinished(v Value) bool {
	return v.end == len(s.data) && errors.Is(json.NewDecoder(bytes.NewReader(bytes.TrimSpace(v.Bytes()))).Decode(new(struct{})), io.ErrUnexpectedEOF)
}

func (s *Stream) syntaxError(v Value) error {
	if s.CutShort {
		return fmt.Errorf("%s: the JSON is cut short", input.Position(s.data, v.end))
	}
	syntax := new(json.SyntaxError)
	if !errors.As(json.Unmarshal(v.Bytes(), new(struct{})), &syntax) || syntax.Offset <= 1 || v.first() > '[' && !v.IsObject() {
		line, _, _ := bytes.Cut(s.data[v.start:], []byte("\n"))
		return fmt.Errorf("%s: expected JSON, found %.40q", input.Position(s.data, v.start), line)
	}
	return fmt.Errorf("%s: bad JSON: %w", input.Position(s.data, v.start+int(syntax.Offset)-1), syntax)
}

// Classes of bytes that lie between values.
const (
	space = 1 << iota
	separator
	bracket
)

var classes = [256]uint8{
	' ': space, '\t': space, '\r': space, '\n': space,
	',': separator, ':': separator,
	'{': bracket, '}': bracket, '[': bracket, ']': bracket,
}

// skip returns the first offset from i on whose byte is not of the given classes.
func (s *Stream) skip(i int, class uint8) int {
	for i < len(s.data) && classes[s.data[i]]&class != 0 {
		i++
	}
	return i
}

// endOf returns where the value at start ends, if it is well formed. Otherwise
// the result is still past start and within the data.
func (s *Stream) endOf(start int) int {
	data, depth := s.data, 0
	for i := start; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		default:
			if depth > 0 || i+1 < len(data) && classes[data[i+1]] == 0 {
				continue
			}
		}
		if depth <= 0 {
			return min(i+1, len(data))
		}
	}
	return len(data)
}
