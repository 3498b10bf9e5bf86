package suite

// These are the steps of a conversation that agents and operators take.

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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
		return r.operate(master, step.Call)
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

// An operatorBody has the keys of the operator API's calls, which the SDKs have no
// messages for.
type operatorBody struct {
	Agent    struct{ Value string } `json:"agent_id"`
	Machines []operatorMachine
	Schedule struct {
		Windows []struct {
			Machines       []operatorMachine `json:"machine_ids"`
			Unavailability acceptMessage[pb.Unavailability, *pb.Unavailability]
		}
	}
	Quotas  []acceptMessage[pb.QuotaConfig, *pb.QuotaConfig] `json:"quota_configs"`
	Weights []struct {
		Role   string
		Weight float64
	} `json:"weight_infos"`
}

type operatorMachine struct{ Hostname string }

func (r *conversationReplay) operate(master *mastertest.Master, text json.RawMessage) error {
	var call map[string]json.RawMessage
	masterMust(r.t, json.Unmarshal(text, &call))
	callType := strings.ToLower(strings.Trim(string(call["type"]), `"`))
	if strings.HasPrefix(callType, "get_") {
		return nil
	}
	var body operatorBody
	masterMust(r.t, json.Unmarshal(call[callType], &body))

	switch callType {
	case "deactivate_agent":
		return master.DeactivateAgent(body.Agent.Value)
	case "reactivate_agent":
		return master.ReactivateAgent(body.Agent.Value)
	case "drain_agent":
		return master.DrainAgent(body.Agent.Value)
	case "mark_agent_gone":
		return master.MarkAgentGone(body.Agent.Value)
	case "update_maintenance_schedule":
		return master.SetMaintenanceSchedule(r.scheduleOf(body))
	case "start_maintenance":
		return r.onEachMachine(body.Machines, master.StartMaintenance)
	case "stop_maintenance":
		return r.onEachMachine(body.Machines, master.StopMaintenance)
	case "update_quota":
		return master.SetQuota(acceptMessages(body.Quotas)...)
	case "update_weights":
		var err error
		for _, item := range body.Weights {
			err = errors.Join(err, master.SetWeight(item.Role, item.Weight))
		}
		return err
	}
	return fmt.Errorf("the replay does not know the operator's call %s", callType)
}

func (r *conversationReplay) scheduleOf(body operatorBody) map[string]sdk.Unavailability {
	schedule := map[string]sdk.Unavailability{}
	for _, window := range body.Schedule.Windows {
		for _, machine := range window.Machines {
			schedule[r.agentIDs[machine.Hostname]] = sdk.UnavailabilityFromProto(window.Unavailability.message)
		}
	}
	return schedule
}

func (r *conversationReplay) onEachMachine(machines []operatorMachine, change func(agentID string) error) error {
	var err error
	for _, machine := range machines {
		err = errors.Join(err, change(r.agentIDs[machine.Hostname]))
	}
	return err
}
