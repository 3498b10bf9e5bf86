package mesosjson

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// castInteger reads a number into an integer field as a master does: it drops a
// fraction, and keeps the low bits of what does not fit. The result is invalid
// if the field is no integer, or the value is no number of 64 bits.
func castInteger(value jsondoc.Value, kind protoreflect.Kind) protoreflect.Value {
	if !value.IsNumber() && !value.IsString() {
		return protoreflect.Value{}
	}
	bits, isNumber := integerBits(value.Text())
	if !isNumber {
		return protoreflect.Value{}
	}
	switch kind {
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(bits))
	case protoreflect.Int64Kind:
		return protoreflect.ValueOfInt64(int64(bits))
	case protoreflect.Uint32Kind:
		return protoreflect.ValueOfUint32(uint32(bits))
	case protoreflect.Uint64Kind:
		return protoreflect.ValueOfUint64(bits)
	}
	return protoreflect.Value{}
}

// integerBits returns the whole part of a number, in two's complement.
func integerBits(text string) (bits uint64, isNumber bool) {
	if unsigned, err := strconv.ParseUint(text, 10, 64); err == nil {
		return unsigned, true
	}
	if signed, err := strconv.ParseInt(text, 10, 64); err == nil {
		return uint64(signed), true
	}
	number, err := strconv.ParseFloat(text, 64)
	fits := err == nil && math.Abs(number) < math.MaxInt64
	return uint64(int64(number)), fits
}
