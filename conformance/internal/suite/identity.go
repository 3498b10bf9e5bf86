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

// eachChange calls try with each field of m, at any depth, changed in turn.
func eachChange(m protoreflect.Message, try func()) {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		switch f := fields.Get(i); {
		case f.IsList():
			for j := range m.Get(f).List().Len() {
				eachChange(m.Get(f).List().Get(j).Message(), try)
			}
		case f.Name() != "role" || m.Descriptor().Name() != "Resource": // the legacy role is a matter of format
			changeField(m, f, try)
		}
	}
	if labels, isLabels := m.Interface().(*pb.Labels); isLabels {
		slices.Reverse(labels.Labels)
		try()
		slices.Reverse(labels.Labels)
	}
}

// changeField clears f, empties it and gives it other values, and then puts it back.
func changeField(m protoreflect.Message, f protoreflect.FieldDescriptor, try func()) {
	had, before := m.Has(f), m.Get(f)
	var others []protoreflect.Value
	switch f.Kind() {
	case protoreflect.StringKind:
		others = append(others, protoreflect.ValueOfString(""), protoreflect.ValueOfString(before.String()+"x"))
	case protoreflect.EnumKind:
		for i := range f.Enum().Values().Len() {
			others = append(others, protoreflect.ValueOfEnum(f.Enum().Values().Get(i).Number()))
		}
	case protoreflect.MessageKind:
		if others = append(others, m.NewField(f)); had {
			eachChange(before.Message(), try)
		}
	default:
		others = append(others, protoreflect.ValueOfFloat64(32))
	}
	for _, other := range others {
		m.Set(f, other)
		try()
	}
	if m.Clear(f); had {
		try()
		m.Set(f, before)
	}
}
