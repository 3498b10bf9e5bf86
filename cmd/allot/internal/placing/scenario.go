// Package placing turns the file of "allot place" into a problem for package
// placement, and the result into a report.
package placing

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/layout"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/cmd/allot/internal/taskfile"
	"github.com/allot/allot/sdk/v1/placement"
)

// MaxTasks is the limit on the instances of all the tasks of one file.
const MaxTasks = 500_000

// A Scenario is the file.
type Scenario struct {
	// Name is that of the framework that "allot run" makes, and User runs its tasks.
	Name string `json:"name"`
	User string `json:"user"`

	Agents   []layout.AgentGroup `json:"agents"`
	Lose     []string            `json:"lose"`
	Tasks    []Task              `json:"tasks" scenario:"required"`
	Strategy placement.Strategy  `json:"strategy"`
	Role     string              `json:"role"`
	Region   string              `json:"region"`

	// Framework is the one of the cluster that launches the tasks, if any. No file gives it.
	Framework string
}

// Read reads a scenario, or else Marathon's JSON.
func Read(data []byte) (*Scenario, error) {
	if s, err := readMarathon(data); s != nil {
		return s, err
	}
	s := &Scenario{}
	if err := scenario.Decode(data, s); err != nil {
		return s, err
	}
	s.Role = s.role()
	return s, s.checkAsRun()
}

// A Task is one item of the file's tasks: some instances that are alike.
type Task struct {
	Name             string                `json:"name" scenario:"required"`
	Need             layout.Need           `json:"need"`
	Count            *int                  `json:"count"`
	Constraints      placement.Constraints `json:"constraints"`
	Gang             Gang                  `json:"gang"`
	Priority         int                   `json:"priority"`
	AllowMaintenance bool                  `json:"allow_maintenance"`
	AllowRemote      bool                  `json:"allow_remote"`
	Role             string                `json:"role"`
	taskfile.Running

	// Only Marathon's files give these. app is the name of its running tasks, if that is not Name.
	app, role string
}

func (t Task) appName() string { return cmp.Or(t.app, t.Name) }

func (t Task) count() int { return layout.Or(t.Count, 1) }

// A Gang is written as true, for a gang of one task's instances, or as a name that
// several tasks share.
type Gang struct {
	own  bool
	name string
}

// UnmarshalJSON reads either.
func (g *Gang) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &g.own) == nil {
		return nil
	}
	if json.Unmarshal(data, &g.name) != nil {
		return errors.New("expected true, false or the name of a gang")
	}
	if slices.Contains([]string{"true", "false", "yes", "no", "y", "n", "on", "off"}, strings.ToLower(g.name)) {
		return fmt.Errorf("%q would be the name of a gang; write true or false, without quotes", g.name)
	}
	return nil
}

func (t Task) gangName() string {
	if t.Gang.own {
		return t.Name
	}
	return t.Gang.name
}

// check finds the faults of the tasks, so that they are told in the file's own terms.
func (s *Scenario) check() error {
	if s.Strategy != "" && s.Strategy != placement.Pack && s.Strategy != placement.Spread {
		return fmt.Errorf("strategy: expected pack or spread, not %.80q", string(s.Strategy))
	}
	names := map[string]bool{}
	priorities := map[string]int{}
	total := 0
	var expanded layout.Expansion
	if err := expanded.AddAgents(s.Agents); err != nil {
		return err
	}
	for i, task := range s.Tasks {
		err := layout.Between("count", task.Count, 0, MaxTasks)
		priority, inGang := priorities[task.gangName()]
		total += task.count()
		switch {
		case err != nil:
		case task.Name == "":
			err = errors.New("its name is empty")
		case names[task.Name]:
			err = errors.New("another task has that name; use count for several of one")
		case task.Need.IsEmpty() && len(task.Group) == 0:
			err = errors.New(`the key "need" is required, and has to ask for something`)
		case total > MaxTasks:
			err = fmt.Errorf("the tasks add up to more than the limit of %d", MaxTasks)
		case inGang && priority != task.Priority:
			err = fmt.Errorf("it has the priority %d, but the rest of its gang has %d", task.Priority, priority)
		default:
			items, texts := task.Size()
			texts = append(texts, task.Name, task.Need.String(), task.gangName())
			err = expanded.Add(task.count(), items+len(task.Need.Needs()), texts...)
		}
		if err != nil {
			return layout.Within("tasks", i, task.Name, err)
		}
		names[task.Name] = true
		if task.gangName() != "" {
			priorities[task.gangName()] = task.Priority
		}
	}
	return nil
}

// model returns a task with all that its instances share, and its name as its ID.
func (s *Scenario) model(task Task) placement.Task {
	model := task.Task()
	model.ID = task.Name
	model.App = task.appName()
	model.Request = task.Need.Request
	model.Role = cmp.Or(task.Role, s.role(), task.role)
	model.User = cmp.Or(task.User, s.User)
	model.Constraints = task.Constraints
	model.Gang = task.gangName()
	model.Priority = task.Priority
	model.AllowMaintenance = task.AllowMaintenance
	model.AllowRemote = task.AllowRemote
	return model
}

// An instance is one of the copies of a task.
type instance struct{ task, number int }

// waiting returns the instances of all the tasks. Each has its position as its ID,
// since a name in the file need not be one that Mesos would take.
func (s *Scenario) waiting() (tasks []placement.Task, instances []instance) {
	// A task is large, so the list is not left to grow by copying.
	total := 0
	for _, task := range s.Tasks {
		total += task.count()
	}
	tasks = make([]placement.Task, 0, total)
	for i, task := range s.Tasks {
		model := s.model(task)
		for number := range task.count() {
			model.ID = strconv.Itoa(len(tasks))
			tasks = append(tasks, model)
			instances = append(instances, instance{i, number})
		}
	}
	return tasks, instances
}

func (s *Scenario) strategy() placement.Strategy { return cmp.Or(s.Strategy, placement.Pack) }
