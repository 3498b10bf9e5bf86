// Package jsonview looks into JSON whose shape is not known beforehand, such as
// a dump of hundreds of megabytes of which a few keys matter. It copies and
// decodes only what is asked for, and every fault gives its line and path.
//
// A fault does not stop the reader, which gets empty values from then on and
// asks Stream.Err at the end.
package jsonview

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/input"
)

// A Value is a piece of well-formed JSON. The zero Value is absent. That and
// null read as an empty object, array or string.
type Value struct {
	stream     *Stream
	start, end int
}

// Bytes returns v as it was written.
func (v Value) Bytes() []byte {
	if v.stream == nil {
		return nil
	}
	return v.stream.data[v.start:v.end]
}

func (v Value) first() byte {
	if v.stream == nil {
		return 'n'
	}
	return v.stream.data[v.start]
}

// Exists reports whether v is neither absent nor null.
func (v Value) Exists() bool { return v.first() != 'n' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsFalse reports whether v is false.
func (v Value) IsFalse() bool { return v.first() == 'f' }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v.first() == 't' }

// Or returns v if it exists, and otherwise other.
func (v Value) Or(other Value) Value {
	if v.Exists() {
		return v
	}
	return other
}

// Text returns a string's value, or a number or boolean as it was written.
func (v Value) Text() string {
	data := v.Bytes()
	switch {
	case !v.Exists():
		return ""
	case v.IsObject() || v.IsArray():
		v.Expected("a string or a number")
		return ""
	case v.first() != '"':
		return string(data)
	case bytes.IndexByte(data, '\\') < 0:
		return string(data[1 : len(data)-1])
	}
	var text string
	_ = json.Unmarshal(data, &text) // it is well formed
	return text
}

// parts yields an array's items, or an object's keys and values in turn.
func (v Value) parts(yield func(Value) bool) {
	s := v.stream
	for i := s.skip(v.start+1, space); i < v.end-1; {
		part := Value{s, i, s.endOf(i)}
		if !yield(part) {
			return
		}
		i = s.skip(part.end, space|separator)
	}
}

// Items yields the items of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			v.parts(func(item Value) bool { return v.stream.err == nil && yield(item) })
		} else if v.Exists() {
			v.Expected("an array")
		}
	}
}

// First returns the first item if v is an array that has one.
func (v Value) First() Value {
	if v.IsArray() {
		for item := range v.parts {
			return item
		}
	}
	return Value{}
}

// Fail records a fault in v, which must not be absent, unless there is one already.
func (v Value) Fail(err error) {
	if s := v.stream; s.err == nil {
		switch path := v.Path(); {
		case path != "":
			s.err = fmt.Errorf("%s: %s: %w", input.Position(s.data, v.start), path, err)
		case len(s.Documents) > 1:
			s.err = fmt.Errorf("%s: %w", input.Position(s.data, v.start), err)
		default:
			s.err = err
		}
	}
}

// Expected fails because v is not what was wanted.
func (v Value) Expected(what string) { v.Fail(fmt.Errorf("expected %s, found %s", what, v.Describe())) }

// Path returns the way to v from its document, like slaves[2].resources.
func (v Value) Path() string {
	var path strings.Builder
	holds := func(outer Value) bool { return outer.start <= v.start && v.start < outer.end }
	at := v
	for _, document := range v.stream.Documents {
		if holds(document) {
			at = document
		}
	}
	for at.start != v.start {
		outer, index, key := at, 0, Value{}
		for at = range outer.parts {
			if holds(at) {
				break
			}
			index, key = index+1, at
		}
		if outer.IsArray() {
			fmt.Fprintf(&path, "[%d]", index)
		} else {
			fmt.Fprintf(&path, ".%.80s", key.Text())
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// Describe says what v is, such as `an object with the keys "a", "b"`.
func (v Value) Describe() string {
	switch first := v.First(); {
	case v.IsObject():
		return v.Object().describe()
	case first.IsArray():
		return "an array of arrays"
	case first.stream != nil:
		return "an array that starts with " + first.Describe()
	case v.IsArray():
		return "an empty array"
	case v.first() == '"':
		return fmt.Sprintf("the string %.40q", v.Text())
	case !v.Exists():
		return "null"
	case v.IsTrue() || v.IsFalse():
		return v.Text()
	}
	return fmt.Sprintf("the number %.40s", v.Text())
}
