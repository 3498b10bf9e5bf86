package simulation

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/allot/allot/sdk/v1/cluster"
)

func play(t *testing.T, text string) (*cluster.Report, error) {
	t.Helper()
	var file File
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	c, scenario, err := file.Apply(&cluster.Cluster{})
	if err != nil {
		return nil, err
	}
	scenario.KeepHistory = true
	return c.Simulate(t.Context(), scenario)
}

func TestChartFollowsEachFrameworkOrRole(t *testing.T) {
	for frameworks, want := range map[string]string{
		`{"name": "A", "task": "cpus:1", "tasks": 2, "duration": 3}`: "A (cpus:1) [{0 0} {1 1} {2 2} {4 1} {5 0} {6 0}]",

		`{"name": "A", "role": "red", "count": 10, "task": "cpus:1"}, {"name": "B", "role": "blue", "task": "cpus:9"}`: "red [{0 0} {1 1} {2 2} {3 2}]",
	} {
		report, err := play(t, `{"agents": [{"resources": "cpus:2"}], "frameworks": [`+frameworks+`]}`)
		if err != nil {
			t.Fatal(err)
		}
		tasks := Chart(report).Panels[1].Series[0]
		if got := fmt.Sprint(tasks.Name, " ", tasks.Points); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFaultsNameTheirItem(t *testing.T) {
	const agents = `"agents": [{"resources": "cpus:2"}]`
	for keys, want := range map[string]string{
		`"frameworks": [{"name": "A", "task": "cpus:1"}]`: "there are no agents",
		agents:                   "there are no frameworks",
		agents + `, "rounds": 0`: "rounds is 0",
		`"lose": ["a1"]`:         "give a dump with --from",
		`"frameworks": [{"name": "A", "start": 0}]`:                   "frameworks[0] (A): start is 0",
		`"frameworks": [{"name": "A", "capabilities": ["GPU"]}]`:      `"GPU" is not a capability`,
		`"frameworks": [{"name": "A", "count": 2}, {"name": "A-2"}]`:  `another framework is named "A-2"`,
		`"frameworks": [{"name": "A", "count": 20000}, {"name":"B"}]`: "limit of 20000 frameworks",
	} {
		if _, err := play(t, "{"+keys+"}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}
