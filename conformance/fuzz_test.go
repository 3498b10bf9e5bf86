package conformance_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"google.golang.org/protobuf/proto"

	pb0 "github.com/allot/allot/gen/v0"
	pb1 "github.com/allot/allot/gen/v1"
	sdk0 "github.com/allot/allot/sdk/v0"
	sdk1 "github.com/allot/allot/sdk/v1"
)

const (
	everyForm = `cpus:1.5; ports(db):[1-5, 9-9]; zones:{a, "b;"}; mem{REV}:6e1; disk(db, ops)[RAW(v,i,p){k: v}]:1; ` +
		`disk(allocated: a/b)(reservations: [(STATIC,a),(DYNAMIC,a/b,ops,{job: db, pinned})])(provider: p)[MOUNT:/a,v1:h:c:ro]<SHARED>:64<2>`
	anOffer = `{"id":{"value":"o"},"frameworkId":{"value":"f"},"slave_id":{"value":"a"},"hostname":"h","resources":%s}`
)

// printable fails if text that is meant for a terminal could drive one.
func printable(t *testing.T, text string) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		t.Fatalf("%q holds a control character", text)
	}
}

// readsBack wants the same from both versions, and a value's text to parse to an equal value.
func readsBack[A interface{ Equal(A) bool }, B any](t *testing.T, text string, parse func(string) (A, error), parse0 func(string) (B, error)) {
	v, err := parse(text)
	printable(t, fmt.Sprint(v, err))
	v0, err0 := parse0(text)
	// The protobuf package's own errors name the version.
	wantEqual(t, "v0", fmt.Sprint(v, err == nil), fmt.Sprint(v0, err0 == nil))
	if back, err := parse(fmt.Sprint(v)); err != nil || !back.Equal(v) {
		t.Fatalf("%q prints as %v, which reads as %v with error %v", text, v, back, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyForm)
	f.Add(string(must(sdk1.MustParse(everyForm).MarshalJSON())))
	f.Fuzz(func(t *testing.T, text string) { readsBack(t, text, sdk1.Parse, sdk0.Parse) })
}

func FuzzParseAmounts(f *testing.F) {
	f.Add(`cpus:1.5; "a;b":0; mem:1e3;;`)
	f.Add(`{"cpus":1.5,"mem":0}`)
	f.Fuzz(func(t *testing.T, text string) {
		readsBack(t, text, sdk1.ParseQuantities, sdk0.ParseQuantities)
		readsBack(t, text, sdk1.ParseLimits, sdk0.ParseLimits)
		var limits, back sdk1.ResourceLimits
		if limits.UnmarshalJSON([]byte(text)) != nil {
			return
		}
		if data, err := limits.MarshalJSON(); err == nil && (back.UnmarshalJSON(data) != nil || !back.Equal(limits)) {
			t.Fatalf("%v was written as %s and read as %v", limits, data, back)
		}
	})
}

func FuzzParseOffers(f *testing.F) {
	offer := fmt.Sprintf(anOffer, must(sdk1.MustParse(everyForm).MarshalJSON()))
	f.Add([]byte(offer))
	f.Add([]byte(`{"type":"OFFERS","offers":{"offers":[` + offer + `]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		offers, err := sdk1.ParseOffers(data)
		printable(t, fmt.Sprint(err))
		offers0, _ := sdk0.ParseOffers(data)
		wantEqual(t, "offers in v0", len(offers), len(offers0))
		for _, offer := range offers {
			written, _, err := sdk1.EncodeJSON(offer)
			if back := must(sdk1.ParseOffers(must(written, err))); !proto.Equal(back[0], offer) {
				t.Fatalf("%v was written as %s and read as %v", offer, written, back)
			}
		}
	})
}

func FuzzApply(f *testing.F) {
	held := sdk1.MustParse(everyForm + "; disk(db):9; disk(db)[v:p]:5")
	f.Add(must(proto.Marshal(sdk1.UnreserveOp(held.Reserved()))))
	for r := range held.PersistentVolumes().All() {
		for _, op := range []*pb1.Offer_Operation{sdk1.DestroyOp(r), sdk1.CreateOp(r), sdk1.GrowVolumeOp(r, 1), sdk1.ShrinkVolumeOp(r, 1)} {
			f.Add(must(proto.Marshal(op)))
		}
	}
	held0 := toV0(held)
	f.Fuzz(func(t *testing.T, data []byte) {
		op, op0, partial := &pb1.Offer_Operation{}, &pb0.Offer_Operation{}, proto.UnmarshalOptions{AllowPartial: true}
		if partial.Unmarshal(data, op) != nil || partial.Unmarshal(data, op0) != nil {
			return
		}
		after, err := held.Apply(op)
		printable(t, fmt.Sprint(after, err))
		after0, _ := held0.Apply(op0)
		wantEqual(t, "v0", after.String(), after0.String())
		wantEqual(t, "quantities", held.Quantities(), after.Quantities())
		wantEqual(t, "text read back", after, must(sdk1.Parse(after.String())))
	})
}
