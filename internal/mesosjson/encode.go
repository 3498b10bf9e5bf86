package mesosjson

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Append appends m as compact JSON, with the fields that are set in the order
// of their declaration. JSON cannot hold unknown fields, so it returns their
// paths, which end in the field's number: launch.task_infos[0].#7.
func Append(b []byte, m proto.Message) (data []byte, skipped []string, err error) {
	w := writer{walker: walker{path: path{{}}}, b: b}
	if w.message(m.ProtoReflect(), 0); w.err != nil {
		return nil, nil, w.err
	}
	return w.b, w.skipped, nil
}

type writer struct {
	walker
	b []byte
}

// comma separates a member or an item from the one before it.
func (w *writer) comma() {
	if last := w.b[len(w.b)-1]; last != '{' && last != '[' {
		w.b = append(w.b, ',')
	}
}

func (w *writer) message(m protoreflect.Message, depth int) {
	if depth > MaxDepth {
		w.fail("messages nest past the limit of %d", MaxDepth)
		return
	}
	w.b = append(w.b, '{')
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		if m.Has(f) {
			w.comma()
			w.b = append(append(append(w.b, '"'), f.Name()...), `":`...)
			w.enter(step{name: string(f.Name())})
			w.field(f, m.Get(f), depth)
			w.leave()
		} else if f.Cardinality() == protoreflect.Required {
			w.fail("%s lacks the required field %q", m.Descriptor().Name(), f.Name())
		}
	}
	w.b = append(w.b, '}')
	w.unknown(m.GetUnknown())
}

func (w *writer) unknown(data []byte) {
	for last := protowire.Number(0); len(data) > 0; {
		number, _, size := protowire.ConsumeField(data)
		if size < 0 {
			w.fail("unknown fields are malformed: %w", protowire.ParseError(size))
			return
		}
		if number != last {
			w.enter(step{name: fmt.Sprintf("#%d", number)})
			w.skipped = append(w.skipped, w.path.String())
			w.leave()
		}
		data, last = data[size:], number
	}
}

func (w *writer) field(f protoreflect.FieldDescriptor, v protoreflect.Value, depth int) {
	switch {
	case f.IsMap():
		w.entries(f, v.Map(), depth)
	case f.IsList():
		w.b = append(w.b, '[')
		for i := range v.List().Len() {
			w.comma()
			w.enter(step{index: i})
			w.value(f, v.List().Get(i), depth)
			w.leave()
		}
		w.b = append(w.b, ']')
	default:
		w.value(f, v, depth)
	}
}

func (w *writer) entries(f protoreflect.FieldDescriptor, entries protoreflect.Map, depth int) {
	var keys []protoreflect.MapKey
	for key := range entries.Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
	w.b = append(w.b, '{')
	for _, key := range keys {
		w.comma()
		w.enter(keyStep(key.String()))
		w.text(key.String())
		w.b = append(w.b, ':')
		w.value(f.MapValue(), entries.Get(key), depth)
		w.leave()
	}
	w.b = append(w.b, '}')
}

func (w *writer) value(f protoreflect.FieldDescriptor, v protoreflect.Value, depth int) {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		w.message(v.Message(), depth+1)
	case protoreflect.StringKind:
		w.text(v.String())
	case protoreflect.BytesKind:
		marshal(w, append([]byte{}, v.Bytes()...)) // nil would be null
	case protoreflect.DoubleKind, protoreflect.FloatKind:
		w.float(v.Float())
	case protoreflect.EnumKind:
		if known := f.Enum().Values().ByNumber(v.Enum()); known != nil {
			w.text(string(known.Name()))
		} else {
			w.b = strconv.AppendInt(w.b, int64(v.Enum()), 10)
		}
	default: // an integer or a bool
		w.b = append(w.b, v.String()...)
	}
}

func (w *writer) text(s string) {
	if !utf8.ValidString(s) {
		w.fail("the text is not UTF-8, so JSON cannot hold it")
	}
	marshal(w, s)
}

func (w *writer) float(f float64) {
	switch {
	case math.IsNaN(f):
		w.text("NaN")
	case math.IsInf(f, 1):
		w.text("Infinity")
	case math.IsInf(f, -1):
		w.text("-Infinity")
	default:
		marshal(w, f)
	}
}

func marshal[T string | []byte | float64](w *writer, v T) {
	data, err := json.Marshal(v)
	if err != nil {
		w.fail("%w", err)
	}
	w.b = append(w.b, data...)
}
