package main

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestOnlyWhatWasWrittenIsRemoved(t *testing.T) {
	c := protosOnly(t)
	c.create(templateDir+"/testdata/old.txt", "old")
	theirs := []string{"gen/v1/notes.go", "sdk/v1/mine.go", "sdk/v1/testdata/mine.txt", "sdk/v2/sdk.go"}
	for _, path := range theirs {
		c.create(path, "mine")
	}
	wantText(t, c.generated("sdk/v0/testdata/old.txt"), "old")

	c.Must(os.Remove(c.Path(templateDir + "/testdata/old.txt")))
	c.Must(c.regenerate())
	for _, path := range []string{"sdk/v0/testdata/old.txt", "sdk/v1/testdata/old.txt", copiesPath} {
		if _, err := os.Stat(c.Path(path)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left over", path)
		}
	}

	c.Write(templateDir+"/mine.go", "package sdk\n")
	wantFailure(t, c.regenerate(), "sdk/v1/mine.go is in the way")
	for _, path := range theirs {
		wantText(t, c.Read(path), "mine")
	}
}

func TestFilesThatBufDidNotAccountForStopGeneration(t *testing.T) {
	c := protosOnly(t)
	c.create("gen/v2/offer.pb.go", "package theirs")
	c.create("proto/v2/allot/v2/offer.proto", "")
	wantFailure(t, c.regenerate(), "gen/v2/offer.pb.go comes from no proto", "proto/v2/allot/v2/offer.proto is in no version")
	wantText(t, c.Read("gen/v2/offer.pb.go"), "package theirs")
}

func TestWhatNeedsBufIsSeenWithoutIt(t *testing.T) {
	const source, messages = "proto/v1/allot/v1/offer.proto", "gen/v1/offer.pb.go"
	c := protosOnly(t)
	c.create(source, "one\ntwo\n")
	c.create(messages, "package pb\n")
	c.Must(c.regenerate())

	// A checkout on Windows has other line ends.
	for _, path := range []string{source, sumsPath, "sdk/v0/small.go"} {
		c.Write(path, strings.ReplaceAll(c.Read(path), "\n", "\r\n"))
	}
	c.Must(c.check())

	c.Write(source, "edited\n")
	c.Write("proto/v1/allot/v1/new.proto", "")
	c.Must(os.Remove(c.Path(messages)))
	wantFailure(t, c.check(), "run go generate ./...", source, "new.proto", messages)
	wantFailure(t, run(c.Root, settings{}), "run go generate ./...", source)
}

func TestSDKsThatWouldNotBuildAreNotWritten(t *testing.T) {
	c := protosOnly(t)
	c.Write("go.mod", "module small\n\ngo 1.24\n")
	c.create("sdk/v0/old.go", "this no longer compiles")
	broken := file{data: []byte("// A header.\n\npackage sdk\n\nvar host = offer.Hostname\n")}
	out := output{"sdk/v0/new.go": broken, suiteV0Dir + "/check.go": broken}
	planned := changes{write: sortedKeys(out), remove: []string{"sdk/v0/old.go"}}
	wantFailure(t, buildSDKs(c.Root, out, planned), "would not build",
		"\n"+templateDir+"/new.go:3:12: undefined: offer", "\n"+suiteDir+"/check.go:3:12: undefined: offer")

	for path := range out {
		out[path] = file{data: []byte("package sdk\n")}
	}
	c.Must(buildSDKs(c.Root, out, planned))
}
