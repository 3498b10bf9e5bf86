package main

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestTheCodeOfThePageOnSimulationRuns(t *testing.T) {
	clitest.CheckCode(t, "../..", "docs/simulation.md", "examples/testing/simulation_test.go")
}
