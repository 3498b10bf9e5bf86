package simtest

// This file draws the agents and tasks for a Config that has none. Few and small ones
// are enough, and make tasks compete.

import (
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

func drawAgents(d dice) []mastertest.Agent {
	var agents []mastertest.Agent
	racks := d.between(2, 3)
	for index := range d.between(2, 5) {
		agents = append(agents, mastertest.Agent{
			ID:              fmt.Sprint("a", index+1),
			Resources:       sdk.MustParse(fmt.Sprintf("cpus:%d; mem:8192; disk:4000; ports:[31000-31019]", pick(d, 4, 6, 8, 8))),
			Attributes:      sdk.MustParseAttributes(fmt.Sprint("rack:r", index%racks+1)),
			ExecutorTimeout: pick(d, time.Minute, time.Hour),
		})
	}
	return agents
}

func drawTasks(d dice) []placement.Task {
	draws := []func(dice) []placement.Task{drawService, drawDatabase, drawGang, drawJobs, drawGroups, drawImportant}
	var tasks []placement.Task
	for _, index := range d.Perm(len(draws))[:d.between(1, 4)] {
		tasks = append(tasks, draws[index](d)...)
	}
	return tasks
}

func newTask(d dice, id, need string) placement.Task {
	task := placement.Task{ID: id, Command: "./" + id, Request: sdk.MustParseRequest(need), Priority: d.between(1, 2)}
	task.KillGrace = pick(d, 0, 0, 30*time.Second)
	task.Restart.UnreachableAfter = pick(d, 0, 0, 2*time.Minute)
	task.Restart.StartTimeout = pick(d, 0, 2*time.Minute)
	return task
}

func drawConstraints(d dice) placement.Constraints {
	if d.oneIn(3) {
		return nil
	}
	return placement.MustParseConstraints(pick(d, "hostname:UNIQUE", "rack:UNIQUE", "rack:MAX_PER:2", "rack:GROUP_BY", "rack:UNLIKE:r1"))
}

func drawHealth(d dice) placement.HealthCheck {
	return pick(d, placement.HealthCheck{}, placement.HealthCheck{Command: "./check", Delay: 2 * time.Second, Interval: 5 * time.Second})
}

func drawService(d dice) []placement.Task {
	task := newTask(d, "web", "cpus:1; mem:256; ports:1")
	task.Constraints = drawConstraints(d)
	task.Health = drawHealth(d)
	task.Rollout = placement.RolloutPolicy{Floor: pick(d, 0, 0, 0, 1, 2, -1), Surge: pick(d, 0, 0, 1, 2), Revert: d.oneIn(3)}
	task.Restart.Attempts = pick(d, 0, 0, 0, 5)
	return task.Times(d.between(3, 4))
}

func drawDatabase(d dice) []placement.Task {
	task := newTask(d, "db", pick(d, "cpus:1; mem:512", "cpus:2; mem:512; ports:1", "cpus:4; mem:8192"))
	task.Constraints = drawConstraints(d)
	task.Health = drawHealth(d)
	task.Volumes = []placement.Volume{{Path: "data", Size: 500}, {Path: "log", Size: 100}}[:d.between(1, 2)]
	task.Rollout.Revert = d.oneIn(4)
	return task.Times(d.between(1, 3))
}

func drawGang(d dice) []placement.Task {
	task := newTask(d, "rank", pick(d, "cpus:1; mem:256", "cpus:3; mem:256"))
	task.Gang = "ring"
	task.Once = d.oneIn(2)
	task.Restart.Attempts = pick(d, 0, 0, 0, 3)
	if d.oneIn(4) {
		task.Constraints = placement.MustParseConstraints(pick(d, "rack:CLUSTER", "hostname:UNIQUE"))
	}
	tasks := task.Times(d.between(2, 3))
	if d.oneIn(3) {
		task.ID = "keeper"
		task.Volumes = []placement.Volume{{Path: "data", Size: 200}}
		tasks = append(tasks, task)
	}
	return tasks
}

func drawJobs(d dice) []placement.Task {
	task := newTask(d, "job", "cpus:1; mem:128")
	task.Once = true
	task.Priority = 3
	task.Restart.Attempts = pick(d, 0, 0, 1, 3)
	return task.Times(d.between(1, 4))
}

func drawGroups(d dice) []placement.Task {
	task := placement.Task{ID: "pod", Priority: 2, Constraints: drawConstraints(d), Group: []placement.Member{
		{Name: "app", Command: "./app", Request: sdk.MustParseRequest("cpus:0.5; mem:128; ports:1"), Health: drawHealth(d)},
		{Name: "proxy", Command: "./proxy", Request: sdk.MustParseRequest("cpus:0.2; mem:64")},
	}}
	if d.oneIn(3) {
		task.Volumes = []placement.Volume{{Path: "data", Size: 100}}
	}
	return task.Times(d.between(1, 2))
}

func drawImportant(d dice) []placement.Task {
	task := newTask(d, "big", pick(d, "cpus:4; mem:1024", "cpus:6; mem:1024"))
	task.Priority = 0
	task.Preempt = d.oneIn(2)
	return task.Times(1)
}
