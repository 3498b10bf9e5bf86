package cluster

import (
	"cmp"
	"fmt"
	"strconv"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

// Master returns a master in memory that has c's agents, tasks, executors,
// weights and quota, for trying a framework on. c's Options replace
// options.Allocator, and c's Domain is used unless options has one.
//
// c's frameworks are known to the master but not connected, so they hold no
// offers. Subscribe with a [Framework.Info] to take one's place. What the dumps
// attribute to no task runs as tasks of [UnknownFramework].
func (c *Cluster) Master(options mastertest.Options) (*mastertest.Master, error) {
	options.Domain = cmp.Or(options.Domain, c.localDomain())
	options.Allocator = c.Options
	// To a master, a nil minimum stands for the default.
	options.Allocator.Minimum = append([]sdk.ResourceQuantities{}, c.Options.Minimum...)
	master, err := mastertest.New(options)
	if err != nil {
		return nil, err
	}
	for _, role := range c.Roles {
		if err := master.SetWeight(role.Name, cmp.Or(role.Weight, 1)); err != nil {
			return nil, err
		}
	}
	if err := master.SetQuota(c.quotaConfigs()...); err != nil {
		return nil, err
	}
	for _, f := range c.allFrameworks() {
		if err := master.AddFramework(f.Info()); err != nil {
			return nil, fmt.Errorf("framework %.80q: %w", f.ID, err)
		}
	}
	taskIDs := map[[2]string]bool{}
	for i := range c.Agents {
		if err := master.AddAgent(c.Agents[i].forMaster(taskIDs)); err != nil {
			return nil, err
		}
	}
	return master, nil
}

// forMaster describes the agent to a master. taskIDs has each framework and task
// ID so far, since a master needs IDs that differ and a dump may give none.
func (a *Agent) forMaster(taskIDs map[[2]string]bool) mastertest.Agent {
	described := mastertest.Agent{
		ID: a.ID, Hostname: a.Hostname, Resources: a.Total, Attributes: a.Attributes, Domain: a.Domain,
		Capabilities: a.Capabilities, Unavailability: a.Unavailability, Deactivated: !a.IsActive(),
	}
	addTask := func(task Task) {
		for _, part := range task.withKnownRoles() {
			id := part.ID
			for id == "" || taskIDs[[2]string{part.Framework, id}] {
				id = cmp.Or(id, "unknown") + "." + strconv.Itoa(len(taskIDs))
			}
			taskIDs[[2]string{part.Framework, id}] = true
			described.Tasks = append(described.Tasks, mastertest.Task{
				FrameworkID: part.Framework, ID: id, ExecutorID: task.Executor, State: task.State, Resources: part.Resources,
			})
		}
	}
	hasExecutor := map[[2]string]bool{}
	for _, executor := range a.Executors {
		parts := executor.withKnownRoles()
		key := [2]string{executor.Framework, executor.ID}
		if len(parts) != 1 || executor.ID == "" || hasExecutor[key] {
			addTask(Task{Holder: executor, State: pb.TaskState_TASK_RUNNING})
			continue
		}
		hasExecutor[key] = true
		described.Executors = append(described.Executors, &pb.ExecutorInfo{
			ExecutorId:  &pb.ExecutorID{Value: &parts[0].ID},
			FrameworkId: &pb.FrameworkID{Value: &parts[0].Framework},
			Resources:   parts[0].Resources.Proto(),
		})
	}
	for _, task := range a.Tasks {
		if !hasExecutor[[2]string{task.Framework, task.Executor}] {
			task.Executor = ""
		}
		addTask(task)
	}
	for _, holder := range a.unattributed() {
		addTask(Task{Holder: holder, State: pb.TaskState_TASK_RUNNING})
	}
	return described
}
