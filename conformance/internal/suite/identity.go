package suite

import (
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
		eachChange(twin.ProtoReflect(), func() {
			sum, err := sdk.FromProto(original, twin)
			if err != nil {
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

// eachChange calls try with each field of a message, at any depth, changed in turn.
func eachChange(message protoreflect.Message, try func()) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.IsList():
			for j := range message.Get(field).List().Len() {
				eachChange(message.Get(field).List().Get(j).Message(), try)
			}
		case field.Name() != "role" || message.Descriptor().Name() != "Resource": // The legacy role is a matter of format.
			changeField(message, field, try)
		}
	}
	if labels, isLabels := message.Interface().(*pb.Labels); isLabels {
		slices.Reverse(labels.Labels)
		try()
		slices.Reverse(labels.Labels)
	}
}

// changeField clears a field, empties it and gives it other values, and then puts it back.
func changeField(message protoreflect.Message, field protoreflect.FieldDescriptor, try func()) {
	had, before := message.Has(field), message.Get(field)
	var others []protoreflect.Value
	switch field.Kind() {
	case protoreflect.StringKind:
		others = append(others, protoreflect.ValueOfString(""), protoreflect.ValueOfString(before.String()+"x"))
	case protoreflect.EnumKind:
		for i := range field.Enum().Values().Len() {
			others = append(others, protoreflect.ValueOfEnum(field.Enum().Values().Get(i).Number()))
		}
	case protoreflect.MessageKind:
		others = append(others, message.NewField(field))
		if had {
			eachChange(before.Message(), try)
		}
	default:
		others = append(others, protoreflect.ValueOfFloat64(32))
	}
	for _, other := range others {
		message.Set(field, other)
		try()
	}
	message.Clear(field)
	if had {
		try()
		message.Set(field, before)
	}
}
