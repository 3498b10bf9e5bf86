// Package scenario reads the YAML or JSON files that people write by hand. It is
// strict: an unknown or repeated key, or a value of the wrong sort, is an error
// that gives the line and the path.
package scenario

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/input"
	sdk "github.com/allot/allot/sdk/v1"
)

// Limits on a scenario.
const (
	MaxMiB   = 32 // It bounds the file, and again what its aliases expand to.
	MaxDepth = 64 // It bounds the nesting of lists and mappings.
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
// booleans and numbers. A field's key is its json tag. The further tag
// scenario:"required" makes it an error to leave the key out, and
// scenario:"hidden" keeps it from being suggested. If the first field has
// scenario:"main", its value may stand for the whole mapping.
//
// A time.Duration is like 90m or 2d. The SDK's Resources, Request,
// ResourceQuantities and ResourceLimits are text or a mapping, with units. Any
// other json.Unmarshaler, such as json.RawMessage, gets its value as JSON
// whichever the file is, and an encoding.TextUnmarshaler gets a scalar's text.
func Decode[T any](data []byte, v *T) error {
	if separators(data) > maxSeparators {
		return fmt.Errorf("it is past the limit of %d brackets, dashes, lines and commas together", maxSeparators)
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

// fault puts n's line and path before err, unless that is nil.
func fault(n *node, path string, err error) error {
	if err == nil {
		return nil
	}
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
	case *sdk.Resources:
		err = decodeResources(n, target)
	case *sdk.Request:
		err = decodeEntries(n, target, sdk.ParseRequest)
	case *sdk.ResourceQuantities:
		err = decodeAmounts(n, target, sdk.ParseQuantitiesWithUnits)
	case *sdk.ResourceLimits:
		err = decodeAmounts(n, target, sdk.ParseLimitsWithUnits)
	case *time.Duration:
		err = decodeDuration(n, target)
	case json.Unmarshaler:
		err = target.UnmarshalJSON(n.appendJSON(nil))
	case encoding.TextUnmarshaler:
		err = decodeText(n, target)
	default:
		return decodeByKind(n, path, v)
	}
	return fault(n, path, err)
}

func decodeByKind(n *node, path string, v reflect.Value) error {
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
	return fault(n, path, decodeScalar(n, v))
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
