package mesosjson

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// scalar reads a value that is no message. It is invalid if skipped or malformed.
func (r *reader) scalar(token json.Token, f protoreflect.FieldDescriptor) protoreflect.Value {
	text, quoted := token.(string)
	if number, ok := token.(json.Number); ok {
		text = string(number)
	}
	var v protoreflect.Value
	var ok bool
	var want string
	switch kind := f.Kind(); {
	case kind == protoreflect.StringKind:
		v, ok, want = protoreflect.ValueOfString(text), quoted, "a string"
	case kind == protoreflect.BytesKind:
		data, err := base64.RawStdEncoding.DecodeString(standardBase64.Replace(text))
		v, ok, want = protoreflect.ValueOfBytes(data), quoted && err == nil, "base64 text"
	case kind == protoreflect.BoolKind:
		yes := token == true || text == "true"
		v, ok, want = protoreflect.ValueOfBool(yes), yes || token == false || text == "false", "true or false"
	case kind == protoreflect.EnumKind && quoted:
		return r.enum(text, f)
	default:
		v, ok, want = number(text, kind)
	}
	if !ok {
		r.fail("expected %s, found %s", want, describe(token))
		return protoreflect.Value{}
	}
	return v
}

// standardBase64 also admits the URL alphabet, and makes padding optional.
var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

func (r *reader) enum(name string, f protoreflect.FieldDescriptor) protoreflect.Value {
	values := f.Enum().Values()
	if v := values.ByName(protoreflect.Name(name)); v != nil {
		return protoreflect.ValueOfEnum(v.Number())
	}
	if f.Cardinality() == protoreflect.Required {
		names := make([]string, values.Len())
		for i := range names {
			names[i] = string(values.Get(i).Name())
		}
		r.fail("expected one of %s, found %s", strings.Join(names, ", "), describe(name))
	}
	r.skipped = append(r.skipped, r.path.String())
	return protoreflect.Value{}
}

// number reads a numeric value, and says what it wanted if it cannot.
func number(text string, kind protoreflect.Kind) (v protoreflect.Value, ok bool, want string) {
	switch kind {
	case protoreflect.DoubleKind:
		f, err := strconv.ParseFloat(text, 64)
		return protoreflect.ValueOfFloat64(f), err == nil, "a number that fits a double"
	case protoreflect.FloatKind:
		f, err := strconv.ParseFloat(text, 32)
		return protoreflect.ValueOfFloat32(float32(f)), err == nil, "a number that fits a float"
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		n, err := strconv.ParseUint(whole(text), 10, 64)
		return protoreflect.ValueOfUint64(n), err == nil, "a whole number from 0 to 2^64-1"
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, err := strconv.ParseUint(whole(text), 10, 32)
		return protoreflect.ValueOfUint32(uint32(n)), err == nil, "a whole number from 0 to 2^32-1"
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		n, err := strconv.ParseInt(whole(text), 10, 64)
		return protoreflect.ValueOfInt64(n), err == nil, "a whole number of 64 bits"
	}
	n, err := strconv.ParseInt(whole(text), 10, 32)
	if kind == protoreflect.EnumKind {
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n)), err == nil, "an enum value's name or number"
	}
	return protoreflect.ValueOfInt32(int32(n)), err == nil, "a whole number of 32 bits"
}

// whole rewrites the likes of 31000.0 and 1e3 as digits, where that is exact.
func whole(text string) string {
	if !strings.ContainsAny(text, ".eE") {
		return text
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return strconv.FormatInt(int64(f), 10)
	}
	return text
}
