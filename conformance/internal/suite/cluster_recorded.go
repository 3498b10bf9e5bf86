package suite

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/conformance/internal/recorded"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// A clusterTruth is what was set up on the master whose dumps were recorded.
type clusterTruth struct {
	Agents []struct {
		ID, Hostname, Zone, State string
		Total, Used, Offered      sdk.Resources
	}
	Tasks []struct {
		ID                 string `json:"task_id"`
		Agent, Role, State string
	}
	Quota map[string]struct {
		Guarantees sdk.ResourceQuantities
		Limits     sdk.ResourceLimits
	}
	Weights map[string]float64
}

// clusterRecorded reads the truth, and combines the named dumps.
func clusterRecorded(t *testing.T, names ...string) (*cluster.Cluster, clusterTruth) {
	t.Helper()
	folder := recorded.Folder(t, "master/accept")
	read := func(name string) []byte {
		data, err := fs.ReadFile(folder, "master/dumps/"+name+".json")
		if errors.Is(err, fs.ErrNotExist) && name == "truth" {
			t.Skip("the folder has no dumps")
		}
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var truth clusterTruth
	if err := json.Unmarshal(read("truth"), &truth); err != nil || len(truth.Agents) == 0 {
		t.Fatalf("the truth has %d agents: %v", len(truth.Agents), err)
	}
	var dumps [][]byte
	for _, name := range names {
		dumps = append(dumps, read(name))
	}
	c, err := cluster.Read(dumps...)
	if err != nil {
		t.Fatal(err)
	}
	if len(c.Warnings) > 0 || len(c.Agents) != len(truth.Agents) {
		t.Fatalf("%d agents, with the warnings %q", len(c.Agents), c.Warnings)
	}
	return c, truth
}

var clusterFullDumps = [][]string{
	{"get-state", "get-quota", "get-weights"},
	{"state", "slaves", "quota", "weights"},
	{"roles", "get-agents", "state"},
}

// CheckRecordedDumpsGiveTheTruth compares every resource, task and quota.
func CheckRecordedDumpsGiveTheTruth(t *testing.T) {
	for _, names := range clusterFullDumps {
		t.Run(strings.Join(names, "+"), func(t *testing.T) {
			c, truth := clusterRecorded(t, names...)
			for _, want := range truth.Agents {
				agent, _ := c.Agent(want.ID)
				if !agent.Total.Equal(want.Total) || !agent.Used().Equal(want.Used) || !agent.Unattributed.IsEmpty() {
					t.Errorf("%s has %v and uses %v, of which nobody has %v; want %v and %v",
						want.Hostname, agent.Total, agent.Used(), agent.Unattributed, want.Total, want.Used)
				}
				if agent.Domain.Zone != want.Zone || string(agent.Status) != want.State {
					t.Errorf("%s is %s in %s, want %s in %s", want.Hostname, agent.Status, agent.Domain.Zone, want.State, want.Zone)
				}
			}
			for _, want := range truth.Tasks {
				agent, _ := c.Agent(want.Agent)
				listed := slices.ContainsFunc(agent.Tasks, func(task cluster.Task) bool { return task.ID == want.ID && task.Role == want.Role })
				if listed != (want.State == "TASK_RUNNING") {
					t.Errorf("the task %s is in %s, and listed is %v", want.ID, want.State, listed)
				}
			}
			for name, want := range truth.Quota {
				if role := c.Role(name); !role.Guarantees.Equal(want.Guarantees) || !role.Limits.Equal(want.Limits) {
					t.Errorf("got %+v, want %+v", role, want)
				}
			}
			for name, want := range truth.Weights {
				if got := c.Role(name).Weight; got != want {
					t.Errorf("%s has the weight %v, want %v", name, got, want)
				}
			}
		})
	}
}

// CheckRecordedDumpsGiveAnAllocatorAndAMaster wants both in the state of the real master.
func CheckRecordedDumpsGiveAnAllocatorAndAMaster(t *testing.T) {
	for _, names := range clusterFullDumps {
		c, truth := clusterRecorded(t, names...)
		a, err := c.Allocator()
		if err != nil {
			t.Fatal(err)
		}
		master, err := c.Master(mastertest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range truth.Agents {
			free := want.Total.Sub(want.Used.NonShared()).Sub(want.Offered.NonShared())
			if got, _ := a.Agent(want.ID); !got.Free.Equal(free) || got.Active != (want.State == "active") {
				t.Errorf("%s: the allocator has %v free on %s, want %v", names, got.Free, want.Hostname, free)
			}
			if got, _ := master.Agent(want.ID); !got.Used.Unallocate().NonShared().Equal(want.Used.NonShared()) {
				t.Errorf("%s: the master has %v used on %s, want %v", names, got.Used, want.Hostname, want.Used)
			}
		}
	}
}

// CheckRecordedDumpsBoundWhatFits wants the true count from full dumps, and bounds on it from flat ones.
func CheckRecordedDumpsBoundWhatFits(t *testing.T) {
	full, truth := clusterRecorded(t, "slaves")
	flat, _ := clusterRecorded(t, "state")
	summary, _ := clusterRecorded(t, "state-summary")
	for _, role := range []string{"*", "eng", "eng/web", "eng/batch", "data/db", "ops"} {
		for _, need := range []string{"cpus:1", "cpus:0.25; mem:3000", "cpus:3; mem:100; ports:400", "mem:20000"} {
			// Only some frameworks are offered an agent that has gpus.
			want, withGPUs := 0, 0
			for _, agent := range truth.Agents {
				if agent.State == "active" {
					free := agent.Total.Sub(agent.Used).AllocatableTo(role).NonRevocable()
					tasks := clusterTasksIn(free.Sub(free.Filter(sdk.Resource.IsLabelled)), sdk.MustParseQuantities(need))
					withGPUs += tasks
					if agent.Total.Named("gpus").IsEmpty() {
						want += tasks
					}
				}
			}
			for name, c := range map[string]*cluster.Cluster{"slaves": full, "state": flat, "state-summary": summary} {
				got, err := c.Capacity(cluster.Query{Task: sdk.MustParseRequest(need), Role: role})
				if err != nil {
					t.Fatal(err)
				}
				if got.Count > want || got.AtMost < withGPUs || c == full && (got.Count != want || got.AtMost != withGPUs) {
					t.Errorf("%s gives %d to %d of %s for %s, and the truth is %d to %d", name, got.Count, got.AtMost, need, role, want, withGPUs)
				}
			}
		}
	}
}

func clusterTasksIn(free sdk.Resources, need sdk.ResourceQuantities) int {
	tasks := int64(math.MaxInt32)
	for name := range need.All() {
		tasks = min(tasks, free.Quantities().Thousandths(name)/need.Thousandths(name))
	}
	return int(tasks)
}
