package suite

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/script"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// A commandRunner stands in for the recorded machine. It tells the master only what
// commands do: that they exit, ignore SIGTERM, or pass or fail a check.
type commandRunner struct {
	replay   *agentsReplay
	commands []*command
	// volumeFiles has the contents of the files on every volume.
	volumeFiles map[string]string
}

type command struct {
	mastertest.Launch
	sandbox *script.Sandbox
	process *script.Process
	// isExecutor says that the command is that of a custom executor, which never registers.
	isExecutor bool
	ended      bool
}

// fetchable lists the files that the recorded agents could fetch.
var fetchable = []string{"a.txt", "run.sh", "a.tar.gz"}

func (runner *commandRunner) launch(launch mastertest.Launch) mastertest.Behavior {
	c := &command{Launch: launch, sandbox: script.NewSandbox(runner.volumeFiles)}
	for volume := range launch.Volumes.All() {
		c.sandbox.Attach(volume.ContainerPath(), volume.VolumeID())
	}
	info := cmp.Or(launch.Task.Command, launch.Executor.GetCommand())
	now := runner.replay.now()
	program, isUnderstood := script.Parse(commandLine(info))
	if !isUnderstood {
		program = runner.asRecorded(launch.Task.TaskId.GetValue())
	}
	lacksUser := strings.HasPrefix(info.GetUser(), "no-such")
	lacksFile := slices.ContainsFunc(info.GetUris(), func(uri *pb.CommandInfo_URI) bool {
		return !slices.Contains(fetchable, path.Base(uri.GetValue()))
	})
	c.isExecutor = launch.Task.Command == nil && isUnderstood && !lacksUser && !lacksFile
	c.process = program.Start(c.sandbox)
	c.process.Run(now)
	runner.commands = append(runner.commands, c)

	isHealthy, hangs := c.health()
	return mastertest.Behavior{
		NeverStarts: c.isExecutor,
		UnknownUser: lacksUser,
		LaunchFails: lacksFile || launch.Task.Container.GetMesos().GetImage() != nil,
		StopsAfter:  program.StopsAfter,
		Unhealthy:   !isHealthy,
		ChecksHang:  hangs,
	}
}

func commandLine(info *pb.CommandInfo) string {
	if info.GetShell() || len(info.GetArguments()) == 0 {
		return info.GetValue()
	}
	return strings.Join(slices.Concat([]string{info.GetValue()}, info.GetArguments()[1:]), " ")
}

// asRecorded stands in for a command that package script cannot read. It exits when and
// as the recorded one did, if that ended by itself, and outlasts SIGTERM if that did.
func (runner *commandRunner) asRecorded(taskID string) script.Program {
	r := runner.replay
	r.t.Logf("%s: the command of %s is not understood, so it ends as recorded", r.place, taskID)
	program := script.ExitsAfter(script.Forever, 0)
	for _, heard := range r.want {
		status := heard.event.GetUpdate().GetStatus()
		if heard.at < r.now() || status.GetTaskId().GetValue() != taskID || status.GetSource() != pb.TaskStatus_SOURCE_EXECUTOR {
			continue
		}
		switch state := status.GetState(); {
		case state == pb.TaskState_TASK_FINISHED:
			return script.ExitsAfter(heard.at-r.now(), 0)
		case state == pb.TaskState_TASK_FAILED && status.Reason == nil:
			return script.ExitsAfter(heard.at-r.now(), 1)
		case status.GetMessage() == "signal-kill":
			program.StopsAfter = script.Forever
		}
	}
	return program
}

func (runner *commandRunner) setFile(taskID, name string, exists bool) {
	for _, c := range slices.Backward(runner.commands) {
		if c.Task.TaskId.GetValue() == taskID {
			c.sandbox.SetFile(name, exists)
			return
		}
	}
	runner.replay.t.Fatalf("%s: task %s has no sandbox", runner.replay.place, taskID)
}

