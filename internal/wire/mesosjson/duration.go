package mesosjson

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/versions"
)

// otherDuration reads a length of time in the form that the other version gives
// it: {"nanoseconds": n} into v1's message, or {"seconds": s, "nanos": n} into
// v0's. It reports whether object has that form.
func (d *decoder) otherDuration(object jsondoc.Value, message protoreflect.Message) bool {
	fields := message.Descriptor().Fields()
	members := object.MaybeObject()
	inV0 := fields.ByName("nanoseconds") != nil
	saysNanoseconds := members.Has("nanoseconds")
	saysSeconds := members.Has("seconds") || members.Has("nanos")
	switch {
	case saysNanoseconds && saysSeconds:
		object.Failf("give either nanoseconds, or seconds and nanos")
		return true
	case !object.IsObject() || inV0 == saysNanoseconds:
		return false
	}

	for key := range object.Members() {
		if key != "nanoseconds" && key != "seconds" && key != "nanos" {
			d.enter(jsondoc.Key(key))
			d.skip()
			d.leave()
		}
	}
	if !inV0 {
		seconds, nanos := versions.SplitNanoseconds(integer(members.Get("nanoseconds"), protoreflect.Int64Kind))
		message.Set(fields.ByName("seconds"), protoreflect.ValueOfInt64(seconds))
		message.Set(fields.ByName("nanos"), protoreflect.ValueOfInt32(nanos))
		return true
	}
	seconds := integer(members.Get("seconds"), protoreflect.Int64Kind)
	nanos := integer(members.Get("nanos"), protoreflect.Int32Kind)
	nanoseconds, err := versions.JoinNanoseconds(seconds, int32(nanos))
	if err != nil {
		object.Fail(err)
	}
	message.Set(fields.ByName("nanoseconds"), protoreflect.ValueOfInt64(nanoseconds))
	return true
}

// integer reads a signed number. It is zero if the value is absent or malformed.
func integer(value jsondoc.Value, kind protoreflect.Kind) int64 {
	if !value.Exists() {
		return 0
	}
	number := decodeScalar(value, kind)
	if !number.IsValid() {
		return 0
	}
	return number.Int()
}
