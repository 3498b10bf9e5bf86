package placement

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/role"
)

// A taskChecker refuses tasks that no master would launch, alone or together.
type taskChecker struct {
	ids       map[string]bool
	launchIDs map[string]bool // It has only those that differ from their task's ID.
	executors map[string]Executor
	gangs     map[string]int // It has the priority of each gang.
}

func checkTasks(waiting []Task, running []Running) error {
	checker := taskChecker{
		ids:       make(map[string]bool, len(waiting)+len(running)),
		launchIDs: map[string]bool{},
		executors: map[string]Executor{},
		gangs:     map[string]int{},
	}
	for _, task := range running {
		checker.ids[task.ID] = true
	}
	for i := range waiting {
		if waiting[i].ID == "" {
			return fmt.Errorf("task %d has no ID", i+1)
		}
		if err := checker.check(&waiting[i]); err != nil {
			return fmt.Errorf("task %.80q: %w", waiting[i].ID, err)
		}
	}
	for i := range waiting {
		task := &waiting[i]
		if task.Attempt == 0 && !task.isGroup() && checker.launchIDs[task.ID] {
			return fmt.Errorf("task %.80q: another task would be launched with the same id", task.ID)
		}
	}
	return nil
}

func (c *taskChecker) check(task *Task) error {
	switch {
	case task.tooMany > 0:
		return fmt.Errorf("it is wanted %d times, and the limit is %d", task.tooMany, MaxTimes)
	case c.ids[task.ID]:
		return errors.New("another task, waiting or running, has the same ID")
	}
	c.ids[task.ID] = true
	if task.Role != "" {
		if err := role.Validate(task.Role); err != nil {
			return err
		}
	}
	if task.Gang != "" {
		if priority, seen := c.gangs[task.Gang]; seen && priority != task.Priority {
			return fmt.Errorf("it has the priority %d, but others of the gang %.80q have %d", task.Priority, task.Gang, priority)
		}
		c.gangs[task.Gang] = task.Priority
	}
	if err := c.checkMembers(task); err != nil {
		return err
	}
	if err := c.checkExecutor(task); err != nil {
		return err
	}
	if err := checkProcesses(task); err != nil {
		return err
	}
	return checkStateful(task)
}

func (c *taskChecker) checkMembers(task *Task) error {
	switch {
	case task.Attempt < 0:
		return errors.New("its Attempt is negative")
	case task.isGroup() && (!task.Request.IsEmpty() || task.Command != ""):
		return errors.New("a group has its requests and commands in its members")
	}
	for _, member := range task.members() {
		id := task.launchID(member.Name)
		switch {
		case task.isGroup() && member.Name == "":
			return errors.New("a member has no Name")
		case member.Request.IsEmpty():
			return fmt.Errorf("%.80q asks for no resources", id)
		case c.launchIDs[id]:
			return fmt.Errorf("two tasks would be launched with the id %.80q", id)
		case id != task.ID:
			c.launchIDs[id] = true
		}
		if err := checkID(id); err != nil {
			return err
		}
	}
	return nil
}

func (c *taskChecker) checkExecutor(task *Task) error {
	executor := task.executor()
	switch {
	case !task.hasExecutor() && (executor.Command != "" || !executor.Request.IsEmpty()):
		return errors.New("its executor has no ID")
	case !task.hasExecutor():
		return nil
	case task.Command != "":
		return errors.New("it has both a Command and an Executor")
	case executor.Command == "" && !task.isGroup():
		return errors.New("its executor has no Command")
	}
	if _, err := task.totalRequest(true); err != nil {
		return err
	}
	other, seen := c.executors[executor.ID]
	if seen && (other.Command != executor.Command || !other.Request.Equal(executor.Request)) {
		return fmt.Errorf("another task describes the executor %.80q differently", executor.ID)
	}
	c.executors[executor.ID] = executor
	if task.isGroup() && !task.Executor.Request.IsEmpty() {
		if err := checkGroupExecutor(executor); err != nil {
			return err
		}
	}
	return checkID(executor.ID)
}

// trialResources are those of a task that is launched only to ask the checker.
var trialResources = sdk.MustParse("cpus:1")

// checkID has the checker judge any id that is not plainly good.
func checkID(id string) error {
	const plainLength = 200
	isUnusual := func(char byte) bool { return char <= ' ' || char > '~' || char == '/' || char == '\\' }
	if len(id) <= plainLength && id[0] != '.' && !slices.ContainsFunc([]byte(id), isUnusual) {
		return nil
	}
	if !utf8.ValidString(id) {
		return fmt.Errorf("the id %.80q is not UTF-8", id)
	}
	offer := sdk.Offer{}.WithResources(trialResources)
	return errors.Unwrap(sdk.Checker{}.Check(offer, sdk.LaunchOp(sdk.NewCommandTask(id, "agent", trialResources, ""))))
}

// checkGroupExecutor has the checker say whether an executor asks for enough.
func checkGroupExecutor(executor Executor) error {
	var resources sdk.Resources
	for name, amount := range executor.Request.Quantities().All() {
		resource, err := sdk.Scalar(name, amount).Build()
		if err != nil {
			return err
		}
		resources = resources.Add(sdk.Of(resource))
	}
	offer := sdk.Offer{}.WithResources(resources.Add(trialResources))
	info := sdk.NewDefaultExecutor(executor.ID, "framework", resources)
	return errors.Unwrap(sdk.Checker{}.Check(offer, sdk.LaunchGroupOp(info, sdk.NewCommandTask("member", "agent", trialResources, ""))))
}