// run lets each command go on, and tells the master what has changed.
func (runner *commandRunner) run() {
	r := runner.replay
	states := map[[2]string]pb.TaskState{}
	for _, machine := range r.master.Machines() {
		for _, process := range machine.Processes {
			states[[2]string{process.FrameworkID, process.TaskID}] = process.State
		}
	}
	for _, c := range runner.commands {
		taskID := c.Task.TaskId.GetValue()
		state, isAlive := states[[2]string{c.FrameworkID, taskID}]
		c.ended = c.ended || !isAlive
		if c.ended {
			continue
		}
		code, hasExited := c.process.Run(r.now())
		switch {
		case !hasExited:
			runner.updateChecks(c)
		case c.isExecutor:
			c.ended = true
			r.must(r.master.ExitExecutor(c.FrameworkID, c.AgentID, c.Executor.ExecutorId.GetValue(), int32(code)<<8))
		case state == pb.TaskState_TASK_STAGING:
		case code == 0:
			c.ended = true
			r.must(r.master.FinishTask(c.FrameworkID, taskID))
		default:
			c.ended = true
			r.must(r.master.FailTask(c.FrameworkID, taskID))
		}
	}
}

func (runner *commandRunner) updateChecks(c *command) {
	r, taskID := runner.replay, c.Task.TaskId.GetValue()
	if c.Task.HealthCheck != nil {
		isHealthy, _ := c.health()
		r.must(r.master.SetHealth(c.FrameworkID, taskID, isHealthy))
	}
	if c.Task.Check != nil {
		r.must(r.master.SetCheckResult(c.FrameworkID, taskID, c.checkResult()))
	}
}

// health returns what the task's health check would find now, and whether it would time out.
func (c *command) health() (isHealthy, hangs bool) {
	switch check := c.Task.HealthCheck; {
	case check == nil:
		return true, false
	case check.Command != nil:
		code, hasExited := c.try(check.Command, check.GetTimeoutSeconds())
		return hasExited && code == 0, !hasExited
	case check.Http != nil:
		return c.httpStatus(check.Http.GetPort()) == 200, false
	default:
		return c.httpStatus(check.Tcp.GetPort()) != 0, false
	}
}

func (c *command) checkResult() *pb.CheckStatusInfo {
	check := c.Task.Check
	result := &pb.CheckStatusInfo{Type: check.Type}
	switch check.GetType() {
	case pb.CheckInfo_COMMAND:
		result.Command = &pb.CheckStatusInfo_Command{}
		if code, hasExited := c.try(check.Command.GetCommand(), check.GetTimeoutSeconds()); hasExited {
			result.Command.ExitCode = proto.Int32(int32(code))
		}
	case pb.CheckInfo_HTTP:
		result.Http = &pb.CheckStatusInfo_Http{}
		if status := c.httpStatus(check.Http.GetPort()); status != 0 {
			result.Http.StatusCode = &status
		}
	case pb.CheckInfo_TCP:
		result.Tcp = &pb.CheckStatusInfo_Tcp{Succeeded: proto.Bool(c.httpStatus(check.Tcp.GetPort()) != 0)}
	}
	return result
}

// try runs a check's command in the task's sandbox, for at most its timeout.
func (c *command) try(info *pb.CommandInfo, timeoutSeconds float64) (code int, hasExited bool) {
	program, isUnderstood := script.Parse(commandLine(info))
	if !isUnderstood {
		return 0, true
	}
	process := program.Start(c.sandbox)
	process.Run(0)
	return process.Run(cmp.Or(secondsOf(timeoutSeconds), time.Hour))
}

// httpStatus returns what the recorded web server would answer, or 0 if its port is closed.
func (c *command) httpStatus(port uint32) uint32 {
	switch {
	case !c.process.Listens(strconv.Itoa(int(port))) || c.sandbox.Has("deaf"):
		return 0
	case c.sandbox.Has("sick"):
		return 500
	}
	return 200
}
