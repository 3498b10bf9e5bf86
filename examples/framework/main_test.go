package main

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

func Example() {
	main()
	// Output:
	// worker-0 listens on [31000 31001]
	// worker-1 listens on [31002 31500]
	// no more workers: [cpus: wanted 1, available 0.9]
	// RESERVE
	// CREATE
	// LAUNCH
	// LAUNCH
}

func TestRestartFindsTheVolume(t *testing.T) {
	const kept = "cpus(shop, ops):2; mem(shop, ops):2048; disk(shop, ops)[MOUNT:/mnt/a,db-0:data]:50000"
	message, err := offerOf(sdk.MustParse(kept))
	if err != nil {
		t.Fatal(err)
	}
	if ops, err := accept(message, true); err != nil || len(ops) != 1 || len(ops[0].GetLaunch().GetTaskInfos()[0].Resources) != 3 {
		t.Errorf("got %v and the error %v, want one launch on all of the offer", ops, err)
	}

	if message, err = offerOf(sdk.MustParse(offered)); err != nil {
		t.Fatal(err)
	}
	if _, err := accept(message, true); !errors.As(err, new(*sdk.FitError)) {
		t.Errorf("on another agent the error is %v, want a shortfall", err)
	}
}

// The guide's Go is that of files which tests run, and its output is Example's.
func TestGuideShowsThisCode(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	sources := map[string]string{
		"go":   read("main.go") + read("workers.go") + read("database.go") + read("../../bench/frameworks_test.go"),
		"text": strings.ReplaceAll(read("main_test.go"), "\t// ", ""),
	}
	blocks := regexp.MustCompile("(?s)```(go|text)\n(.*?)```").FindAllStringSubmatch(read("../../docs/frameworks.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(sources[block[1]], block[2]) {
			t.Errorf("this block of the guide is in no source file:\n%s", block[2])
		}
	}
}
