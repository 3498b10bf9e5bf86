package placement

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A Task is one thing to run on one agent. Only ID and Request are needed.
type Task struct {
	// ID names the task. No other task, waiting or running, may have it.
	ID string
	// App names the tasks that count toward each other's constraints. If it is
	// empty, it is the ID. A [Scheduler] rolls a change out to one app's tasks in turn.
	App string
	// Request is what the task needs.
	Request sdk.Request
	// Command is the shell command to run. A task with an Executor or a Group has
	// none, and one with an Image may leave it to the image.
	Command string

	// Image, if it has a Name, is the container to run in.
	Image Image
	// Env has the command's environment variables, beside those for its Ports.
	Env map[string]string
	// Secrets has more variables, whose values Mesos keeps out of its logs and endpoints.
	Secrets map[string]Secret
	// Files are fetched into the sandbox before the command starts.
	Files []File
	// User runs the command. The default is the framework's user.
	User string
	// Labels are shown with the task by the master's endpoints.
	Labels map[string]string
	// Ports names the ports that Request takes, from the lowest up. With or without a
	// name, the command finds the first 1,000 of them in PORT0, PORT1 and so on.
	Ports []Port
	// Health has the agent check the task, and kill it if that keeps failing.
	Health HealthCheck
	// KillGrace is the time from SIGTERM to SIGKILL. Zero leaves it to the agent.
	KillGrace time.Duration

	// Executor, if it has an ID, runs the task. It is charged once on each agent,
	// however many tasks name it.
	Executor Executor
	// Group makes this a task group: several commands that start together on one
	// agent, under one executor. The task then has no Request, Ports or Health of its
	// own, and the other fields above hold for each member.
	Group []Member
	// Prepare, if set, is given each TaskInfo and its resources before they go into
	// a call. It may set whatever the fields above cannot say.
	Prepare func(info *pb.TaskInfo, resources sdk.Resources)
	// Version stands for what a [Scheduler] cannot see, such as what Prepare adds or
	// the content of a file. A change to it makes the running task out of date.
	Version string

	// Priority orders the tasks, and smaller is more important. A task gets only
	// what the more important ones cannot use.
	Priority int
	// Gang names the waiting tasks that are placed all together or not at all. They
	// need one Priority. For them, a constraint such as "rack:CLUSTER" spans the gang
	// as well as the app.
	Gang string
	// Role, if set, keeps the task to the offers that are made to that role.
	Role string
	// Constraints limit the agents that the task may use.
	Constraints Constraints
	// Allow, if set, keeps the task off every agent for which it is false.
	Allow func(Candidate) bool
	// Prefer, if set, scores the agents that the task may use. The highest wins,
	// and the strategy decides among equals.
	Prefer func(Candidate) float64
	// AllowMaintenance admits agents that are in or near a maintenance window.
	AllowMaintenance bool
	// AllowRemote admits agents outside [Options].Region. As in Marathon, so does
	// any constraint on "@region" or "@zone".
	AllowRemote bool

	// Keep makes the task stateful: its resources are reserved for it, and it
	// returns to them after a restart. See [Claim].
	Keep bool
	// Volumes are the task's persistent volumes. Having any implies Keep.
	Volumes []Volume

	// Attempt, if above zero, is appended to the id that Mesos sees, as in "db.7",
	// so that each run of a task has an id of its own. A [Scheduler] sets it.
	Attempt int

	// Once tells a [Scheduler] not to run the task again after it has finished well.
	// That means at least once: Mesos reports a command that ended while its agent was
	// down as failed. For at most once, set Restart.Attempts to 1.
	Once bool
	// Restart tells a Scheduler when to start the task again.
	Restart RestartPolicy
	// Rollout tells a Scheduler how to replace the tasks of the app, which all need
	// the same policy.
	Rollout RolloutPolicy
	// Preempt lets a Scheduler stop less important tasks that are not stateful, if
	// that makes room for this one.
	Preempt bool

	// run takes the place of Attempt for a Scheduler, whose numbers need 64 bits.
	run int64
	// avoid is where the task has lately failed.
	avoid avoidance
	// keepsSizes has the task start on its volumes as they are.
	keepsSizes bool
	// tooMany is the count of a Times that was refused.
	tooMany int
}

// An avoidance is what a task does without if it can.
type avoidance struct {
	agents []string // The worst is last.
	ports  []sdk.Span
}

// An Executor is a process that runs tasks.
type Executor struct {
	// ID is the value of its ExecutorID. A group's is the task's ID by default.
	ID string
	// Request is what it needs apart from its tasks. A group's is that of
	// [sdk.GroupExecutor] by default.
	Request sdk.Request
	// Command starts it. Only a group may leave it empty, which gives the agent's
	// built-in executor.
	Command string
}

