package sdk_test

import (
	"encoding/json"
	"maps"
	"math"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

func TestQuantitiesCountMembersAndCopies(t *testing.T) {
	r := sdk.MustParse(`cpus:0.1; cpus(a):0.7; ports:[1-3]; zones:{a, b};
		disk[MOUNT:/m]:10; disk[MOUNT:/m]:10; disk(a)[s:d]<SHARED>:5<3>`)
	if got := r.Quantities().String(); got != "cpus:0.8; disk:25; ports:3; zones:2" {
		t.Errorf("the quantities are %s", got)
	}
	if got := r.ScalarQuantities().String(); got != "cpus:0.8; disk:25" {
		t.Errorf("the scalar quantities are %s", got)
	}
	for name, want := range map[string]int64{"cpus": 800, "disk": 25000, "ports": 3000, "gpus": 0} {
		if r.Thousandths(name) != want || r.Quantities().Thousandths(name) != want {
			t.Errorf("%s has %d and %d thousandths, want %d", name, r.Thousandths(name), r.Quantities().Thousandths(name), want)
		}
	}
}

func TestQuantitiesAreValues(t *testing.T) {
	a, b := sdk.MustParseQuantities("cpus:0.1; seats:2"), sdk.MustParseQuantities("cpus:0.2; seats:1")
	sum, difference := a.Add(b), a.Sub(b)
	if sum.Get("cpus") != 0.3 || difference.String() != "seats:1" || a.String() != "cpus:0.1; seats:2" {
		t.Errorf("the sum is %v, the difference %v and the operand %v", sum, difference, a)
	}
	if !sum.Contains(a) || a.Contains(b) || !a.Sub(sum).IsEmpty() {
		t.Errorf("%v, %v and their sum %v compare wrongly", a, b, sum)
	}
}

func TestQuantitiesSurviveEveryForm(t *testing.T) {
	want := sdk.MustParseQuantities("cpus:1.5; seats:2")
	check := func(got sdk.ResourceQuantities, err error) {
		t.Helper()
		if err != nil || !got.Equal(want) {
			t.Errorf("got %v, with the error %v", got, err)
		}
	}
	check(sdk.QuantitiesFromMap(maps.Collect(want.All())))
	check(sdk.QuantitiesFromProto(want.Proto()))
	check(sdk.QuantitiesFromThousandths(map[string]int64{"cpus": 1500, "seats": 2000, "gpus": 0}))
	var fromJSON, fromText sdk.ResourceQuantities
	data, _ := json.Marshal(want)
	err := json.Unmarshal(data, &fromJSON)
	check(fromJSON, err)
	data, _ = want.MarshalText()
	err = fromText.UnmarshalText(data)
	check(fromText, err)

	_, err = sdk.QuantitiesFromThousandths(map[string]int64{"cpus": -1})
	wantErrorWith(t, err, "cpus", "negative")
}

func TestLimitsTellZeroFromAbsent(t *testing.T) {
	limits := sdk.MustParseLimits("cpus:2; gpus:0")
	if !limits.Allows(sdk.MustParseQuantities("cpus:2; mem:999")) || limits.Allows(sdk.MustParseQuantities("gpus:1")) {
		t.Errorf("%v allows the wrong quantities", limits)
	}
	left := limits.Sub(sdk.MustParseQuantities("cpus:0.5; mem:1"))
	if left.String() != "cpus:1.5; gpus:0" || !limits.Contains(left) || left.Contains(limits) || left.IsUnlimited() {
		t.Errorf("%v is left of %v", left, limits)
	}
	if exact, limited := left.Thousandths("cpus"); exact != 1500 || !limited {
		t.Errorf("the limit on cpus is %d thousandths", exact)
	}
	if _, limited := left.Get("mem"); limited {
		t.Error("mem is limited")
	}
}

func TestLimitsSurviveEveryForm(t *testing.T) {
	want := sdk.MustParseLimits("cpus:1.5; gpus:0")
	check := func(got sdk.ResourceLimits, err error) {
		t.Helper()
		if err != nil || !got.Equal(want) {
			t.Errorf("got %v, with the error %v", got, err)
		}
	}
	check(sdk.LimitsFromMap(maps.Collect(want.All())))
	check(sdk.LimitsFromProto(want.Proto()))
	var fromJSON, fromText sdk.ResourceLimits
	data, _ := json.Marshal(want)
	err := json.Unmarshal(data, &fromJSON)
	check(fromJSON, err)
	data, _ = want.MarshalText()
	err = fromText.UnmarshalText(data)
	check(fromText, err)

	_, err = sdk.LimitsFromMap(map[string]float64{"cpus": math.Inf(1)})
	wantErrorWith(t, err, "cpus", "not finite")
}
