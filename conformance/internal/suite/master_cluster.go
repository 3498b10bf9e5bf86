package suite

// These are the steps of a conversation that agents and operators take.

import (
	"errors"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func (r *conversationReplay) playCluster(master *mastertest.Master, step conversationStep) error {
	agentID := r.agentIDs[step.Agent]
	switch step.Do {
	case "agent-joins":
		return r.joinAgent(master, step)
	case "agent-leaves":
		return master.RemoveAgent(agentID)
	case "agent-disconnects":
		return master.DisconnectAgent(agentID)
	case "task-reports":
		state := pb.TaskState(pb.TaskState_value[step.State])
		return master.ReportTask(r.ownerOfTask(master, step), step.TaskID, state)
	case "agent-resends":
		return master.ResendUpdate(r.ownerOfTask(master, step), step.TaskID)
	case "executor-exits":
		return master.ExitExecutor(r.ownerOfExecutor(master, step), agentID, step.ExecutorID, 0)
	case "operator":
		if status := operate(r.t, master.Operator(), step.Call); status >= 400 {
			return fmt.Errorf("the status is %d", status)
		}
		return nil
	}
	return errors.New("the replay does not know such a step")
}

func (r *conversationReplay) joinAgent(master *mastertest.Master, step conversationStep) error {
	r.agentIDs[step.Agent] = step.AgentID
	if _, err := master.Agent(step.AgentID); err == nil {
		return master.ReconnectAgent(step.AgentID)
	}
	return master.AddAgent(mastertest.Agent{
		ID:         step.AgentID,
		Hostname:   step.Agent,
		Resources:  step.Resources.value(r.t),
		Attributes: ok(sdk.AttributesFromProto(acceptMessages(step.Attributes)...))(r.t),
		Domain:     sdk.DomainFromProto(step.Domain.message),
	})
}

func (r *conversationReplay) ownerOfTask(master *mastertest.Master, step conversationStep) string {
	for _, task := range ok(master.Agent(r.agentIDs[step.Agent]))(r.t).Tasks {
		if task.ID == step.TaskID {
			return task.FrameworkID
		}
	}
	return ""
}

func (r *conversationReplay) ownerOfExecutor(master *mastertest.Master, step conversationStep) string {
	for _, executor := range ok(master.Agent(r.agentIDs[step.Agent]))(r.t).Executors {
		if executor.ExecutorId.GetValue() == step.ExecutorID {
			return executor.FrameworkId.GetValue()
		}
	}
	return ""
}
