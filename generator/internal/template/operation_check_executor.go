package sdk

// This file has a master's rules for every executor, of a LAUNCH or of a group.

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// An executorToLaunch is an ExecutorInfo whose resources have been read.
type executorToLaunch struct {
	// info is a copy, with what the master fills in.
	info *pb.ExecutorInfo
	// listed has a resource for each message, amounts of zero too, and resources is their sum.
	listed    []Resource
	resources Resources
}

func (e *executorToLaunch) id() string { return e.info.GetExecutorId().GetValue() }

// An agentExecutor is one of the framework's executors that runs on the agent,
// or that an earlier operation of the call started.
type agentExecutor struct {
	// description is nil while only an offer's list of ids has told of it.
	description           *executorToLaunch
	hasTaskWithOwnCgroups bool
	hasTaskSharingCgroups bool
}

func (e *agentExecutor) addTask(hasOwnCgroups bool) {
	if hasOwnCgroups {
		e.hasTaskWithOwnCgroups = true
	} else {
		e.hasTaskSharingCgroups = true
	}
}

func (call *acceptCall) readExecutor(info *pb.ExecutorInfo) (*executorToLaunch, error) {
	executor := &executorToLaunch{info: proto.CloneOf(info)}
	listed, err := call.read(info.Resources)
	if err != nil {
		return nil, executor.wrap(err)
	}
	executor.listed = listed
	executor.resources = Of(listed...)
	executor.info.Resources = protos(listed)
	return executor, nil
}

// fillFrameworkID does for the executor of a LAUNCH what a master does not do for a group's.
func (call *acceptCall) fillFrameworkID(executor *executorToLaunch) {
	if executor.info.FrameworkId == nil && call.FrameworkID != "" {
		executor.info.FrameworkId = &pb.FrameworkID{Value: proto.String(call.FrameworkID)}
	}
}

// includeExecutors takes in the executors that ran before the call.
func (call *acceptCall) includeExecutors(offer Offer) {
	if call.Executors == nil {
		for _, id := range offer.ExecutorIDs() {
			call.executors[id] = &agentExecutor{}
		}
	}
	for _, info := range call.Executors {
		if info == nil {
			continue
		}
		// No executor with malformed resources can run, so none can equal this one.
		executor, err := call.readExecutor(info)
		if err != nil {
			executor = &executorToLaunch{info: info}
		}
		call.volumes.use(executor.resources)
		if call.isOwn(info.GetFrameworkId().GetValue()) {
			call.executors[executor.id()] = &agentExecutor{description: executor}
		}
	}
}

func (call *acceptCall) recordExecutor(executor *executorToLaunch) {
	if call.isNew(executor) {
		call.executors[executor.id()] = &agentExecutor{}
	}
	if running := call.executors[executor.id()]; running.description == nil {
		running.description = executor
	}
}

func (call *acceptCall) checkExecutor(executor *executorToLaunch) error {
	info := executor.info
	switch {
	case info.GetType() == pb.ExecutorInfo_DEFAULT && info.Command != nil:
		return refuse(CauseExecutorCommand, "an executor of the type DEFAULT cannot have a command")
	case info.GetType() == pb.ExecutorInfo_DEFAULT && isDocker(info.Container):
		return refuse(CauseContainer, "an executor of the type DEFAULT cannot have a Docker container")
	case info.GetType() == pb.ExecutorInfo_DEFAULT && info.GetContainer().GetMesos().GetImage() != nil:
		return refuse(CauseContainer, "an executor of the type DEFAULT cannot have an image")
	case info.GetType() == pb.ExecutorInfo_CUSTOM && info.Command == nil && !call.drafts:
		return refuse(CauseExecutorCommand, "an executor of the type CUSTOM needs a command")
	}
	if info.ExecutorId != nil || !call.drafts {
		if err := checkDirectoryName("an executor's id", executor.id()); err != nil {
			return because(CauseBadID, err)
		}
	}
	if info.GetShutdownGracePeriod().GetNanoseconds() < 0 {
		return refuse(CauseNegativeDuration, "its shutdown_grace_period is negative")
	}
	if err := checkEnvironment(info.Command); err != nil {
		return err
	}
	if err := checkContainer(info.Container); err != nil {
		return err
	}
	if err := call.checkFrameworkID(info.FrameworkId); err != nil {
		return err
	}
	if err := call.checkHeld(executor.listed); err != nil {
		return err
	}
	running := call.executors[executor.id()]
	if running == nil || running.description == nil {
		return nil
	}
	if difference := executor.difference(running.description); difference != "" {
		return refuse(CauseExecutorDiffers, "it differs from itself in an earlier task: it has %s", difference)
	}
	return nil
}

func (call *acceptCall) checkFrameworkID(id *pb.FrameworkID) error {
	switch {
	case id == nil && !call.drafts:
		return refuse(CauseExecutorFrameworkID, "it has no framework_id, which a master fills in only for a LAUNCH")
	case id != nil && call.FrameworkID != "" && id.GetValue() != call.FrameworkID:
		return refuse(CauseExecutorFrameworkID, "it names the framework %.80q, not %.80q", id.GetValue(), call.FrameworkID)
	}
	return nil
}

// checkExecutorCgroups has a rule that a master applies late, and at another
// point for a LAUNCH than for a group.
func checkExecutorCgroups(executor *executorToLaunch) error {
	if linux := executor.info.GetContainer().GetLinuxInfo(); linux != nil && linux.ShareCgroups != nil && *linux.ShareCgroups {
		return refuse(CauseShareCgroups, "an executor cannot set share_cgroups to true")
	}
	return nil
}
