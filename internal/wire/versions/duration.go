package versions

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A few lengths of time are a DurationInfo in v0, which counts nanoseconds in
// field 1, and a google.protobuf.Duration in v1, which counts seconds there and
// the remaining nanoseconds in field 2.
const (
	wholeField     protowire.Number = 1
	remainderField protowire.Number = 2

	// spareRemainderField keeps an unknown field 2 of v0 out of the way in v1.
	spareRemainderField = remainderField + spareNumbers

	nanosecondsPerSecond = 1_000_000_000
)

// A fieldName names a field, and its message as v1 does.
type fieldName struct {
	message string
	field   protoreflect.Name
}

// IsDuration reports whether a field is a DurationInfo in v0 and a
// google.protobuf.Duration in v1.
func IsDuration(field protoreflect.FieldDescriptor) bool {
	return slices.ContainsFunc(durations, func(listed fieldName) bool {
		return listed.field == field.Name() && listed.message == MessageName(field.ContainingMessage())
	})
}

// SplitNanoseconds returns v0's length of time as v1's two parts.
func SplitNanoseconds(nanoseconds int64) (seconds int64, nanos int32) {
	return nanoseconds / nanosecondsPerSecond, int32(nanoseconds % nanosecondsPerSecond)
}

// JoinNanoseconds returns v1's two parts as v0's length of time. It is an error
// if that does not fit.
func JoinNanoseconds(seconds int64, nanos int32) (int64, error) {
	sum := big.NewInt(seconds)
	sum.Mul(sum, big.NewInt(nanosecondsPerSecond))
	sum.Add(sum, big.NewInt(int64(nanos)))
	if !sum.IsInt64() {
		const years = math.MaxInt64 / nanosecondsPerSecond / (365 * 24 * 60 * 60)
		return 0, fmt.Errorf("%d seconds do not fit v0's nanoseconds, which end at %d years", seconds, years)
	}
	return sum.Int64(), nil
}

// rewriteDuration turns the bytes of one version's length of time into those of
// target's. Unknown fields are kept.
func rewriteDuration(data []byte, target layout) ([]byte, error) {
	var whole int64
	var remainder int32
	var unknown []byte
	for field, err := range wireFields(data) {
		if err != nil {
			return nil, err
		}
		number, _ := protowire.ConsumeVarint(field.value)
		isNumber := field.wireType == protowire.VarintType
		switch {
		case field.number == wholeField && isNumber:
			whole = int64(number)
		case field.number == wholeField:
			return nil, errors.New("the length of time is not a number")
		case field.number == remainderField && target == v0Layout && isNumber:
			remainder = int32(number)
		case field.number == remainderField && target == v1Layout:
			unknown = field.appendAs(unknown, spareRemainderField)
		case field.number == spareRemainderField && target == v0Layout:
			unknown = field.appendAs(unknown, remainderField)
		default:
			unknown = field.appendAs(unknown, field.number)
		}
	}

	if target == v0Layout {
		nanoseconds, err := JoinNanoseconds(whole, remainder)
		return append(appendNumber(nil, wholeField, nanoseconds), unknown...), err
	}
	seconds, nanos := SplitNanoseconds(whole)
	result := appendNumber(nil, wholeField, seconds)
	result = appendNumber(result, remainderField, int64(nanos))
	return append(result, unknown...), nil
}

func appendNumber(b []byte, field protowire.Number, value int64) []byte {
	b = protowire.AppendTag(b, field, protowire.VarintType)
	return protowire.AppendVarint(b, uint64(value))
}
