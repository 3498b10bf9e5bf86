package version

import (
	"runtime/debug"
	"testing"
)

func TestVersion(t *testing.T) {
	if got := of(&debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}}); got != "v1.2.3" {
		t.Errorf("a release says %q", got)
	}
	for _, info := range []*debug.BuildInfo{nil, {}} {
		if got := of(info); got != "(devel)" {
			t.Errorf("a build with no version says %q", got)
		}
	}
	if String() == "" {
		t.Error("this program has no version")
	}
}
