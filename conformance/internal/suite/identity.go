package suite

import (
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// CheckIdentityOfEveryField sets a resource beside each twin that differs in
// one field, and wants the two to merge just when the model's do.
func CheckIdentityOfEveryField(t *testing.T) {
	const stack = "(allocated: a/b)(reservations: [(DYNAMIC,a,ops),(DYNAMIC,a/b,ops,{j: x, k: y, p})])(provider: p)"
	for _, text := range []string{
		"cpus" + stack + "{REV}:1",
		"disk" + stack + "[PATH(v,i,p):/a{m: x, n: y},v1:host:data:ro]<SHARED>:64",
		"disk" + stack + "[MOUNT:/a]:64",
		"disk" + stack + "[RAW(v,i,p)]:64",
	} {
		original := one(text).Proto()
		twin, merged, apart := proto.CloneOf(original), 0, 0
		eachChange(twin.ProtoReflect(), func(changed protoreflect.FullName) {
			sum, err := sdk.FromProto(original, twin)
			if err != nil {
				return
			}
			if fault := identityFault(sum, model.Of(original, twin)); fault != "" {
				t.Errorf("two resources differ only in %s, and %s", changed, fault)
				return
			}
			wantBag(t, twin.String(), model.Of(original, twin), sum)
			wantBag(t, sum.String(), model.Of(original, twin), ok(sdk.Parse(sum.String()))(t))
			wantSame(t, "the twin alone", twin, ok(sdk.ResourceFromProto(twin))(t).Proto())
			if sum.Len() == 1 {
				merged++
			} else {
				apart++
			}
		})
		if merged < 3 || apart < 10 {
			t.Errorf("%s: only %d twins merged and %d stayed apart", text, merged, apart)
		}
	}
}

// identityFault says what to edit if the SDK, its text and the model disagree on
// whether two resources merge. Whoever adds a field to a resource meets these.
func identityFault(sum sdk.Resources, modelled model.Bag) string {
	reread, err := sdk.Parse(sum.String())
	switch {
	case sum.Len() < modelled.Len():
		return "the SDK merges them, but the model does not. If generator/classes.go is right that the field is carried, " +
			"clear it in identityOf, in conformance/internal/model/kind.go"
	case sum.Len() > modelled.Len():
		return "the model merges them, but the SDK does not. Class the field as carried in generator/classes.go, " +
			"or stop clearing it in identityOf, in conformance/internal/model/kind.go"
	case err != nil || !reread.Equal(sum):
		return "their text does not keep them apart. Print the field in generator/internal/template/text_print.go, " +
			"and read it in text_parse_metadata.go"
	}
	return ""
}

// eachChange calls try with each field of a message, at any depth, changed in turn.
func eachChange(message protoreflect.Message, try func(changed protoreflect.FullName)) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.IsMap():
			// Only what is carried can hold a map.
		case field.IsList():
			changeList(message, field, try)
		case field.Name() != "role" || message.Descriptor().Name() != "Resource": // The legacy role is a matter of format.
			changeField(message, field, try)
		}
	}
	if labels, isLabels := message.Interface().(*pb.Labels); isLabels {
		slices.Reverse(labels.Labels)
		try(message.Descriptor().FullName())
		slices.Reverse(labels.Labels)
	}
}

// changeList changes each message of a list, or adds an item to a list of anything else.
func changeList(message protoreflect.Message, field protoreflect.FieldDescriptor, try func(protoreflect.FullName)) {
	length := message.Get(field).List().Len()
	if field.Message() != nil {
		for i := range length {
			eachChange(message.Get(field).List().Get(i).Message(), try)
		}
		return
	}
	list := message.Mutable(field).List()
	for _, item := range otherValues(field, list.NewElement()) {
		list.Append(item)
		try(field.FullName())
		list.Truncate(length)
	}
}

// changeField clears a field, empties it and gives it other values, and then puts it back.
func changeField(message protoreflect.Message, field protoreflect.FieldDescriptor, try func(protoreflect.FullName)) {
	had, before := message.Has(field), message.Get(field)
	others := []protoreflect.Value{message.NewField(field)}
	switch {
	case field.Message() == nil:
		others = otherValues(field, before)
	case had:
		eachChange(before.Message(), try)
	}
	for _, other := range others {
		message.Set(field, other)
		try(field.FullName())
	}
	message.Clear(field)
	if had {
		try(field.FullName())
		message.Set(field, before)
	}
}

// otherValues returns values of the same type as before, which is no message.
func otherValues(field protoreflect.FieldDescriptor, before protoreflect.Value) []protoreflect.Value {
	switch before := before.Interface().(type) {
	case string:
		return []protoreflect.Value{protoreflect.ValueOfString(""), protoreflect.ValueOfString(before + "x")}
	case []byte:
		return []protoreflect.Value{protoreflect.ValueOfBytes(append(slices.Clone(before), 'x'))}
	case bool:
		return []protoreflect.Value{protoreflect.ValueOfBool(false), protoreflect.ValueOfBool(true)}
	case protoreflect.EnumNumber:
		var others []protoreflect.Value
		for i := range field.Enum().Values().Len() {
			others = append(others, protoreflect.ValueOfEnum(field.Enum().Values().Get(i).Number()))
		}
		return others
	}
	number := reflect.ValueOf(32).Convert(reflect.TypeOf(before.Interface()))
	return []protoreflect.Value{protoreflect.ValueOf(number.Interface())}
}
