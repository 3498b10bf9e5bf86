package placing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/layout"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/role"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// TasksToRun returns the tasks as "allot run" runs them. Even a single instance has a
// number, so that a change of the count leaves it its ID, and so its volumes.
func (s *Scenario) TasksToRun() ([]placement.Task, error) {
	if s.Name == "" {
		return nil, errors.New(`the key "name" is required, for the framework's`)
	}
	if err := role.Validate(s.role()); err != nil {
		return nil, fmt.Errorf("the role, which is by default the name: %w", err)
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	var tasks []placement.Task
	for i, task := range s.Tasks {
		hasCommand := task.Command != "" || task.Image.Name != "" || task.Executor.Command != "" || len(task.Group) > 0
		if !hasCommand {
			return nil, layout.Within("tasks", i, task.Name, errors.New("it has nothing to run; give it a command, an image or a group"))
		}
		tasks = append(tasks, s.model(task).Times(task.count())...)
	}
	return tasks, nil
}

// checkAsRun refuses a file that names a framework if "allot run" would.
func (s *Scenario) checkAsRun() error {
	if s.Name == "" {
		return nil
	}
	tasks, err := s.TasksToRun()
	if err == nil {
		_, err = placement.NewScheduler(placement.Config{Framework: s.FrameworkInfo()}, tasks...)
	}
	return err
}

// FrameworkInfo returns the framework that runs the tasks.
func (s *Scenario) FrameworkInfo() *pb.FrameworkInfo {
	info := sdk.NewFrameworkInfo(s.Name, s.Roles()...)
	if s.User != "" {
		info.User = &s.User
	}
	return info
}

// Roles returns the file's role, and then any others that its tasks name.
func (s *Scenario) Roles() []string {
	var others []string
	for _, task := range s.Tasks {
		if task.Role != "" && task.Role != s.role() {
			others = append(others, task.Role)
		}
	}
	slices.Sort(others)
	return append([]string{s.role()}, slices.Compact(others)...)
}

func (s *Scenario) role() string { return cmp.Or(s.Role, s.Name) }

// Options returns how the file has its tasks placed.
func (s *Scenario) Options() placement.Options {
	return placement.Options{Strategy: s.strategy(), Region: s.Region}
}
