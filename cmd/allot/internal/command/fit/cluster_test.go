package fit

import (
	"slices"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestFitCountsTasksInACluster(t *testing.T) {
	for want, flags := range map[int][]string{
		25: nil,
		26: {"--role", "eng/web"},
		15: {"--without", "@zone:IS:east-b"},
		10: {"--where", "@zone:IS:east-b", "--where", "hostname:MAX_PER:8"},
		1:  {"--role", "ops", clitest.ClusterDump("quota")},
		32: {"--framework", "batch", clitest.ClusterDump("state")},
		5:  {"--where", "hostname:UNIQUE"},
	} {
		args := slices.Concat([]string{"fit", clitest.ClusterDump("slaves")}, flags, []string{"cpus:2; mem:4Gi", "--json"})
		if got := clitest.Decoded[struct{ Count int }](allot.Run(t, "", args...).Exits(cli.ExitYes)); got.Count != want {
			t.Errorf("%q: got %d, want %d", flags, got.Count, want)
		}
	}
}

func TestFitSaysWhyNothingFitsACluster(t *testing.T) {
	allot.Run(t, "", "fit", clitest.ClusterDump("slaves"), "cpus:100").Exits(cli.ExitNo).Prints("larger than the whole agent")
	if o := allot.Run(t, "", "fit", clitest.ClusterDump("slaves"), "cpu:1"); o.Code == cli.ExitYes {
		t.Errorf("a misspelt name fits: %s", o.Stdout)
	} else {
		o.Holds("its output", o.Stdout+o.Stderr, []string{`"cpus"`})
	}
}

func TestCountAsksForAYesOrANo(t *testing.T) {
	fit := func(flags ...string) clitest.Outcome {
		return allot.Run(t, "", append([]string{"fit", clitest.ClusterDump("slaves"), "cpus:2; mem:4Gi"}, flags...)...)
	}
	fit("--count", "25").Exits(cli.ExitYes).Prints("Yes: 25 fit", "As many as 31 may fit", "GPUs: room for 6 more")
	fit("--count", "26").Exits(cli.ExitNo).Prints("No: that is 1 fewer than 26")
	fit("--count", "0").Refuses("at least 1")
	for flag, value := range map[string]string{"--count": "2", "--framework": "f"} {
		allot.Run(t, clitest.PlainOffer, "fit", "-", "ports:1", flag, value).Refuses(flag + " is for a dump")
	}
	allot.Run(t, clitest.PlainOffer, "fit", "-", "ports:1", "--where", "rack:IS:r1").Refuses(`no agent has the field "rack"`)
}
