package jsondoc

import (
	"bytes"
	"encoding/json"
)

// A Stream is the JSON documents of one file or capture.
type Stream struct {
	// Documents has at least one value.
	Documents []Value

	// CutShort says that a last document was unfinished, as when a capture is
	// stopped. That one is not among Documents.
	CutShort bool

	in *input
}

// ParseStream reads one JSON document or several in a row, after any byte-order
// mark. It passes over the length that RecordIO, the framing of Mesos's event
// streams, puts before each. The limit is [MaxStreamMiB].
//
// Unlike [Parse], it does not check that strings are UTF-8. Most of a dump is
// never read, so what to do about a stray byte is left to the caller.
func ParseStream(data []byte) (*Stream, error) {
	in, err := newInput(data, MaxStreamMiB)
	if err != nil {
		return nil, err
	}
	stream := &Stream{in: in}
	next := in.skip(0, space)
	for next < len(in.data) {
		document := span{next, in.endOf(next)}
		text := in.data[document.start:document.end]
		if !json.Valid(text) {
			if len(stream.Documents) == 0 || !in.isCutShort(document) {
				return nil, in.syntaxError(document)
			}
			stream.CutShort = true
			break
		}
		next = in.skip(document.end, space)

		// A whole number is a record's length, unless it is all that there is.
		isAlone := len(stream.Documents) == 0 && next == len(in.data)
		if isAlone || !isDigits(text) {
			stream.Documents = append(stream.Documents, Value{in: in, start: document.start})
		}
	}
	if len(stream.Documents) == 0 {
		return nil, &Error{Err: errNothing}
	}
	in.hasManyDocuments = len(stream.Documents) > 1
	return stream, nil
}

func isDigits(text []byte) bool {
	return len(bytes.TrimLeft(text, "0123456789")) == 0
}

// ExpectOne fails if anything follows the first document.
func (s *Stream) ExpectOne() {
	if len(s.Documents) > 1 || s.CutShort {
		s.Documents[0].Failf("expected one JSON document, found more after this one; put several messages in an array")
	}
}

// Try calls read, and returns the first error that it meets in place of keeping
// it. That is how to read a part that the caller can do without.
func (s *Stream) Try(read func()) error {
	earlier := s.in.err
	s.in.err = nil
	read()
	err := s.in.err
	s.in.err = earlier
	return err
}

// Err returns the first error met in any of the documents.
func (s *Stream) Err() error { return s.in.err }
