package yarn

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// A Reader reads bodies of the REST API, in both of its dialects. Numbers may be
// quoted, a list of one may be a bare object, and a body may be wrapped in its
// root name.
type Reader struct {
	// Relaxed also admits what people write by hand: RFC 3339 times, durations
	// like 90m or 2d, a period like that, and in a capability any resource by
	// name, with units.
	Relaxed bool
}

// Unmarshal sets message from data. On an error message is unchanged.
func (r Reader) Unmarshal(data []byte, message proto.Message) error {
	body, err := jsondoc.Parse(data)
	if err != nil {
		return err
	}
	return r.Decode(body, message)
}

// Decode is Unmarshal for JSON that has been parsed.
func (r Reader) Decode(body jsondoc.Value, message proto.Message) error {
	if message == nil || !message.ProtoReflect().IsValid() {
		return errNoMessage
	}
	read := message.ProtoReflect().New()
	if err := checkIsBody(read); err != nil {
		return err
	}
	r.object(unwrap(body, read.Descriptor().Name()), read)
	if err := body.Err(); err != nil {
		return err
	}
	proto.Reset(message)
	proto.Merge(message, read.Interface())
	return nil
}

// unwrap returns what lies under a body's root name, or the body if it has none.
func unwrap(body jsondoc.Value, message protoreflect.Name) jsondoc.Value {
	rootName, canBeWrapped := rootNames[message]
	if !canBeWrapped {
		return body
	}
	members := body.MaybeObject().Members
	if len(members) == 1 && members[0].Key == rootName {
		return members[0].Value
	}
	return body
}

// An object is the members of a JSON object that are not null. Unlike Mesos's
// keys, YARN's have one spelling each.
type object []jsondoc.Member

// objectOf fails for any value but an object.
func objectOf(value jsondoc.Value) object {
	if !value.IsObject() {
		value.Expected("an object")
	}
	return value.Object().WithoutNulls().Members
}

func (o object) get(key string) (value jsondoc.Value, isGiven bool) {
	for _, member := range o {
		if member.Key == key {
			return member.Value, true
		}
	}
	return jsondoc.Value{}, false
}

func (o object) hasAny(keys []string) bool {
	return slices.ContainsFunc(o, func(member jsondoc.Member) bool { return slices.Contains(keys, member.Key) })
}

// allowOnly fails for a key that is not listed.
func (o object) allowOnly(keys ...string) {
	for _, member := range o {
		if !slices.Contains(keys, member.Key) {
			member.Value.Failf("unknown key; the keys here are %s", strings.Join(keys, ", "))
			return
		}
	}
}

// periodKey is what people write in place of a recurrence expression.
const periodKey = "period"

func (r Reader) object(value jsondoc.Value, message protoreflect.Message) {
	name := message.Descriptor().Name()
	if value.IsNull() && answers[name] {
		return
	}
	given := objectOf(value)
	var keys []string
	for _, member := range bodies[name] {
		keys = append(keys, member.key)
		if member.form == period && r.Relaxed {
			keys = append(keys, periodKey)
			r.period(given, member, message)
		}
		if value, isGiven := given.get(member.key); isGiven {
			r.value(value, member, message)
		} else if member.form == number || member.form == length {
			setInt(message, member.field, 0)
		}
	}

	// A server may add keys to its answer, but one with no known key is some other body.
	if !answers[name] || !given.hasAny(keys) {
		given.allowOnly(keys...)
	}
}

// period reads periodKey. The expression itself stays as strict as YARN's.
func (r Reader) period(given object, expression member, message protoreflect.Message) {
	value, isGiven := given.get(periodKey)
	if !isGiven {
		return
	}
	if _, hasBoth := given.get(expression.key); hasBoth {
		value.Failf("give either this or %s", expression.key)
	}
	setString(message, expression.field, strconv.FormatInt(r.Length(value), 10))
}

func (r Reader) value(value jsondoc.Value, member member, message protoreflect.Message) {
	descriptor := field(message, member.field)
	switch member.form {
	case nested:
		if !descriptor.IsList() {
			r.object(value, message.Mutable(descriptor).Message())
			return
		}
		for item := range itemsOf(value) {
			r.object(item, message.Mutable(descriptor).List().AppendMutable().Message())
		}
	case amounts:
		r.resource(value).store(message.Mutable(descriptor).Message())
	case id:
		readID(value, message.Mutable(descriptor).Message())
	case text, period:
		setString(message, member.field, readTextOrInteger(value))
	case instant, end:
		if millis := r.Instant(value); millis != 0 {
			setInt(message, member.field, millis)
		}
	case length:
		setInt(message, member.field, r.Length(value))
	case flag:
		if value.IsTrue() {
			message.Set(descriptor, protoreflect.ValueOfBool(true))
		} else if !value.IsFalse() {
			value.Expected("true or false")
		}
	case priority:
		setInt(message.Mutable(descriptor).Message(), "priority", readInteger(value, 32))
	case number:
		setInt(message, member.field, readInteger(value, 32))
	}
}
