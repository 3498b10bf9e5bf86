package yarn

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errNoMessage = errors.New("the message is nil")

// Marshal returns m as a body of the REST API.
func Marshal(m proto.Message) ([]byte, error) {
	if m == nil {
		return nil, errNoMessage
	}
	if err := checkIsBody(m.ProtoReflect()); err != nil {
		return nil, err
	}
	return appendObject(nil, m.ProtoReflect()), nil
}

func appendObject(b []byte, m protoreflect.Message) []byte {
	b = append(b, '{')
	for _, member := range bodies[m.Descriptor().Name()] {
		f := field(m, member.field)
		isAlwaysWritten := f.IsList() || member.form == number || member.form == length || member.form == instant
		if isAlwaysWritten || m.Has(f) {
			b = appendKey(b, member.key)
			b = appendValue(b, member.form, f, m.Get(f))
		}
	}
	return append(b, '}')
}

// appendKey begins a member of the object that b ends within.
func appendKey(b []byte, key string) []byte {
	return append(appendString(appendComma(b), key), ':')
}

func appendComma(b []byte) []byte {
	if last := b[len(b)-1]; last == '{' || last == '[' {
		return b
	}
	return append(b, ',')
}

func appendString(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // A string always encodes.
	return append(b, quoted...)
}

func appendValue(b []byte, form form, f protoreflect.FieldDescriptor, v protoreflect.Value) []byte {
	switch {
	case f.IsList():
		b = append(b, '[')
		for i := range v.List().Len() {
			b = appendObject(appendComma(b), v.List().Get(i).Message())
		}
		return append(b, ']')
	case form == nested:
		return appendObject(b, v.Message())
	case form == amounts:
		return load(v.Message()).appendJSON(b)
	case form == id:
		return appendString(b, FormatID(get(v.Message(), "cluster_timestamp").Int(), get(v.Message(), "id").Int()))
	case form == flag:
		return strconv.AppendBool(b, v.Bool())
	case form == priority:
		return strconv.AppendInt(b, get(v.Message(), "priority").Int(), 10)
	case form == text || form == period:
		return appendString(b, v.String())
	case f.Enum() != nil:
		return strconv.AppendInt(b, int64(v.Enum()), 10)
	}
	return strconv.AppendInt(b, v.Int(), 10)
}

// appendJSON lists the entries only if they say more than the first two fields.
func (r resource) appendJSON(b []byte) []byte {
	b = fmt.Appendf(b, `{"memory":%d,"vCores":%d`, r.memory, r.cores)
	if len(r.entries) > 0 && !slices.Equal(r.entries, r.plain()) {
		b = fmt.Appendf(b, `,%q:{%q:[`, outerListKey, innerListKey)
		for _, e := range r.entries {
			const format = `{"name":%s,"resourceType":"COUNTABLE","units":%s,"value":%d}`
			b = fmt.Appendf(appendComma(b), format, appendString(nil, e.key), appendString(nil, e.units), e.value)
		}
		b = append(b, "]}"...)
	}
	return append(b, '}')
}
