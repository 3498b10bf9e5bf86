// Package mesosjson reads and writes protobuf messages as Mesos spells them in
// JSON.
//
// protojson does not serve: it quotes 64-bit integers, which mesos-go refuses,
// knows a field by one version's name only, and cannot say what it skipped.
package mesosjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on a document.
const (
	MaxBytes = 128 << 20
	MaxDepth = 100 // of nested messages; encoding/json bounds what is skipped
)

// Document is one well-formed JSON value.
type Document struct {
	data []byte
	path string // where it lies in the input
}

// Parse checks that data, after any byte-order mark, is one JSON value.
func Parse(data []byte) (Document, error) {
	if len(data) > MaxBytes {
		return Document{}, fmt.Errorf("JSON of %d bytes is past the limit of %d MiB", len(data), MaxBytes>>20)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(data) {
		return Document{}, errors.New("JSON is not UTF-8 text")
	}
	if json.Valid(data) {
		return Document{data: bytes.TrimSpace(data)}, nil
	}
	err := json.Unmarshal(data, new(json.RawMessage))
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		before := data[:max(syntax.Offset-1, 0)]
		line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
		err = fmt.Errorf("JSON line %d, column %d: %w", line, column, err)
	}
	return Document{}, err
}

// IsArray reports whether d is an array.
func (d Document) IsArray() bool { return bytes.HasPrefix(d.data, []byte("[")) }

// IsObject reports whether d is an object.
func (d Document) IsObject() bool { return bytes.HasPrefix(d.data, []byte("{")) }

// IsNull reports whether d is null.
func (d Document) IsNull() bool { return string(d.data) == "null" }

// String returns d as it was written.
func (d Document) String() string { return string(d.data) }

// Members returns the members of an object, without those that are null.
func (d Document) Members() (map[string]Document, error) {
	members, seen := map[string]Document{}, map[string]bool{}
	r := d.reader()
	r.members(r.next(), func(key string) {
		if seen[key] {
			r.fail("the key is given twice")
		}
		seen[key] = true
		if member := (Document{r.skip(), r.path.String()}); !member.IsNull() {
			members[key] = member
		}
	})
	return members, r.err
}

// Text returns d's value, if it is a string.
func (d Document) Text() (text string, ok bool) {
	text, ok = d.reader().next().(string)
	return text, ok
}

// Describe says what sort of value d is, such as "a number".
func (d Document) Describe() string { return describe(d.reader().next()) }

func describe(token json.Token) string {
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			return "an array"
		}
		return "an object"
	case string:
		return fmt.Sprintf("the string %.40q", token)
	case json.Number:
		return fmt.Sprintf("the number %.40s", token)
	case bool:
		return strconv.FormatBool(token)
	}
	return "null"
}

// A step is a member's name or, if there is none, an item's index.
type step struct {
	name  string
	index int
}

// A path leads to a value, and prints like offers[0].resources[2].name.
type path []step

func (p path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.name == "" && i > 0:
			fmt.Fprintf(&b, "[%d]", s.index)
		case b.Len() > 0:
			b.WriteString("." + s.name)
		default:
			b.WriteString(s.name)
		}
	}
	return b.String()
}

// keyStep is the step for a key that came from a user, quoted unless it is plain.
func keyStep(key string) step {
	odd := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`."[]`, r) }
	if key == "" || len(key) > 80 || strings.ContainsFunc(key, odd) {
		key = fmt.Sprintf("%.80q", key)
	}
	return step{name: key}
}

// A walker is a position in a message, with what went wrong on the way.
type walker struct {
	path    path
	skipped []string
	err     error
}

func (w *walker) enter(s step) { w.path = append(w.path, s) }
func (w *walker) leave()       { w.path = w.path[:len(w.path)-1] }

func (w *walker) fail(format string, args ...any) {
	if w.err != nil {
		return
	}
	w.err = fmt.Errorf(format, args...)
	if at := w.path.String(); at != "" {
		w.err = fmt.Errorf("%s: %w", at, w.err)
	}
}
