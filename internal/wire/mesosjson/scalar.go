package mesosjson

import (
	"encoding/base64"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// decodeScalar reads a value that is no message. A number or a boolean may be in
// quotes, and a string must be. The result is invalid if the value is malformed.
func decodeScalar(value jsondoc.Value, kind protoreflect.Kind) protoreflect.Value {
	var text string
	if !value.IsArray() && !value.IsObject() {
		text = value.Text()
	}
	scalar, wanted := parseScalar(text, kind)
	needsQuotes := kind == protoreflect.StringKind || kind == protoreflect.BytesKind
	if !scalar.IsValid() || needsQuotes && !value.IsString() {
		value.Expected(wanted)
		return protoreflect.Value{}
	}
	return scalar
}

// standardBase64 also admits the URL alphabet, and makes padding optional.
var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// parseScalar reads text as a value of the given kind, which is invalid if text
// is no such value. wanted describes the kind, for an error.
func parseScalar(text string, kind protoreflect.Kind) (scalar protoreflect.Value, wanted string) {
	switch kind {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), "a string"
	case protoreflect.BytesKind:
		data, err := base64.RawStdEncoding.DecodeString(standardBase64.Replace(text))
		return validIf(err == nil, protoreflect.ValueOfBytes(data)), "base64 text"
	case protoreflect.BoolKind:
		return validIf(text == "true" || text == "false", protoreflect.ValueOfBool(text == "true")), "true or false"
	case protoreflect.DoubleKind:
		number, err := strconv.ParseFloat(text, 64)
		return validIf(err == nil, protoreflect.ValueOfFloat64(number)), "a number that fits a double"
	case protoreflect.FloatKind:
		number, err := strconv.ParseFloat(text, 32)
		return validIf(err == nil, protoreflect.ValueOfFloat32(float32(number))), "a number that fits a float"
	}
	return parseInteger(jsondoc.WholeDigits(text), kind)
}

func parseInteger(digits string, kind protoreflect.Kind) (scalar protoreflect.Value, wanted string) {
	switch kind {
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		number, err := strconv.ParseUint(digits, 10, 64)
		return validIf(err == nil, protoreflect.ValueOfUint64(number)), "a whole number from 0 to 2^64-1"
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		number, err := strconv.ParseUint(digits, 10, 32)
		return validIf(err == nil, protoreflect.ValueOfUint32(uint32(number))), "a whole number from 0 to 2^32-1"
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		number, err := strconv.ParseInt(digits, 10, 64)
		return validIf(err == nil, protoreflect.ValueOfInt64(number)), "a whole number of 64 bits"
	case protoreflect.EnumKind:
		number, err := strconv.ParseInt(digits, 10, 32)
		return validIf(err == nil, protoreflect.ValueOfEnum(protoreflect.EnumNumber(number))), "an enum value's name or number"
	}
	number, err := strconv.ParseInt(digits, 10, 32)
	return validIf(err == nil, protoreflect.ValueOfInt32(int32(number))), "a whole number of 32 bits"
}

func validIf(ok bool, scalar protoreflect.Value) protoreflect.Value {
	if !ok {
		return protoreflect.Value{}
	}
	return scalar
}
