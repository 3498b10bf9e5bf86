package main

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestTheSchedulersPageRuns(t *testing.T) {
	clitest.CheckCode(t, "../..", "docs/scheduler.md", "examples/recipes/scheduler_test.go")
}
