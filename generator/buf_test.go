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

// replaceInBoth makes one edit to a proto of each version.
func (c checkout) replaceInBoth(name, old, text string) {
	c.T.Helper()
	for _, version := range []string{"v0", "v1"} {
		c.Replace("proto/"+version+"/allot/"+version+"/"+name, old, text)
	}
}

// renameInSource edits the Go that is written against v1, and that the suite links.
func (c checkout) renameInSource(names *strings.Replacer) {
	c.T.Helper()
	paths, err := listFiles(os.DirFS(c.Root), templateDir, "conformance", "masterhttp", "client")
	c.Must(err)
	for _, path := range paths {
		if text := c.Read(path); strings.HasSuffix(path, ".go") && !hasHeader([]byte(text)) {
			c.Write(path, names.Replace(text))
		}
	}
}

// wantToStop runs a command that must fail, and say all the given things.
func (c checkout) wantToStop(command string, parts ...string) {
	c.T.Helper()
	words := strings.Fields(command)
	report, err := c.Try(words[0], words[1:]...)
	if err == nil || strings.Contains(report, "panic") {
		c.T.Fatalf("%s: error %v\n%s", command, err, report)
	}
	wantText(c.T, report, parts...)
}

// This follows a fork's maintainer from one message to the next. It is one test,
// since each change to the protos compiles everything anew.
func TestAForkIsToldWhatToEdit(t *testing.T) {
	const generate, suite = "go generate .", "go test ./conformance -run Identity|Capabilities|WhatTravels"
	c := copyModuleForBuf(t)
	const lastField = "optional SharedInfo shared = 10;"
	c.replaceInBoth("resource.proto", lastField, lastField+"\noptional uint32 slot = 98;\nrepeated string notes = 99;")
	c.Replace("proto/v1/allot/v1/cluster.proto", "QUOTA_V2 = 3", "QUOTA_LIMITS = 3")
	c.wantToStop("go run ./generator -check", "run go generate", "proto/v0/allot/v0/resource.proto")
	c.wantToStop(generate, "QUOTA_LIMITS = 3 is named QUOTA_V2 in v0", "generator/differences.go")

	c.Replace("generator/differences.go", "renamedValues = []rename{", `renamedValues = []rename{{v1: "QUOTA_LIMITS", v0: "QUOTA_V2"},`)
	c.renameInSource(strings.NewReplacer("Capability_QUOTA_V2", "Capability_QUOTA_LIMITS", "QuotaV2", "QuotaLimits"))
	c.wantToStop(generate, "Resource.slot is not classed", "Resource.notes is not classed")

	const classed = `{"allocation_info", allocation},`
	c.Replace("generator/classes.go", classed, classed+`{"slot", identity}, {"notes", carried},`)
	c.Run("go", "generate", ".")
	c.wantToStop(suite,
		"Resource.slot, and their text does not keep them apart. Print the field in "+templateDir+"/text_print.go",
		"Resource.notes, and the SDK merges them, but the model does not")

	c.Replace("generator/classes.go", `{"slot", identity}`, `{"slot", carried}`)
	const cloned = "identity = proto.CloneOf(resource)"
	c.Replace("conformance/internal/model/kind.go", cloned, cloned+"\nidentity.Slot, identity.Notes = nil, nil")
	c.Run("go", "run", "./generator")
	c.Run("go", strings.Fields(suite)[1:]...)
}

func TestRenamingAFieldThatTheTemplateUsesStops(t *testing.T) {
	c := copyModuleForBuf(t)
	c.replaceInBoth("task.proto", " max_completion_time = ", " time_allowed = ")
	c.wantToStop("go generate .", "would not build", templateDir+"/operation_check_task.go:", "GetMaxCompletionTime undefined")
	c.wantCommitted("sdk")
	c.wantToStop("go run ./generator", "run go generate")
}
