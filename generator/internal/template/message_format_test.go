package sdk_test

import (
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func TestConvertFormatReachesEveryResource(t *testing.T) {
	const (
		current = `"reservations":[{"type":"DYNAMIC","role":"db","principal":"ops"}]`
		legacy  = `"role":"db","reservation":{"principal":"ops"}`
	)
	given := &pb.Offer_Operation{Reserve: &pb.Offer_Operation_Reserve{Resources: sdk.MustParse("cpus(db, ops):1").Proto()}}
	for _, c := range []struct {
		format                sdk.Format
		hasCurrent, hasLegacy bool
	}{{sdk.LegacyFormat, false, true}, {sdk.EndpointFormat, true, true}, {sdk.CurrentFormat, true, false}} {
		converted, err := sdk.ConvertFormat(given, c.format)
		if err != nil {
			t.Fatal(err)
		}
		data, _, _ := sdk.EncodeJSON(converted)
		if strings.Contains(string(data), current) != c.hasCurrent || strings.Contains(string(data), legacy) != c.hasLegacy {
			t.Errorf("format %d: got %s", c.format, data)
		}
		given = converted
	}
}

func TestLegacyFormatRefusesWhatItCannotHold(t *testing.T) {
	for _, text := range []string{"cpus(reservations: [(STATIC,a),(DYNAMIC,a/b)]):1", "cpus(reservations: [(STATIC,a,ops)]):1"} {
		_, err := sdk.ConvertFormat(sdk.MustParse(text).Proto()[0], sdk.LegacyFormat)
		if err == nil || !strings.Contains(err.Error(), "cannot hold") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
