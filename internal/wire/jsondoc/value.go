package jsondoc

import (
	"bytes"
	"encoding/json"
	"iter"
)

// A Value is a piece of well-formed JSON, or else is absent, as the value of a
// key that an object lacks is. Null and an absent value read as an empty object,
// array or string. The zero Value is absent.
type Value struct {
	in *input

	// start is the offset of the value's first byte. An absent value has that
	// of the value in which it was looked for, so that it can be failed too.
	start    int
	isAbsent bool
}

// absent returns the result of looking in v for something that is not there.
func (v Value) absent() Value {
	v.isAbsent = true
	return v
}

// firstByte tells the sorts of value apart. It is zero for an absent value.
func (v Value) firstByte() byte {
	if v.in == nil || v.isAbsent {
		return 0
	}
	return v.in.data[v.start]
}

// Exists reports whether v is neither absent nor null.
func (v Value) Exists() bool { return v.firstByte() != 0 && !v.IsNull() }

// IsNull reports whether v is null. An absent value is not.
func (v Value) IsNull() bool { return v.firstByte() == 'n' }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v.firstByte() == 't' }

// IsFalse reports whether v is false.
func (v Value) IsFalse() bool { return v.firstByte() == 'f' }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool {
	first := v.firstByte()
	return first == '-' || '0' <= first && first <= '9'
}

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.firstByte() == '"' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.firstByte() == '[' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.firstByte() == '{' }

// Or returns v if it exists, and otherwise other.
func (v Value) Or(other Value) Value {
	if v.Exists() {
		return v
	}
	return other
}

// Bytes returns v as it was written, without copying it.
func (v Value) Bytes() []byte {
	if v.firstByte() == 0 {
		return nil
	}
	return v.in.data[v.start:v.in.endOf(v.start)]
}

// String returns v as it was written. [Value.Text] gives a string's content.
func (v Value) String() string { return string(v.Bytes()) }

// Text returns a string's content, or a number, true or false as it was written.
// It fails for an array or an object.
func (v Value) Text() string {
	switch {
	case !v.Exists():
		return ""
	case v.IsString():
		return unquote(v.Bytes())
	case v.IsArray() || v.IsObject():
		v.Expected("a string or a number")
		return ""
	}
	return v.String()
}

// unquote returns the content of a well-formed string.
func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // The syntax has been checked.
	return text
}

// Items yields the items of an array, until there is an error. It fails for any
// other value that exists.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			v.in.children(v.start, func(item Value) bool {
				return v.in.err == nil && yield(item)
			})
		} else if v.Exists() {
			v.Expected("an array")
		}
	}
}

// First returns the first item of an array. It is absent if v is empty or is no
// array, so it serves to probe a value of unknown shape.
func (v Value) First() Value {
	first := v.absent()
	if v.IsArray() {
		v.in.children(v.start, func(item Value) bool {
			first = item
			return false
		})
	}
	return first
}

// Members yields the keys and values of an object as they were written, repeats
// included, until there is an error. It fails for any other value that exists.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.IsObject() {
			v.in.members(v.start, func(key string, value Value) bool {
				return v.in.err == nil && yield(key, value)
			})
		} else if v.Exists() {
			v.Expected("an object")
		}
	}
}
