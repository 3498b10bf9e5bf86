package placement

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/show/printable"
)

// maxEndsPerHeartbeat keeps a task that fails at once from being launched in a tight loop.
const maxEndsPerHeartbeat = 3

func (r *record) isPaused() bool { return r.recentEnds >= maxEndsPerHeartbeat }

func isAlive(state pb.TaskState) bool {
	return slices.Contains([]pb.TaskState{pb.TaskState_TASK_STAGING, pb.TaskState_TASK_STARTING, pb.TaskState_TASK_RUNNING, pb.TaskState_TASK_KILLING}, state)
}

// mayHaveRun reports whether a state shows that an agent had the task.
func mayHaveRun(state pb.TaskState) bool {
	return isAlive(state) || slices.Contains([]pb.TaskState{pb.TaskState_TASK_FINISHED, pb.TaskState_TASK_FAILED, pb.TaskState_TASK_KILLED}, state)
}

func (s *Scheduler) handleUpdate(status *pb.TaskStatus) {
	launchID, state := status.GetTaskId().GetValue(), status.GetState()
	if s.framework.Recovering && s.byLaunchID[launchID] == "" {
		s.adopt(status)
	}
	id, known := s.byLaunchID[launchID]
	if !known {
		// It was given up, and has been replaced or is no longer wanted.
		if isAlive(state) && launchID != "" {
			s.send(sdk.KillCall(s.framework.ID, launchID))
			s.watchOffers()
		}
		return
	}

	record := s.records[id]
	run := record.Run
	if mayHaveRun(state) && record.Unconfirmed {
		s.settleClaim(id, record.Claim)
	}
	switch {
	case isAlive(state):
		run.heard, run.unreachable = true, false
		run.running = run.running || state == pb.TaskState_TASK_RUNNING
	case state == pb.TaskState_TASK_UNREACHABLE && !run.Stopping && s.wanted[id] != nil && s.wanted[id].isStateful():
		run.unreachable = true
	default:
		s.handleEnd(id, status)
	}
}

// handleEnd takes note that one Mesos task has ended, or is given up.
func (s *Scheduler) handleEnd(id string, status *pb.TaskStatus) {
	launchID := status.GetTaskId().GetValue()
	record := s.change(id)
	run := record.Run
	delete(s.byLaunchID, launchID)
	run.LaunchIDs = slices.DeleteFunc(run.LaunchIDs, func(other string) bool { return other == launchID })
	if !run.Stopping {
		record.lastEnd = describeEnd(status)
	}
	if status.Reason != nil && status.GetReason() == pb.TaskStatus_REASON_INVALID_OFFERS && record.Unconfirmed {
		// The whole call was dropped, so it reserved nothing.
		s.settleClaim(id, record.Confirmed)
	}

	task := s.wanted[id]
	finished := status.GetState() == pb.TaskState_TASK_FINISHED
	switch {
	case run.Stopping:
	case finished && len(run.LaunchIDs) > 0:
		// The rest of the group runs on.
	case finished && task.Once:
		record.Finished = run.Definition
	default:
		s.stop(id)
		s.stopGang(task.Gang)
	}
	if record.Run != nil && len(run.LaunchIDs) == 0 {
		s.endRun(id)
	}
}

func describeEnd(status *pb.TaskStatus) string {
	text := status.GetState().String()
	if status.GetMessage() != "" {
		text += ": " + printable.Name(status.GetMessage())
	}
	return text
}

func (s *Scheduler) endRun(id string) {
	record := s.change(id)
	run := record.Run
	for _, launchID := range run.LaunchIDs {
		delete(s.byLaunchID, launchID)
	}
	record.Run = nil
	record.recentEnds++
	switch {
	case run.ExecutorID != "":
		// An offer will show whether the executor is left without tasks.
		s.watchOffers()
	case s.wanted[id] != nil && record.Finished == "":
		s.askForOffers()
	}
}

