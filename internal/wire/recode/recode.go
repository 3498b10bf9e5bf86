// Package recode turns a message into another type with the same wire format,
// but for the few fields that differ between the protocol versions.
package recode

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/internal/wire/versions"
)

// To returns src as a new T, or nil if src is nil. Required fields may be unset.
func To[T any, P interface {
	*T
	proto.Message
}](src proto.Message) (*T, error) {
	if !src.ProtoReflect().IsValid() {
		return nil, nil
	}
	dst := P(new(T))
	if err := convert(dst, src); err != nil {
		return nil, fmt.Errorf("convert %s: %w", proto.MessageName(src), err)
	}
	return dst, nil
}

// convert fills dst, which is empty, from the bytes of src.
func convert(dst, src proto.Message) error {
	data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(src)
	if err != nil {
		return err
	}
	data, err = versions.Rewrite(data, src.ProtoReflect().Descriptor(), dst.ProtoReflect().Descriptor())
	if err != nil {
		return err
	}
	return proto.UnmarshalOptions{AllowPartial: true}.Unmarshal(data, dst)
}
