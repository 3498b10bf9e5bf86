package placement

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
	"github.com/allot/allot/internal/show/printable"
)

// launch places some tasks, tears down some reservations, and records the calls for that.
func (r *round) launch(tasks []Task, released []Claim) error {
	if len(tasks)+len(released) == 0 {
		return nil
	}
	place := func() (Result, error) {
		problem := r.problem(tasks, r.pools, r.now)
		problem.Release = released
		return Place(problem)
	}
	result, fault := place()
	if fault != nil {
		tasks = r.withoutUnlaunchable(tasks)
		var err error
		result, err = place()
		if err != nil {
			return errors.Join(fault, err)
		}
	}

	attempt := r.state.NextAttempt()
	if len(result.Accepts) > 0 {
		r.state.UsedAttempt()
	}
	for _, claim := range result.Claims {
		r.state.Claimed(r.state.Task(claim.TaskID), claim.record(), attempt)
	}
	r.noteLaunches(result, tasks, attempt)
	r.noteUnplaced(result.Unplaced)
	unreserves := r.askForFeedback(result.Accepts, attempt)
	for _, claim := range result.Released {
		key := claim.record().ClaimKey
		offered := r.reservations[key]
		r.state.TearingDown(r.state.Release(key), offered.claim, offered.executors, unreserves[key], r.now)
	}
	r.outbox.send(result.Accepts...)
	r.pools = result.Declined
	return fault
}

// withoutUnlaunchable finds the tasks for which a master would refuse the call, as after a
// bad Prepare. They count as failed, so that they hold up no other task.
func (r *round) withoutUnlaunchable(tasks []Task) []Task {
	brokenGangs := map[string]bool{}
	tasks = slices.DeleteFunc(tasks, func(task Task) bool {
		_, err := Place(r.problem([]Task{task}, r.pools, r.now))
		if err != nil {
			r.state.Unlaunchable(r.state.Task(task.ID), printable.Escape(err.Error()), r.now)
			brokenGangs[task.Gang] = task.Gang != ""
		}
		return err != nil
	})
	return slices.DeleteFunc(tasks, func(task Task) bool { return brokenGangs[task.Gang] })
}

func (r *round) noteLaunches(result Result, tasks []Task, attempt int64) {
	byID := make(map[string]*Task, len(tasks))
	for i := range tasks {
		byID[tasks[i].ID] = &tasks[i]
	}
	offersOf := map[*pb.TaskInfo][]string{}
	for _, call := range result.Accepts {
		var ids []string
		for _, id := range call.Accept.OfferIds {
			ids = append(ids, id.GetValue())
		}
		before := len(offersOf)
		for _, op := range call.Accept.Operations {
			for _, info := range slices.Concat(op.GetLaunch().GetTaskInfos(), op.GetLaunchGroup().GetTaskGroup().GetTasks()) {
				offersOf[info] = ids
			}
		}
		if len(offersOf) == before {
			// No update of a task will show whether this call has arrived.
			r.state.Answered(ids, r.now)
		}
	}

	for _, placed := range result.Placed {
		e, task := r.roster.entries[placed.ID], byID[placed.ID]
		run := &reconcile.Run{
			Attempt:    attempt,
			Definition: e.record.NextDefinition(),
			App:        placed.App,
			Gang:       placed.Gang,
			AgentID:    placed.Agent.ID,
			ExecutorID: placed.ExecutorID,
			Offers:     offersOf[placed.Infos[0]],
		}
		for _, info := range placed.Infos {
			run.LaunchIDs = append(run.LaunchIDs, info.GetTaskId().GetValue())
			if info.HealthCheck != nil {
				run.Unchecked = append(run.Unchecked, info.GetTaskId().GetValue())
			}
		}
		e.launches = append(e.launches, &launch{run: run, resources: placed.Resources, executor: proto.CloneOf(placed.Executor), endpoints: endpointsOfTask(task, placed)})
		if task.isStateful() {
			e.disks = disksOf(placed.Resources, task.Volumes)
		}
		m := r.machines.named(run.AgentID)
		m.free = m.free.Sub(placed.Resources.Unallocate())
		r.state.Launched(e.record, run, r.now)
	}
}

func endpointsOfTask(task *Task, placed Placement) (endpoints []Endpoint) {
	if !task.isGroup() {
		return endpointsOf(task.Ports, placed.Resources)
	}
	for i, member := range task.Group {
		// The checker has passed the message.
		resources, _ := sdk.FromProto(placed.Infos[i].Resources...)
		endpoints = append(endpoints, endpointsOf(member.Ports, resources)...)
	}
	return endpoints
}

func (r *round) noteUnplaced(unplaced []Unplaced) {
	for i := range unplaced {
		e, reason := r.roster.entries[unplaced[i].ID], &unplaced[i].Reason
		if class := e.record.Class(); class != nil {
			r.classes[class].reason = reason
		} else {
			e.reason = reason
		}
		r.roster.markUntold(e)
		// More offers are of no use to a gang that waits for a reservation.
		r.gangMissed = r.gangMissed || reason.Gang != nil && reason.Home == ""

		miss := reason.Nearest
		isItsOwn := reason.Home != "" && miss != nil && (reason.Gang == nil || reason.Gang.TaskID == e.record.ID)
		if isItsOwn && slices.Contains([]Cause{CauseShort, CauseFixedVolume, CauseResizing}, miss.Cause) {
			why := "it does not fit " + miss.String()
			if miss.Cause == CauseResizing {
				why = "its agent does not resize its volume"
			}
			if miss.Cause == CauseResizing && e.refusal != "" {
				why += ": " + e.refusal
			}
			r.state.Misfit(e.record, why, r.now)
		}
	}
}

// askForFeedback gives an id to each operation on a reservation, where that is allowed.
// It returns the id of the last UNRESERVE of each.
func (r *round) askForFeedback(accepts []*pb.Call, attempt int64) map[reconcile.ClaimKey]string {
	if !r.hasFeedback {
		return nil
	}
	agentOf := map[string]string{}
	for _, pool := range r.pools {
		agentOf[pool.ID()] = pool.AgentID()
	}
	unreserves := map[reconcile.ClaimKey]string{}
	position := 0
	for _, call := range accepts {
		if r.machines.named(agentOf[call.Accept.OfferIds[0].GetValue()]).lacksFeedback {
			continue
		}
		for _, op := range call.Accept.Operations {
			key := claimKeyOf(op)
			if key.TaskID == "" {
				continue
			}
			position++
			id := fmt.Sprint(operationName{taskID: key.TaskID, attempt: attempt, position: position, kind: op.GetType().String()})
			op.Id = &pb.OperationID{Value: &id}
			if op.Unreserve != nil {
				unreserves[key] = id
			}
		}
	}
	return unreserves
}

// claimKeyOf returns the reservation that an operation is on. It is zero for a launch.
func claimKeyOf(op *operation) (key reconcile.ClaimKey) {
	resources := slices.Concat(
		op.GetReserve().GetResources(), op.GetUnreserve().GetResources(), op.GetCreate().GetVolumes(), op.GetDestroy().GetVolumes(),
		[]*pb.Resource{op.GetGrowVolume().GetVolume(), op.GetShrinkVolume().GetVolume()},
	)
	first := slices.IndexFunc(resources, func(resource *pb.Resource) bool { return resource != nil })
	if first < 0 {
		return key
	}
	// Place has built the resource, so it is valid.
	one, _ := sdk.FromProto(resources[first])
	for resource := range one.All() {
		key.TaskID, _ = resource.Label(TaskLabel)
		key.Token, _ = resource.Label(TokenLabel)
	}
	return key
}
