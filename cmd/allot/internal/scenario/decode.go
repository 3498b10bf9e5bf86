// Package scenario reads the YAML or JSON files that people write by hand. It is
// strict: an unknown or repeated key, or a value of the wrong sort, is an error
// that gives the line and the path.
package scenario

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/input"
)

// Limits on a scenario.
const (
	MaxMiB   = 32 // of the file, and again of what its aliases expand to
	MaxDepth = 64 // of nested lists and mappings
)

// maxSeparators bounds the values in a file before it is parsed, since each
// takes hundreds of bytes however short it is.
const maxSeparators = 3_000_000

// Read decodes the file at path into *v. Errors begin with the file's name, and
// File.Wrap does the same for faults that the caller finds later.
func Read[T any](source *input.Source, path string, v *T) (input.File, error) {
	file, err := source.Text(path, MaxMiB)
	if err != nil {
		return file, err
	}
	return file, file.Wrap(Decode(file.Data, v))
}

// Decode sets *v from YAML or JSON. What is absent or null keeps its value, so
// defaults may be set beforehand.
//
// T is built of structs, slices, pointers, maps with string keys, strings,
// booleans, numbers and time.Duration. A field's key is its json tag, and the
// further tag scenario:"required" makes it an error to leave it out. A
// json.Unmarshaler, such as json.RawMessage, gets its value as JSON whichever
// the file is, and an encoding.TextUnmarshaler gets a scalar's text.
func Decode[T any](data []byte, v *T) error {
	if separators(data) > maxSeparators {
		return fmt.Errorf("it is past the limit of %d brackets, dashes, lines and commas together", maxSeparators)
	}
	parse := parseYAML
	if json.Valid(data) {
		parse = parseJSON
	}
	root, err := parse(data)
	switch {
	case err != nil:
		return err
	case root.kind == null:
		return errors.New("expected a scenario in YAML or JSON, found nothing")
	}
	return decode(root, "", reflect.ValueOf(v).Elem())
}

func fault(n *node, path string, err error) error {
	if path == "" {
		return fmt.Errorf("line %d: %w", n.line, err)
	}
	return fmt.Errorf("line %d: %s: %w", n.line, strings.TrimPrefix(path, "."), err)
}

func expected(what string, n *node) error { return fmt.Errorf("expected %s, found %s", what, n) }

func decode(n *node, path string, v reflect.Value) error {
	if n.kind == null {
		return nil
	}
	var err error
	switch target := v.Addr().Interface().(type) {
	case json.Unmarshaler:
		err = target.UnmarshalJSON(n.appendJSON(nil))
	case encoding.TextUnmarshaler:
		if err = expected("text", n); n.kind < list {
			err = target.UnmarshalText([]byte(n.text))
		}
	case *time.Duration:
		if *target, err = time.ParseDuration(n.text); err != nil {
			err = expected("a duration such as 90m", n)
		}
	default:
		switch v.Kind() {
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			return decode(n, path, v.Elem())
		case reflect.Struct:
			return decodeStruct(n, path, v)
		case reflect.Slice:
			return decodeSlice(n, path, v)
		case reflect.Map:
			return decodeMap(n, path, v)
		}
		err = decodeScalar(n, v)
	}
	if err != nil {
		return fault(n, path, err)
	}
	return nil
}

func decodeSlice(n *node, path string, v reflect.Value) error {
	if n.kind != list {
		return fault(n, path, expected("a list", n))
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.items), len(n.items)))
	for i, item := range n.items {
		path := path + "[" + strconv.Itoa(i) + "]"
		if item.kind == null {
			return fault(item, path, errors.New("the item is empty"))
		}
		if err := decode(item, path, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(n *node, path string, v reflect.Value) error {
	if n.kind != mapping {
		return fault(n, path, expected("a mapping", n))
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.items)))
	for _, item := range n.items {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := decode(item, fmt.Sprintf("%s.%.80s", path, item.key), value); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(item.key).Convert(v.Type().Key()), value)
	}
	return nil
}

func decodeScalar(n *node, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.String:
		if n.kind >= list {
			return expected("text", n)
		}
		v.SetString(n.text)
	case v.Kind() == reflect.Bool:
		if n.kind != boolean {
			return expected("true or false", n)
		}
		v.SetBool(n.isTrue())
	case v.CanFloat():
		f, err := strconv.ParseFloat(n.digits(), v.Type().Bits())
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return expected("a number", n)
		}
		v.SetFloat(f)
	case v.CanInt() || v.CanUint():
		return decodeInteger(n, v)
	default:
		return fmt.Errorf("cannot decode into a %s", v.Type())
	}
	return nil
}

func decodeInteger(n *node, v reflect.Value) error {
	i, err := strconv.ParseInt(n.digits(), 10, 64)
	if f, failed := strconv.ParseFloat(n.digits(), 64); err != nil && failed == nil && f == math.Trunc(f) {
		if i, err = int64(f), nil; math.Abs(f) >= 1<<53 { // 1e3 and 2.0 are whole, while a double is exact
			err = strconv.ErrRange
		}
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return expected("a whole number", n)
	case err == nil && v.CanInt() && !v.OverflowInt(i):
		v.SetInt(i)
	case err == nil && v.CanUint() && i >= 0 && !v.OverflowUint(uint64(i)):
		v.SetUint(uint64(i))
	default:
		return fmt.Errorf("%s is out of range", n)
	}
	return nil
}

// digits returns a number's text. It may have been in quotes, as in protobuf's JSON.
func (n *node) digits() string {
	if n.kind == number {
		return n.decimal()
	}
	return n.text
}
