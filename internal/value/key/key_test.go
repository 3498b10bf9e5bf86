package key

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"
)

func TestKeysSortAsTheirFieldsDo(t *testing.T) {
	sorted := []*string{nil}
	for _, s := range []string{"", "\x00", "\x00\x00", "\x00\x01", "\x01", "a", "a\x00", "a\x00\x00b", "ab"} {
		sorted = append(sorted, &s)
	}
	var previous []byte
	for _, first := range sorted {
		for _, second := range sorted {
			k := String(String(nil, first), second)
			if bytes.Compare(previous, k) >= 0 {
				t.Fatalf("%q does not sort after %q", k, previous)
			}
			previous = k
		}
	}
}

func TestUnsetDiffersFromZeroAndNoKeyBeginsAnother(t *testing.T) {
	zero, one, ten := int32(0), int32(1), int32(10)
	withUnknown := &wrapperspb.StringValue{}
	withUnknown.ProtoReflect().SetUnknown([]byte{0x10, 1})
	for field, keys := range map[string][][]byte{
		"enum":   {Enum[int32](nil, nil), Enum(nil, &zero), Enum(nil, &one)},
		"number": {Number[int32](nil, nil), Number(nil, &zero), Number(nil, &one), Number(nil, &ten)},
		"uint":   {Uint(nil, 0), Uint(nil, 1), Uint(nil, 256)},
		"message": {
			Message(nil, (*wrapperspb.StringValue)(nil)),
			Message(nil, wrapperspb.String("")),
			Message(nil, wrapperspb.String("a")),
			Message(nil, wrapperspb.String("ab")),
		},
		"unknown": {Unknown(nil, wrapperspb.String("")), Unknown(nil, withUnknown)},
	} {
		for i := 1; i < len(keys); i++ {
			if bytes.Compare(keys[i-1], keys[i]) >= 0 || bytes.HasPrefix(keys[i], keys[i-1]) {
				t.Errorf("%s: %q is followed by %q", field, keys[i-1], keys[i])
			}
		}
	}
}
