package main

import (
	"os"
	"strings"
	"testing"

	mesos "github.com/mesos/mesos-go/api/v1/lib"

	"github.com/allot/allot/conformance"
)

// The manual shows what the runner finds, so it must change when the findings do.
func TestManualShowsWhatTheRunnerFinds(t *testing.T) {
	mesos.CapabilityReservationRefinement = "1"
	report, err := conformance.Run(conformance.TesteeFunc(answer), conformance.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/mesos-go.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(manual), report.Table()) {
		t.Errorf("the manual lacks this table:\n%s", report.Table())
	}
	shown := 0
	for _, failure := range report.Failures {
		if strings.Contains(string(manual), failure.String()) {
			shown++
		}
	}
	if want := strings.Count(string(manual), "\nFAIL "); shown != want || shown == 0 {
		t.Errorf("the manual shows %d failures, of which the runner finds %d:\n%v", want, shown, report.Failures)
	}
}
