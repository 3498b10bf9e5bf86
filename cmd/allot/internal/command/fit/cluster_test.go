package fit

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestFitCountsTasksInACluster(t *testing.T) {
	for want, flags := range map[int][]string{
		31: nil,
		32: {"--role", "eng/web"},
		21: {"--without", "@zone:IS:east-b"},
		10: {"--where", "@zone:IS:east-b", "--where", "hostname:MAX_PER:8"},
		6:  {"--where", "hostname:UNIQUE"},
	} {
		args := append([]string{"fit", clitest.ClusterDump("slaves"), "cpus:2; mem:4Gi", "--json"}, flags...)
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