// stop kills a task, if it has been launched.
func (s *Scheduler) stop(id string) {
	run := s.recordOf(id).Run
	switch {
	case run == nil || run.Stopping:
	case run.unreachable:
		// If it ever returns, it is killed as any unknown task is.
		s.endRun(id)
	default:
		s.change(id).Run.Stopping = true
		s.kill(run)
	}
}

func (s *Scheduler) stopGang(name string) {
	if name == "" {
		return
	}
	for i := range s.tasks {
		if task := &s.tasks[i]; task.Gang == name && !task.isStateful() {
			s.stop(task.ID)
		}
	}
}

func (s *Scheduler) kill(run *run) {
	for _, launchID := range run.LaunchIDs {
		s.send(sdk.KillCall(s.framework.ID, launchID))
	}
}

// reconcileAll asks about every task that the scheduler knows, and for any that it does not.
func (s *Scheduler) reconcileAll() {
	for _, record := range s.records {
		if record.Run != nil {
			record.Run.heard = false
			record.Run.predatesOffers = true
		}
	}
	s.reconcileUnsure()
	s.send(sdk.ReconcileCall(s.framework.ID))
}

// reconcileUnsure asks about the tasks whose state is in doubt, and repeats each KILL.
func (s *Scheduler) reconcileUnsure() {
	call := sdk.ReconcileCall(s.framework.ID)
	for _, id := range s.recordIDs() {
		switch run := s.records[id].Run; {
		case run == nil:
		case run.Stopping:
			s.kill(run)
		case !run.heard || run.unreachable:
			for _, launchID := range run.LaunchIDs {
				call.Reconcile.Tasks = append(call.Reconcile.Tasks, &pb.Call_Reconcile_Task{
					TaskId:  &pb.TaskID{Value: proto.String(launchID)},
					AgentId: &sdk.AgentID{Value: proto.String(run.Agent.ID)},
				})
			}
		}
	}
	if len(call.Reconcile.Tasks) > 0 {
		s.send(call)
	}
}

// startRecovery takes over a framework of which the Store knows nothing.
func (s *Scheduler) startRecovery(frameworkID string) {
	s.framework.ID = frameworkID
	s.framework.Recovering = true
	s.frameworkChanged = true
	for i := range s.tasks {
		if s.tasks[i].isStateful() {
			s.change(s.tasks[i].ID).MayHaveData = true
		}
	}
}

// adopt takes a task that an earlier scheduler launched as a run of the task that
// its id names. Of its agent only the id is known, until that agent makes an offer.
func (s *Scheduler) adopt(status *pb.TaskStatus) {
	launchID := status.GetTaskId().GetValue()
	dot := strings.LastIndexByte(launchID, '.')
	attempt, err := strconv.ParseInt(launchID[dot+1:], 10, 31)
	if dot < 0 || err != nil {
		return
	}
	s.framework.Attempts = max(s.framework.Attempts, int(attempt))
	s.frameworkChanged = true
	task := s.ownerOf(launchID[:dot])
	if task == nil || !isAlive(status.GetState()) {
		return
	}
	record := s.change(task.ID)
	if record.Run == nil {
		agent := Agent{ID: status.GetAgentId().GetValue()}
		record.Run = &run{Attempt: int(attempt), Definition: definitionOf(task), App: task.app(), Gang: task.Gang, Agent: agent, ExecutorID: task.executor().ID}
	}
	if record.Run.Attempt == int(attempt) {
		record.Run.LaunchIDs = append(record.Run.LaunchIDs, launchID)
		s.byLaunchID[launchID] = task.ID
	}
}

// ownerOf returns the task that a name such as "web-0" or "pod.proxy" stands for, or nil.
func (s *Scheduler) ownerOf(name string) *Task {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		task := s.wanted[name[:end]]
		isNamed := func(member Member) bool { return member.Name == strings.TrimPrefix(name[end:], ".") }
		if task != nil && slices.ContainsFunc(task.members(), isNamed) {
			return task
		}
	}
	return nil
}
