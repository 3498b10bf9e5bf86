// Package simulation reads the scenario file of "allot simulate", and draws its
// result. The simulation itself is [cluster.Cluster.Simulate].
package simulation

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/allot/allot/cmd/allot/internal/layout"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// MaxFrameworks is the limit on the frameworks of one scenario.
const MaxFrameworks = 20_000

// A File is what a user's scenario says.
type File struct {
	Agents     []layout.AgentGroup `json:"agents"`
	Lose       []string            `json:"lose"`
	Relaunch   *bool               `json:"relaunch"`
	Roles      []layout.Role       `json:"roles"`
	Frameworks []Framework         `json:"frameworks"`

	Rounds          *int     `json:"rounds"`
	AllAtOnce       bool     `json:"all_at_once"`
	Seed            *uint64  `json:"seed"`
	FairnessExclude []string `json:"fairness_exclude"`
	NestedQuota     bool     `json:"nested_quota"`
}

// A Framework is one or more frameworks that are alike.
type Framework struct {
	Name          string      `json:"name" scenario:"required"`
	Count         *int        `json:"count"`
	Role          string      `json:"role"`
	Task          layout.Need `json:"task" scenario:"required"`
	Tasks         *int        `json:"tasks"`
	TasksPerOffer *int        `json:"tasks_per_offer"`
	Start         *int        `json:"start"`
	Duration      *int        `json:"duration"`
	Capabilities  []string    `json:"capabilities"`
}

// Apply returns the scenario that f describes, and a copy of c that has f's
// options. c is empty unless it comes from dumps.
func (f *File) Apply(c *cluster.Cluster) (*cluster.Cluster, cluster.Scenario, error) {
	if err := layout.Between("rounds", f.Rounds, 1, cluster.MaxRounds); err != nil {
		return nil, cluster.Scenario{}, err
	}
	changes, err := layout.Changes(c, f.Agents, f.Roles, f.Lose)
	if err != nil {
		return nil, cluster.Scenario{}, err
	}
	workloads, err := f.workloads()
	switch {
	case err != nil:
		return nil, cluster.Scenario{}, err
	case len(c.Agents)+len(changes.Add) == 0:
		return nil, cluster.Scenario{}, errors.New("there are no agents; list some, or give a dump with --from")
	case len(c.Agents)+len(workloads) == 0:
		return nil, cluster.Scenario{}, errors.New("there are no frameworks")
	}
	withOptions := *c
	withOptions.Options.NestedQuota = f.NestedQuota
	if f.FairnessExclude != nil {
		withOptions.Options.FairnessExclude = f.FairnessExclude
	}
	return &withOptions, cluster.Scenario{
		Changes: changes, Workloads: workloads, NoRelaunch: !layout.Or(f.Relaunch, true),
		Rounds: layout.Or(f.Rounds, 0), AllAtOnce: f.AllAtOnce, Seed: f.Seed,
	}, nil
}

func (f *File) workloads() ([]cluster.Workload, error) {
	var workloads []cluster.Workload
	var expanded layout.Expansion
	if err := expanded.AddAgents(f.Agents); err != nil {
		return nil, err
	}
	isNamed := map[string]bool{}
	for i, item := range f.Frameworks {
		workload, err := item.workload()
		if err != nil {
			return nil, layout.Within("frameworks", i, item.Name, err)
		}
		count := layout.Or(item.Count, 1)
		if len(workloads)+count > MaxFrameworks {
			return nil, fmt.Errorf("it is past the limit of %d frameworks", MaxFrameworks)
		}
		if err := expanded.Add(count, len(item.Task.Needs()), item.Name, item.Role, item.Task.String()); err != nil {
			return nil, layout.Within("frameworks", i, item.Name, err)
		}
		for index := range count {
			if count > 1 {
				workload.Framework = fmt.Sprintf("%s-%d", item.Name, index+1)
			}
			if isNamed[workload.Framework] {
				return nil, layout.Within("frameworks", i, item.Name, fmt.Errorf("another framework is named %.80q", workload.Framework))
			}
			isNamed[workload.Framework] = true
			workloads = append(workloads, workload)
		}
	}
	return workloads, nil
}

// workload checks what only a file can get wrong, such as a zero where leaving the key out means the default.
func (f Framework) workload() (cluster.Workload, error) {
	if f.Name == "" {
		return cluster.Workload{}, errors.New("the name is empty")
	}
	capabilities, err := capabilitiesNamed(f.Capabilities)
	workload := cluster.Workload{
		Framework: f.Name, Role: f.Role, Capabilities: capabilities, Task: f.Task.Request,
		Tasks: layout.Or(f.Tasks, 0), Endless: f.Tasks == nil, TasksPerOffer: layout.Or(f.TasksPerOffer, 1),
		Start: layout.Or(f.Start, 1), Duration: layout.Or(f.Duration, 0),
	}
	return workload, cmp.Or(
		err,
		layout.Between("count", f.Count, 0, MaxFrameworks),
		layout.Between("tasks", f.Tasks, 0, cluster.MaxTasks),
		layout.Between("tasks_per_offer", f.TasksPerOffer, 1, cluster.MaxTasks),
		layout.Between("start", f.Start, 1, cluster.MaxRounds),
		layout.Between("duration", f.Duration, 1, cluster.MaxRounds),
	)
}

func capabilitiesNamed(names []string) (sdk.FrameworkCapabilities, error) {
	var list []*pb.FrameworkInfo_Capability
	for _, name := range names {
		capability := pb.FrameworkInfo_Capability_Type(pb.FrameworkInfo_Capability_Type_value[name])
		if capability == pb.FrameworkInfo_Capability_UNKNOWN {
			return sdk.FrameworkCapabilities{}, fmt.Errorf("%.80q is not a capability, as GPU_RESOURCES is", name)
		}
		list = append(list, &pb.FrameworkInfo_Capability{Type: &capability})
	}
	return sdk.FrameworkCapabilitiesFromProto(list...), nil
}
