// Package recode turns a message into another type with the same wire format.
package recode

import (
	"fmt"

	"google.golang.org/protobuf/proto"
)

// To returns src as a new T, or nil if src is nil. Required fields may be unset.
func To[T any, P interface {
	*T
	proto.Message
}](src proto.Message) (*T, error) {
	if !src.ProtoReflect().IsValid() {
		return nil, nil
	}
	dst := new(T)
	data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(src)
	if err == nil {
		err = proto.UnmarshalOptions{AllowPartial: true}.Unmarshal(data, P(dst))
	}
	if err != nil {
		return nil, fmt.Errorf("convert %s: %w", proto.MessageName(src), err)
	}
	return dst, nil
}
