package main

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var withBuf = flag.Bool("buf", false, "also run the tests that need buf, whose first build takes minutes")

func copyModuleForBuf(t *testing.T) checkout {
	t.Helper()
	if !*withBuf {
		t.Skip("needs -buf")
	}
	return copyModule(t)
}

func TestEmptyGenAndSDKComeBack(t *testing.T) {
	c := copyModuleForBuf(t)
	c.Must(os.RemoveAll(c.Path("gen")))
	c.Must(os.RemoveAll(c.Path("sdk")))
	c.Run("go", "generate", "./...")
	c.wantCommitted("gen", "sdk")
}

func TestEditingTheProtosIsTheWholeChange(t *testing.T) {
	c := copyModuleForBuf(t)
	for _, version := range []string{"v0", "v1"} {
		const last = "REGION_AWARE = 8;"
		c.Replace("proto/"+version+"/allot/"+version+"/framework.proto", last, last+"\n// The framework takes offers from next week.\nTIME_TRAVEL = 99;")
	}
	c.Run("go", "generate", "./...")
	for _, version := range []string{"v0", "v1"} {
		if !strings.Contains(c.Read("sdk/"+version+"/capabilities_gen.go"), "// The framework takes offers from next week.\n\tTimeTravel bool") {
			t.Errorf("%s lacks the commented field", version)
		}
	}
	c.Run("go", "test", "./conformance", "-run", "^TestCapabilities$")
}

func TestAFieldOfV1AloneSurvivesATripThroughV0(t *testing.T) {
	c := copyModuleForBuf(t)
	const lastField = "required string hostname = 4;"
	c.Replace("proto/v1/allot/v1/offer.proto", lastField, lastField+"\noptional string forecast = 99;")
	c.Replace("generator/differences.go", "onlyInV1 = []string{", `onlyInV1 = []string{"Offer.forecast",`)
	c.Run("go", "generate", "./...")

	c.Write("sdk/convert/trip_test.go", `package convert

import (
	"testing"

	v1 "`+module+`/gen/v1"
)

func TestTrip(t *testing.T) {
	forecast := "rain"
	there, _ := OfferToV0(&v1.Offer{Forecast: &forecast})
	back, _ := OfferToV1(there)
	if back.GetForecast() != forecast {
		t.Errorf("got %v", back)
	}
}
`)
	c.Run("go", "vet", "./sdk/...")
	c.Run("go", "test", "./sdk/convert")
}
