package flat

import (
	"iter"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

// maxResources is the SDK's limit on the resources in one text.
const maxResources = 1_000_000

// A Message is a pointer to the generated struct T.
type Message[T any] interface {
	*T
	proto.Message
}

// Resources yields the Resource messages that v stands for, each with its place. v
// is one resource, an array of them, or a flat map. The caller validates them.
func Resources[T any, M Message[T]](v jsondoc.Value) iter.Seq2[jsondoc.Value, M] {
	return func(yield func(jsondoc.Value, M) bool) {
		eachResource(v, func(place jsondoc.Value, fill func(proto.Message)) bool {
			resource := M(new(T))
			fill(resource)
			return yield(place, resource)
		})
	}
}

// eachResource calls visit for each resource in v, with a function that fills a message with it.
func eachResource(v jsondoc.Value, visit func(place jsondoc.Value, fill func(proto.Message)) bool) {
	switch {
	case v.MaybeObject().Has("name", "type"):
		visit(v, func(resource proto.Message) { Resource(v, resource) })
	case v.IsObject():
		for _, member := range v.Object().Members {
			if item, _ := itemOf(member); item.Amount > 0 && v.Err() == nil && !visit(member.Value, item.Fill) {
				return
			}
		}
	default:
		count := 0
		for item := range v.Items() {
			count++
			if count > maxResources {
				item.Failf("the list is past the limit of %d resources", maxResources)
			}
			if !visit(item, func(resource proto.Message) { Resource(item, resource) }) {
				return
			}
		}
	}
}

// Resource fills a Resource message from one in Mesos's spelling or in Marathon's.
func Resource(v jsondoc.Value, resource proto.Message) {
	readValued(v, fields{resource.ProtoReflect()})
	ClearResidue(resource)
}

// ClearResidue sets a Resource message's amount to zero if [IsResidue] is true of it.
func ClearResidue(resource proto.Message) {
	m := fields{resource.ProtoReflect()}
	if !m.Has(m.named("scalar")) {
		return
	}
	scalar := m.within("scalar")
	if amount := scalar.Get(scalar.named("value")).Float(); amount != 0 && IsResidue(amount) {
		scalar.set("value", protoreflect.ValueOfFloat64(0))
	}
}

// Fill makes an empty Resource message the item, unreserved.
func (item Item) Fill(resource proto.Message) {
	m := fields{resource.ProtoReflect()}
	name, isRevocable := strings.CutSuffix(item.Name, RevocableSuffix)
	m.setText("name", name)
	if isRevocable {
		m.within("revocable")
	}
	if item.members == "" {
		m.valueOfType("SCALAR").set("value", protoreflect.ValueOfFloat64(fixed.Float(item.Amount)))
		return
	}
	// The text was checked when it was read.
	ranges, set, _ := parseMembers(item.members)
	if item.members[0] == '{' {
		m.setMembers(set)
		return
	}
	list := m.valueOfType("RANGES")
	for _, span := range ranges {
		added := list.add("range")
		added.set("begin", protoreflect.ValueOfUint64(span.Begin))
		added.set("end", protoreflect.ValueOfUint64(span.End))
	}
}

// readValued reads a resource or an attribute, which have their value in the same fields.
func readValued(v jsondoc.Value, m fields) {
	object := v.MaybeObject()
	if !hasBareValue(object) {
		decode(v, m)
		return
	}
	m.setText("name", object.Get("name").Text())
	if object.Has("role") && m.named("role") != nil {
		m.setText("role", object.Get("role").Text())
	}
	// Marathon may write empty lists beside the value that counts.
	switch {
	case object.Get("text").IsString() && m.named("text") == nil:
		object.Get("text").Failf("a resource cannot be text")
	case object.Get("text").IsString():
		m.valueOfType("TEXT").setText("value", object.Get("text").Text())
	case object.Get("set").First().Exists():
		var members []string
		for member := range object.Get("set").Items() {
			members = append(members, member.Text())
		}
		m.setMembers(members)
	case object.Get("ranges").First().Exists() || !object.Has("scalar"):
		list := m.valueOfType("RANGES")
		for span := range object.Get("ranges").Items() {
			decode(span, list.add("range"))
		}
	default:
		amount, err := strconv.ParseFloat(object.Get("scalar").Text(), 64)
		if err != nil {
			object.Get("scalar").Expected("a number")
		}
		m.valueOfType("SCALAR").set("value", protoreflect.ValueOfFloat64(amount))
	}
}

// hasBareValue reports whether a resource or an attribute is as Marathon writes
// it: with no type, and with 4 in place of {"value": 4}.
func hasBareValue(object jsondoc.Object) bool {
	isBare := object.Get("scalar").IsNumber() || object.Get("scalar").IsString() || object.Get("text").IsString() ||
		object.Get("ranges").IsArray() || object.Get("set").IsArray()
	return isBare && object.Has("name") && !object.Has("type")
}

// decode reads a message in Mesos's own spelling, and skips unknown keys as Mesos does.
func decode(v jsondoc.Value, m fields) {
	_, _ = mesosjson.Decode(v, m.Interface()) // The value's input keeps the error.
}

// fields sets the fields of a message by the names that both versions give them.
type fields struct{ protoreflect.Message }

func (m fields) named(name string) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(protoreflect.Name(name))
}

func (m fields) set(name string, value protoreflect.Value) { m.Set(m.named(name), value) }

func (m fields) setText(name, text string) {
	m.set(name, protoreflect.ValueOfString(strings.ToValidUTF8(text, "\uFFFD")))
}

// within returns the message in a field, and makes it if need be.
func (m fields) within(name string) fields { return fields{m.Mutable(m.named(name)).Message()} }

// add returns a new last message of a list.
func (m fields) add(name string) fields {
	return fields{m.Mutable(m.named(name)).List().AppendMutable().Message()}
}

// valueOfType sets the type of a resource or an attribute, and returns the message for such a value.
func (m fields) valueOfType(name string) fields {
	number := m.named("type").Enum().Values().ByName(protoreflect.Name(name)).Number()
	m.set("type", protoreflect.ValueOfEnum(number))
	return m.within(strings.ToLower(name))
}

func (m fields) setMembers(members []string) {
	set := m.valueOfType("SET")
	items := set.Mutable(set.named("item")).List()
	for _, member := range members {
		items.Append(protoreflect.ValueOfString(member))
	}
}
