// Package key encodes fields as bytes that compare as the fields do. No
// encoding is a prefix of another, so a key is its fields laid end to end. An
// unset field sorts first, and differs from an empty one.
package key

import (
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// Marks that precede a field, or each item of a list and its end.
const (
	Absent  = 0
	Present = 1
)

// String appends an optional string.
func String(b []byte, s *string) []byte {
	if s == nil {
		return append(b, Absent)
	}
	return Text(append(b, Present), *s)
}

// Text appends a string, ended by two zero bytes. A zero within it is escaped.
func Text(b []byte, s string) []byte {
	copied := 0
	for i := range len(s) {
		if s[i] == 0 {
			b = append(b, s[copied:i+1]...)
			b = append(b, 1)
			copied = i + 1
		}
	}
	b = append(b, s[copied:]...)
	return append(b, 0, 0)
}

// Uint appends a number.
func Uint(b []byte, n uint64) []byte { return binary.BigEndian.AppendUint64(b, n) }

// Enum appends an optional enum value.
func Enum[E ~int32](b []byte, e *E) []byte {
	if e == nil {
		return append(b, Absent)
	}
	return binary.BigEndian.AppendUint32(append(b, Present), uint32(*e))
}

// Number appends any other optional scalar. These sort as text.
func Number[N bool | int32 | int64 | uint32 | uint64 | float32 | float64](b []byte, n *N) []byte {
	if n == nil {
		return append(b, Absent)
	}
	return Text(append(b, Present), fmt.Sprint(*n))
}

// Message appends an optional message, as its wire bytes.
func Message(b []byte, m proto.Message) []byte {
	if !m.ProtoReflect().IsValid() {
		return append(b, Absent)
	}
	// A proto2 message fails to marshal only for an unset required field.
	data, _ := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(m)
	return appendSized(append(b, Present), data)
}

// Unknown appends m's own unknown fields.
func Unknown(b []byte, m proto.Message) []byte {
	return appendSized(b, m.ProtoReflect().GetUnknown())
}

func appendSized(b, data []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}
