package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A layout is the keys of a struct type, with the field that each sets.
type layout struct {
	keys   []string
	fields []reflect.StructField
}

var layouts sync.Map // from reflect.Type to layout

func layoutOf(t reflect.Type) layout {
	if l, ok := layouts.Load(t); ok {
		return l.(layout)
	}
	var l layout
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			l.keys, l.fields = append(l.keys, key), append(l.fields, field)
		}
	}
	layouts.Store(t, l)
	return l
}

func decodeStruct(n *node, path string, v reflect.Value) error {
	l := layoutOf(v.Type())
	if n.kind != mapping {
		return fault(n, path, expected("a mapping with the keys "+strings.Join(l.keys, ", "), n))
	}
	given := make([]bool, len(l.keys))
	for _, item := range n.items {
		i := slices.Index(l.keys, item.key)
		if i < 0 {
			return fault(item, path, fmt.Errorf("unknown key %.80q; expected one of %s", item.key, strings.Join(l.keys, ", ")))
		}
		if err := decode(item, path+"."+item.key, v.FieldByIndex(l.fields[i].Index)); err != nil {
			return err
		}
		given[i] = item.kind != null
	}
	for i, field := range l.fields {
		if !given[i] && field.Tag.Get("scenario") == "required" {
			return fault(n, path, fmt.Errorf("the key %q is required", l.keys[i]))
		}
	}
	return nil
}
