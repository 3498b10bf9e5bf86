package main

import "testing"

// clusterDump returns the path of one of the example cluster's dumps.
func clusterDump(name string) string { return "../../examples/cluster/" + name + ".json" }

func TestFitCountsTasksInACluster(t *testing.T) {
	for want, flags := range map[int][]string{
		31: nil,
		32: {"--role", "eng/web"},
		21: {"--without", "@zone:IS:east-b"},
		10: {"--where", "@zone:IS:east-b", "--where", "hostname:MAX_PER:8"},
		6:  {"--where", "hostname:UNIQUE"},
	} {
		args := append([]string{"fit", clusterDump("slaves"), "cpus:2; mem:4Gi", "--json"}, flags...)
		if got := decoded[struct{ Count int }](allot(t, "", args...).exits(exitYes)); got.Count != want {
			t.Errorf("%q: got %d, want %d", flags, got.Count, want)
		}
	}
}

func TestFitSaysWhyNothingFitsACluster(t *testing.T) {
	allot(t, "", "fit", clusterDump("slaves"), "cpus:100").exits(exitNo).prints("larger than the whole agent")
	if o := allot(t, "", "fit", clusterDump("slaves"), "cpu:1"); o.code == exitYes {
		t.Errorf("a misspelt name fits: %s", o.stdout)
	} else {
		o.holds("its output", o.stdout+o.stderr, []string{`"cpus"`})
	}
}
