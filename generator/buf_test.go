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
	c.must(os.RemoveAll(c.path("gen")))
	c.must(os.RemoveAll(c.path("sdk")))
	c.goCommand("generate", "./...")
	c.wantCommitted("gen", "sdk")
}

func TestEditingTheProtosIsTheWholeChange(t *testing.T) {
	c := copyModuleForBuf(t)
	for _, version := range []string{"v0", "v1"} {
		const last = "REGION_AWARE = 8;"
		c.replace("proto/"+version+"/allot/"+version+"/framework.proto", last, last+"\n// The framework takes offers from next week.\nTIME_TRAVEL = 99;")
	}
	c.goCommand("generate", "./...")
	for _, version := range []string{"v0", "v1"} {
		if !strings.Contains(c.read("sdk/"+version+"/capabilities_gen.go"), "// The framework takes offers from next week.\n\tTimeTravel bool") {
			t.Errorf("%s lacks the commented field", version)
		}
	}
	c.goCommand("test", "./conformance", "-run", "^TestCapabilities$")
}