// A Member is one task of a task group.
type Member struct {
	// Name tells it from the other members. Mesos sees the id "task.name".
	Name string
	// Request is what it needs.
	Request sdk.Request
	// Command is the shell command to run.
	Command string

	// Image takes the place of the task's. Its network is always the group's.
	Image Image
	// Env, Secrets and Files add to the task's.
	Env     map[string]string
	Secrets map[string]Secret
	Files   []File
	// Ports and Health are as in a [Task].
	Ports  []Port
	Health HealthCheck
}

// A Candidate is an agent that a task might go on, as [Task].Allow and
// [Task].Prefer see it. They may be asked more than once, must give the same
// answer for the same Candidate, and must not keep or change its slices.
type Candidate struct {
	// Agent is the agent.
	Agent Agent
	// Offer is what the tasks that are placed so far have left of its offer.
	Offer sdk.Offer
	// Here is the tasks of any app that run on it or are placed on it so far.
	Here []Running
	// Peers is the tasks of the same app that run or are placed so far, on any agent.
	Peers []Running
}

// MaxTimes is the largest count for [Task.Times].
const MaxTimes = 1_000_000

// Times returns count tasks like t, with the ids "ID-0", "ID-1" and so on. They
// are all of one app, which is t's ID unless t names one, and share no slice or map.
//
// For a count past [MaxTimes] it returns a single task, which [Place] and a
// [Scheduler] refuse with that cause.
func (t Task) Times(count int) []Task {
	if count > MaxTimes {
		t.tooMany = count
		return []Task{t}
	}
	tasks := make([]Task, max(count, 0))
	for i := range tasks {
		tasks[i] = t
		tasks[i].unshare()
		tasks[i].ID = t.ID + "-" + strconv.Itoa(i)
		tasks[i].App = t.app()
	}
	return tasks
}

// unshare gives the task copies of its slices and maps.
func (t *Task) unshare() {
	t.Env = maps.Clone(t.Env)
	t.Secrets = maps.Clone(t.Secrets)
	t.Labels = maps.Clone(t.Labels)
	t.Files = slices.Clone(t.Files)
	t.Ports = slices.Clone(t.Ports)
	t.Constraints = slices.Clone(t.Constraints)
	t.Volumes = slices.Clone(t.Volumes)
	t.Group = slices.Clone(t.Group)
	for i := range t.Group {
		member := &t.Group[i]
		member.Env = maps.Clone(member.Env)
		member.Secrets = maps.Clone(member.Secrets)
		member.Files = slices.Clone(member.Files)
		member.Ports = slices.Clone(member.Ports)
	}
}

func (t *Task) app() string { return cmp.Or(t.App, t.ID) }

func (t *Task) isStateful() bool { return t.Keep || len(t.Volumes) > 0 }

func (t *Task) isGroup() bool { return len(t.Group) > 0 }

func (t *Task) hasExecutor() bool { return t.Executor.ID != "" || t.isGroup() }

func (t *Task) callsBack() bool { return t.Allow != nil || t.Prefer != nil }

var groupExecutorRequest = sdk.GroupExecutor("").Request

// executor returns t.Executor with a group's defaults.
func (t *Task) executor() Executor {
	executor := t.Executor
	if t.isGroup() {
		executor.ID = cmp.Or(executor.ID, t.ID)
	}
	if t.isGroup() && executor.Request.IsEmpty() {
		executor.Request = groupExecutorRequest
	}
	return executor
}

// members returns the group, or else the task itself as one member without a name.
func (t *Task) members() []Member {
	if t.isGroup() {
		return t.Group
	}
	return []Member{{Request: t.Request, Command: t.Command, Ports: t.Ports, Health: t.Health}}
}

// launchID returns the id that Mesos knows a member by.
func (t *Task) launchID(member string) string {
	id := t.ID
	if member != "" {
		id += "." + member
	}
	if attempt := cmp.Or(t.run, int64(t.Attempt)); attempt > 0 {
		id += "." + strconv.FormatInt(attempt, 10)
	}
	return id
}

// totalRequest returns what the members ask for together, and the executor too if
// withExecutor is set.
func (t *Task) totalRequest(withExecutor bool) (total sdk.Request, err error) {
	total = t.Request
	for _, member := range t.Group {
		total, err = total.Add(member.Request)
		if err != nil {
			return total, err
		}
	}
	if withExecutor && t.hasExecutor() {
		return total.Add(t.executor().Request)
	}
	return total, nil
}
