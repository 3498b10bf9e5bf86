package sdk_test

import (
	"math"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// draftTask returns a task that has no id, agent or command yet.
func draftTask(r sdk.Resources, executor *pb.ExecutorInfo) *pb.TaskInfo {
	return &pb.TaskInfo{Resources: r.Proto(), Executor: executor}
}

// draftExecutor returns an executor that has no type, framework or command yet.
func draftExecutor(id, resources string) *pb.ExecutorInfo {
	return &pb.ExecutorInfo{ExecutorId: &pb.ExecutorID{Value: &id}, Resources: sdk.MustParse(resources).Proto()}
}

func edited[M proto.Message](m M, edit func(M)) M {
	m = proto.CloneOf(m)
	edit(m)
	return m
}

func ownCgroups(task *pb.TaskInfo) {
	task.Container = &pb.ContainerInfo{Type: pb.ContainerInfo_MESOS.Enum(), LinuxInfo: &pb.LinuxInfo{ShareCgroups: proto.Bool(false)}}
}

func TestCheckResourcesOfDrafts(t *testing.T) {
	task := func(text string, e *pb.ExecutorInfo) *pb.TaskInfo { return draftTask(sdk.MustParse(text), e) }
	e, cpu := draftExecutor("e", "cpus:2; mem:32; disk:1"), task("cpus:1", nil)
	onShared, onVolume := task("disk(a/b, ops)[s:d]<SHARED>:10", nil), task("disk(a/b, ops)[v:d]:10", nil)
	grown := sdk.GrowVolumeOp(oneResource("disk(a/b, ops)[v:d]:10"), 1)
	created := sdk.CreateOp(oneResource("disk(a/b, ops)[w:d]:1"))
	judgeCases(t,
		newCase("executor charged once", "", sdk.LaunchOp(task("cpus:1", e)), sdk.LaunchOp(task("cpus:1", e))),
		newCase("executor charged", "missing cpus", sdk.LaunchOp(task("cpus:3", e))),
		newCase("executor running", "", sdk.LaunchOp(task("cpus:4", draftExecutor("running", "cpus:2")))),
		newCase("executor has exited", "missing cpus", sdk.LaunchOp(task("cpus:4", draftExecutor("running", "cpus:2")))).
			with(func(c *sdk.Checker) { c.Executors = []*pb.ExecutorInfo{} }),
		newCase("executor changed", "in an earlier task", sdk.LaunchOp(task("cpus:1", e), task("cpus:1", draftExecutor("e", "")))),
		newCase("reservation forgotten", "missing mem", sdk.LaunchOp(task("mem:257", nil))),
		newCase("reserved just now", "", sdk.ReserveOp(sdk.MustParse("cpus(a/b, ops):1")), sdk.LaunchOp(task("cpus(a/b, ops):1", nil))),
		newCase("two providers", "", sdk.LaunchOp(task("cpus:1; disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10", nil))),
		newCase("nil task", "no resources", sdk.LaunchOp(nil)),
		newCase("part of a gpu", "whole number", sdk.LaunchOp(task("gpus:1.5", nil))),
		newCase("two allocations", "allocated to both", sdk.LaunchOp(task("cpus(allocated: c):1; mem:1", nil))),
		newCase("part revocable", "part revocable", sdk.LaunchOp(task("cpus{REV}:1", e))),
		newCase("revocable apart", "", sdk.LaunchOp(task("cpus{REV}:1", nil), cpu)),
		newCase("port of the executor", "overlap in ports:1", sdk.LaunchOp(task("ports:[1-2]", draftExecutor("e", "ports:[2-3]")))),
		newCase("shared by two tasks", "", sdk.LaunchOp(onShared, onShared)),
		newCase("shared twice by one task", "missing disk", sdk.LaunchOp(task("disk(a/b, ops)[s:d]<SHARED>:10<2>", nil))),
		newCase("shared after a create", "missing disk", sdk.LaunchOp(onShared), created, sdk.LaunchOp(onShared)),
		newCase("shared by an executor", "cannot hold a shared", sdk.LaunchOp(task("cpus:1", draftExecutor("e", "disk(a/b, ops)[s:d]<SHARED>:10")))),
		newCase("volume in two tasks", "missing disk", sdk.LaunchOp(onVolume, onVolume)),
		newCase("resized volume", "missing disk", grown, sdk.LaunchOp(task("disk(a/b, ops)[v:d]:11", nil))),
		newCase("group", "", sdk.LaunchGroupOp(e, cpu, cpu)),
		newCase("empty group", "", sdk.LaunchGroupOp(e)),
		newCase("group too large", "missing cpus", sdk.LaunchGroupOp(e, cpu, cpu, cpu)),
		newCase("group part revocable", "part revocable", sdk.LaunchGroupOp(e, task("cpus{REV}:1", nil))),
		newCase("group without executor", "needs an executor", sdk.LaunchGroupOp(nil, cpu)),
		newCase("group's executor without disk", "some disk", sdk.LaunchGroupOp(draftExecutor("e", "cpus:1; mem:32"), cpu)),
		newCase("volume twice in a group", "named twice", sdk.LaunchGroupOp(e, onVolume, onVolume)),
		newCase("shared twice in a group", "overlap in disk:10", sdk.LaunchGroupOp(e, onShared, onShared)),
		newCase("shared by a group after a task", "missing disk", sdk.LaunchOp(onShared), sdk.LaunchGroupOp(e, onShared)),
	)
}

func TestCheckFieldsOfTasks(t *testing.T) {
	task := sdk.NewCommandTask("t", "a1", sdk.MustParse("cpus:1; mem:10.5"), "true")
	launch := func(edit func(*pb.TaskInfo)) *pb.Offer_Operation { return sdk.LaunchOp(edited(task, edit)) }
	limit := func(name string, amount float64) func(*pb.TaskInfo) {
		return func(task *pb.TaskInfo) { task.Limits = map[string]*pb.Value_Scalar{name: {Value: &amount}} }
	}
	negative := &pb.DurationInfo{Nanoseconds: proto.Int64(-1)}
	docker := &pb.ContainerInfo{Type: pb.ContainerInfo_DOCKER.Enum(), Docker: &pb.ContainerInfo_DockerInfo{Image: proto.String("i")}}
	executor := sdk.NewDefaultExecutor("e", "f", sdk.MustParse("cpus:0.1; mem:32; disk:1"))
	other := edited(task, func(task *pb.TaskInfo) { task.TaskId.Value = proto.String("u") })
	judgeCases(t,
		newCase("bad id", "slash", launch(func(task *pb.TaskInfo) { task.TaskId.Value = proto.String("a/b") })),
		newCase("id twice", "already has a task", sdk.LaunchOp(task, task)),
		newCase("id elsewhere", "already has a task", sdk.LaunchOp(task)).
			with(func(c *sdk.Checker) { c.TaskIDInUse = func(id string) bool { return id == "t" } }),
		newCase("id of another framework", "", sdk.LaunchOp(task)).
			with(func(c *sdk.Checker) { c.Tasks = []sdk.RunningTask{{FrameworkID: "other", ID: "t"}} }),
		newCase("another agent", `names the agent "a2"`, launch(func(task *pb.TaskInfo) { task.AgentId.Value = proto.String("a2") })),
		newCase("grace period", "negative", launch(func(task *pb.TaskInfo) { task.KillPolicy = &pb.KillPolicy{GracePeriod: negative} })),
		newCase("time to complete", "negative", launch(func(task *pb.TaskInfo) { task.MaxCompletionTime = negative })),
		newCase("command and executor", "both a command", launch(func(task *pb.TaskInfo) { task.Executor = executor })),
		newCase("docker", "", launch(func(task *pb.TaskInfo) { task.Container = docker })),
		newCase("docker without image", "needs the field docker", launch(func(task *pb.TaskInfo) { task.Container = &pb.ContainerInfo{Type: docker.Type} })),
		newCase("own cgroups", "only a task of a group", launch(ownCgroups)),
		newCase("no limit", "", launch(limit("cpus", math.Inf(1)))),
		newCase("limit in whole megabytes", "", launch(limit("mem", 10))),
		newCase("limit too low", "below the 1", launch(limit("cpus", 0.999))),
		newCase("limit on disk", "only cpus and mem", launch(limit("disk", 1))),
		newCase("limit alone", "none among", sdk.LaunchOp(edited(draftTask(sdk.MustParse("mem:1"), nil), limit("cpus", 1)))),
		newCase("limit on an old agent", "TASK_RESOURCE_LIMITS", launch(limit("cpus", 2))).
			with(func(c *sdk.Checker) { c.Agent.TaskResourceLimits = false }),
		newCase("group", "", sdk.LaunchGroupOp(executor, task, other)),
		newCase("group with one id twice", "would abort", sdk.LaunchGroupOp(executor, task, task)),
		newCase("group in docker", "Docker", sdk.LaunchGroupOp(executor, edited(task, func(task *pb.TaskInfo) { task.Container = docker }))),
		newCase("group with limits", "must set share_cgroups", sdk.LaunchGroupOp(executor, edited(task, limit("cpus", 2)))),
		newCase("draft with limits", "", sdk.LaunchGroupOp(executor, edited(draftTask(sdk.MustParse("cpus:1"), nil), limit("cpus", 2)))),
		newCase("cgroups differ", "differs", sdk.LaunchGroupOp(executor, task), sdk.LaunchGroupOp(executor, edited(other, ownCgroups))),
	)
}

func TestCheckFieldsOfExecutors(t *testing.T) {
	resources := sdk.MustParse("cpus:0.1; mem:32; disk:1")
	custom, builtIn := sdk.NewCustomExecutor("e", "f", resources, "./run"), sdk.NewDefaultExecutor("e", "f", resources)
	launch := func(edit func(*pb.ExecutorInfo)) *pb.Offer_Operation {
		return sdk.LaunchOp(sdk.NewExecutorTask("t", "a1", sdk.MustParse("cpus:1"), edited(custom, edit)))
	}
	group := func(edit func(*pb.ExecutorInfo)) *pb.Offer_Operation { return sdk.LaunchGroupOp(edited(builtIn, edit)) }
	running := func(c *sdk.Checker) { c.Executors = []*pb.ExecutorInfo{nil, custom} }
	negative := &pb.DurationInfo{Nanoseconds: proto.Int64(-1)}
	image := &pb.ContainerInfo{Type: pb.ContainerInfo_MESOS.Enum(), Mesos: &pb.ContainerInfo_MesosInfo{Image: &pb.Image{}}}
	sharing := &pb.ContainerInfo{Type: pb.ContainerInfo_MESOS.Enum(), LinuxInfo: &pb.LinuxInfo{ShareCgroups: proto.Bool(true)}}
	judgeCases(t,
		newCase("bad id", "1 to 255", launch(func(e *pb.ExecutorInfo) { e.ExecutorId.Value = proto.String("") })),
		newCase("another framework", `names the framework "g"`, launch(func(e *pb.ExecutorInfo) { e.FrameworkId.Value = proto.String("g") })),
		newCase("default in a launch", "only CUSTOM", launch(func(e *pb.ExecutorInfo) { e.Type, e.Command = builtIn.Type, nil })),
		newCase("shares cgroups", "share_cgroups to true", launch(func(e *pb.ExecutorInfo) { e.Container = sharing })),
		newCase("default with a command", "cannot have a command", group(func(e *pb.ExecutorInfo) { e.Command = custom.Command })),
		newCase("unknown type", "DEFAULT or CUSTOM", group(func(e *pb.ExecutorInfo) { e.Type = pb.ExecutorInfo_UNKNOWN.Enum() })),
		newCase("task names another", `in the task "t" it has another type`, sdk.LaunchGroupOp(builtIn, sdk.NewExecutorTask("t", "a1", resources, custom))),
		newCase("shell spelled out", "", launch(func(e *pb.ExecutorInfo) { e.Command.Shell = proto.Bool(true) })).with(running),
		newCase("grace period", "negative", launch(func(e *pb.ExecutorInfo) { e.ShutdownGracePeriod = negative })),
		newCase("default with an image", "cannot have an image", group(func(e *pb.ExecutorInfo) { e.Container = image })),
		newCase("group shares cgroups", "share_cgroups to true", group(func(e *pb.ExecutorInfo) { e.Container = sharing })),
		newCase("name differs", "another name", launch(func(e *pb.ExecutorInfo) { e.Name = proto.String("n") })).with(running),
		newCase("command differs", "another command", launch(func(e *pb.ExecutorInfo) { e.Command.Arguments = []string{"-v"} })).with(running),
	)
}
