package sdk_test

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

func ExampleParseWithUnits() {
	resources, err := sdk.ParseWithUnits("cpus:500m; mem:16Gi; disk:1.5 TB")
	fmt.Println(resources, err)
	// Output: cpus:0.5; disk:1572864; mem:16384 <nil>
}

func TestUnitsAreReadInNeedsAndAmounts(t *testing.T) {
	const text = "cpus:250m; mem:2GB"
	check := func(got fmt.Stringer, err error) {
		t.Helper()
		if err != nil || got.String() != "cpus:0.25; mem:2048" {
			t.Errorf("%T: got %v, %v", got, got, err)
		}
	}
	check(sdk.ParseRequest(text))
	check(sdk.ParseQuantitiesWithUnits(text))
	check(sdk.ParseLimitsWithUnits(text))
}

func TestParseKeepsToMesosGrammar(t *testing.T) {
	if _, err := sdk.Parse("mem:16Gi"); err == nil || !strings.Contains(err.Error(), "write 16384") {
		t.Errorf("Parse: got %v, want a refusal that gives the bare number", err)
	}
	if got, err := sdk.ParseQuantities("cpus:500m"); err == nil {
		t.Errorf("ParseQuantities: got %v, want an error", got)
	}
}
