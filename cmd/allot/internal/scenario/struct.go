package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A field is a key of a struct type.
type field struct {
	key        string
	index      []int
	isRequired bool
	isHidden   bool
	isMain     bool
}

// fieldsByType maps a reflect.Type to its []field.
var fieldsByType sync.Map

func fieldsOf(structType reflect.Type) []field {
	if cached, ok := fieldsByType.Load(structType); ok {
		return cached.([]field)
	}
	var fields []field
	for _, visible := range reflect.VisibleFields(structType) {
		key, _, _ := strings.Cut(visible.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			continue
		}
		option := visible.Tag.Get("scenario")
		fields = append(fields, field{key, visible.Index, option == "required", option == "hidden", option == "main"})
	}
	fieldsByType.Store(structType, fields)
	return fields
}

// listKeys returns the keys that an error suggests.
func listKeys(fields []field) string {
	var keys []string
	for _, field := range fields {
		if !field.isHidden {
			keys = append(keys, field.key)
		}
	}
	return strings.Join(keys, ", ")
}

func decodeStruct(n *node, path string, target reflect.Value) error {
	fields := fieldsOf(target.Type())
	if n.isScalar() && len(fields) > 0 && fields[0].isMain {
		return decode(n, path, target.FieldByIndex(fields[0].index))
	}
	if n.kind != mapping {
		return fault(n, path, expected("a mapping with the keys "+listKeys(fields), n))
	}
	isGiven := make([]bool, len(fields))
	for _, item := range n.items {
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == item.key })
		if i < 0 {
			return fault(item, path, fmt.Errorf("unknown key %.80q; expected one of %s", item.key, listKeys(fields)))
		}
		if err := decode(item, path+"."+item.key, target.FieldByIndex(fields[i].index)); err != nil {
			return err
		}
		isGiven[i] = item.kind != null
	}
	for i, field := range fields {
		if field.isRequired && !isGiven[i] {
			return fault(n, path, fmt.Errorf("the key %q is required", field.key))
		}
	}
	return nil
}
