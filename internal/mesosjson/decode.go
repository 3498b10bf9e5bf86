package mesosjson

import (
	"bytes"
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// otherName maps a field's names in one protocol version to the other's.
var otherName = map[string]protoreflect.Name{
	"agent_id": "slave_id", "agentId": "slave_id",
	"slave_id": "agent_id", "slaveId": "agent_id",
}

// Decode reads an object into m, which must be empty. It returns the paths of
// the unknown keys and unknown optional enum names, which it skips.
func (d Document) Decode(m proto.Message) (skipped []string, err error) {
	r := d.reader()
	r.message(r.next(), m.ProtoReflect(), 0)
	return r.skipped, r.err
}

// DecodeEach reads an array of objects and passes each, as a new T, to use. An
// error from use ends the reading, and gains the item's path.
func DecodeEach[T any, P interface {
	*T
	proto.Message
}](d Document, use func(P) error) error {
	r := d.reader()
	r.items(r.next(), func(token json.Token) {
		m := P(new(T))
		if r.message(token, m.ProtoReflect(), 0); r.err != nil {
			return
		}
		r.skipped = r.skipped[:0]
		if err := use(m); err != nil {
			r.fail("%w", err)
		}
	})
	return r.err
}

type reader struct {
	walker
	json *json.Decoder
}

func (d Document) reader() *reader {
	r := &reader{walker: walker{path: path{{name: d.path}}}, json: json.NewDecoder(bytes.NewReader(d.data))}
	r.json.UseNumber()
	return r
}

func (r *reader) next() json.Token {
	token, err := r.json.Token()
	if err != nil {
		r.fail("%w", err)
	}
	return token
}

func (r *reader) skip() json.RawMessage {
	var value json.RawMessage
	if err := r.json.Decode(&value); err != nil {
		r.fail("%w", err)
	}
	return value
}

// each calls read until the end of the array or object that token opens.
func (r *reader) each(token json.Token, open json.Delim, read func()) {
	if token != open {
		r.fail("expected %s, found %s", describe(open), describe(token))
	}
	for r.err == nil && r.json.More() {
		read()
	}
	if r.err == nil {
		r.next()
	}
}

func (r *reader) items(token json.Token, item func(json.Token)) {
	index := 0
	r.each(token, '[', func() {
		r.enter(step{index: index})
		item(r.next())
		r.leave()
		index++
	})
}

func (r *reader) members(token json.Token, member func(key string)) {
	r.each(token, '{', func() {
		key, _ := r.next().(string)
		r.enter(keyStep(key))
		member(key)
		r.leave()
	})
}

func (r *reader) message(token json.Token, m protoreflect.Message, depth int) {
	if depth > MaxDepth {
		r.fail("messages nest past the limit of %d", MaxDepth)
	}
	fields := m.Descriptor().Fields()
	seen := make([]protoreflect.FieldNumber, 0, 16)
	r.members(token, func(key string) {
		f := findField(fields, key)
		switch {
		case f == nil:
			r.skipped = append(r.skipped, r.path.String())
			r.skip()
		case slices.Contains(seen, f.Number()):
			r.fail("the field is given twice")
		case f.ContainingOneof() != nil && m.WhichOneof(f.ContainingOneof()) != nil:
			r.fail("only one field of %s may be given", f.ContainingOneof().Name())
		default:
			seen = append(seen, f.Number())
			r.field(m, f, depth)
		}
	})
	required := m.Descriptor().RequiredNumbers()
	for i := range required.Len() {
		if f := fields.ByNumber(required.Get(i)); !m.Has(f) {
			r.fail("%s lacks the required field %q", m.Descriptor().Name(), f.Name())
		}
	}
}

func findField(fields protoreflect.FieldDescriptors, key string) protoreflect.FieldDescriptor {
	if f := fields.ByName(protoreflect.Name(key)); f != nil {
		return f
	}
	if f := fields.ByJSONName(key); f != nil {
		return f
	}
	return fields.ByName(otherName[key])
}

func (r *reader) field(m protoreflect.Message, f protoreflect.FieldDescriptor, depth int) {
	token := r.next()
	switch {
	case token == nil: // null means unset
	case f.IsMap():
		r.entries(token, f, m.Mutable(f).Map(), depth)
	case f.IsList():
		list := m.Mutable(f).List()
		r.items(token, func(token json.Token) {
			if v := r.value(token, f, list.NewElement, depth); v.IsValid() {
				list.Append(v)
			}
		})
	default:
		if v := r.value(token, f, func() protoreflect.Value { return m.NewField(f) }, depth); v.IsValid() {
			m.Set(f, v)
		}
	}
}

func (r *reader) entries(token json.Token, f protoreflect.FieldDescriptor, entries protoreflect.Map, depth int) {
	r.members(token, func(text string) {
		key := r.scalar(text, f.MapKey())
		if r.err == nil && entries.Has(key.MapKey()) {
			r.fail("the key is given twice")
		}
		if v := r.value(r.next(), f.MapValue(), entries.NewValue, depth); v.IsValid() && r.err == nil {
			entries.Set(key.MapKey(), v)
		}
	})
}

// value reads one value of field f. It is invalid if skipped or malformed.
func (r *reader) value(token json.Token, f protoreflect.FieldDescriptor, newMessage func() protoreflect.Value, depth int) protoreflect.Value {
	if f.Message() == nil {
		return r.scalar(token, f)
	}
	v := newMessage()
	r.message(token, v.Message(), depth+1)
	return v
}
