package suite

import (
	"testing"

	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/twin"
	sdk "github.com/allot/allot/sdk/v1"
)

// CheckIdentityOfEveryField sets side by side two resources that differ in one
// field, and wants them to merge just when the model's do.
func CheckIdentityOfEveryField(t *testing.T) {
	const stack = "(allocated: a/b)(reservations: [(DYNAMIC,a,ops),(DYNAMIC,a/b,ops,{j: x, k: y, p})])(provider: p)"
	for _, text := range []string{
		"cpus" + stack + "{REV}:1",
		"disk" + stack + "[PATH(v,i,p):/a{m: x, n: y},v1:host:data:ro]<SHARED>:64",
		"disk" + stack + "[MOUNT:/a]:64",
		"disk" + stack + "[RAW(v,i,p)]:64",
	} {
		merged, apart := 0, 0
		for _, pair := range twin.Pairs(one(text).Proto()) {
			sum, err := sdk.FromProto(pair.A, pair.B)
			if err != nil {
				continue
			}
			modelled := model.Of(pair.A, pair.B)
			if fault := identityFault(sum, modelled); fault != "" {
				t.Errorf("two resources differ only in %s, and %s", pair.Field.FullName(), fault)
				continue
			}
			wantBag(t, pair.Path, modelled, sum)
			wantBag(t, pair.Path+": as text", modelled, ok(sdk.Parse(sum.String()))(t))
			wantSame(t, pair.Path+": the twin alone", pair.B, ok(sdk.ResourceFromProto(pair.B))(t).Proto())
			if sum.Len() == 1 {
				merged++
			} else {
				apart++
			}
		}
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
