package suite

// The recordings have the operator API's JSON for v1. Its calls differ between the
// versions by more than names, so this file reads their keys itself.

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

type recordedID struct{ Value string }

// An operatorBody has the keys of every call that is replayed.
type operatorBody struct {
	Agent     recordedID `json:"agent_id"`
	Framework recordedID `json:"framework_id"`
	Machines  []acceptMessage[pb.MachineID, *pb.MachineID]
	Schedule  acceptMessage[pb.Schedule, *pb.Schedule]
	Quotas    []acceptMessage[pb.QuotaConfig, *pb.QuotaConfig] `json:"quota_configs"`
	Force     bool
	Weights   []acceptMessage[pb.WeightInfo, *pb.WeightInfo] `json:"weight_infos"`
	MaxGrace  *struct{ Seconds, Nanos int64 }                `json:"max_grace_period"`
	MarkGone  bool                                           `json:"mark_gone"`

	Resources, Source, Volumes []acceptMessage[pb.Resource, *pb.Resource]
	Volume, Addition           acceptMessage[pb.Resource, *pb.Resource]
	Subtract                   acceptMessage[pb.Value_Scalar, *pb.Value_Scalar]
}

// operate makes a recorded call, and returns the HTTP status of the answer.
func operate(t *testing.T, operator *mastertest.Operator, text json.RawMessage) int {
	var call map[string]json.RawMessage
	masterMust(t, json.Unmarshal(text, &call))
	callType := strings.ToLower(strings.Trim(string(call["type"]), `"`))
	if strings.HasPrefix(callType, "get_") {
		return 200
	}
	var body operatorBody
	masterMust(t, json.Unmarshal(call[callType], &body))

	status := 200
	var err error
	if operation := body.operation(callType); operation != nil {
		status = 202
		err = operator.Apply(body.Agent.Value, operation)
	} else {
		err = body.send(operator, callType)
	}
	var refused mastertest.OperatorError
	if errors.As(err, &refused) {
		return refused.Status
	}
	masterMust(t, err)
	return status
}

func (body operatorBody) send(operator *mastertest.Operator, callType string) error {
	switch callType {
	case "deactivate_agent":
		return operator.DeactivateAgent(body.Agent.Value)
	case "reactivate_agent":
		return operator.ReactivateAgent(body.Agent.Value)
	case "drain_agent":
		config := &pb.DrainConfig{MarkGone: &body.MarkGone}
		if body.MaxGrace != nil {
			config.MaxGracePeriod = &pb.DurationInfo{Nanoseconds: proto.Int64(body.MaxGrace.Seconds*int64(time.Second) + body.MaxGrace.Nanos)}
		}
		return operator.DrainAgent(body.Agent.Value, config)
	case "mark_agent_gone":
		return operator.MarkAgentGone(body.Agent.Value)
	case "update_maintenance_schedule":
		return operator.UpdateMaintenanceSchedule(body.Schedule.message)
	case "start_maintenance":
		return operator.StartMaintenance(acceptMessages(body.Machines)...)
	case "stop_maintenance":
		return operator.StopMaintenance(acceptMessages(body.Machines)...)
	case "update_quota":
		return operator.UpdateQuota(body.Force, acceptMessages(body.Quotas)...)
	case "update_weights":
		return operator.UpdateWeights(acceptMessages(body.Weights)...)
	case "teardown":
		return operator.Teardown(body.Framework.Value)
	}
	return fmt.Errorf("the replay does not know the operator's call %s", callType)
}

// operation returns nil for a call that changes no reservation or volume.
func (body operatorBody) operation(callType string) *pb.Offer_Operation {
	resources, volumes := acceptMessages(body.Resources), acceptMessages(body.Volumes)
	switch callType {
	case "reserve_resources":
		reserve := &pb.Offer_Operation_Reserve{Source: acceptMessages(body.Source), Resources: resources}
		return &pb.Offer_Operation{Type: pb.Offer_Operation_RESERVE.Enum(), Reserve: reserve}
	case "unreserve_resources":
		return &pb.Offer_Operation{Type: pb.Offer_Operation_UNRESERVE.Enum(), Unreserve: &pb.Offer_Operation_Unreserve{Resources: resources}}
	case "create_volumes":
		return &pb.Offer_Operation{Type: pb.Offer_Operation_CREATE.Enum(), Create: &pb.Offer_Operation_Create{Volumes: volumes}}
	case "destroy_volumes":
		return &pb.Offer_Operation{Type: pb.Offer_Operation_DESTROY.Enum(), Destroy: &pb.Offer_Operation_Destroy{Volumes: volumes}}
	case "grow_volume":
		grow := &pb.Offer_Operation_GrowVolume{Volume: body.Volume.message, Addition: body.Addition.message}
		return &pb.Offer_Operation{Type: pb.Offer_Operation_GROW_VOLUME.Enum(), GrowVolume: grow}
	case "shrink_volume":
		shrink := &pb.Offer_Operation_ShrinkVolume{Volume: body.Volume.message, Subtract: body.Subtract.message}
		return &pb.Offer_Operation{Type: pb.Offer_Operation_SHRINK_VOLUME.Enum(), ShrinkVolume: shrink}
	}
	return nil
}

// An operatorReply has what is compared of the answers to GET_AGENTS and GET_MAINTENANCE_STATUS.
type operatorReply struct {
	GetAgents struct {
		Agents []struct {
			Info        struct{ ID recordedID } `json:"agent_info"`
			Deactivated bool
			Total       recordedResources      `json:"total_resources"`
			Drain       struct{ State string } `json:"drain_info"`
		}
	} `json:"get_agents"`
	GetMaintenanceStatus *struct {
		Status acceptMessage[pb.ClusterStatus, *pb.ClusterStatus]
	} `json:"get_maintenance_status"`
}

func compareOperatorReply(t *testing.T, place string, operator *mastertest.Operator, text json.RawMessage) {
	if len(text) == 0 {
		return
	}
	var reply operatorReply
	masterMust(t, json.Unmarshal(text, &reply))
	views := map[string]mastertest.AgentView{}
	for _, view := range operator.Agents() {
		views[view.ID] = view
	}
	for _, want := range reply.GetAgents.Agents {
		got := views[want.Info.ID.Value]
		wantSame(t, place+": total", want.Total.value(t), got.Total)
		wantSame(t, place+": deactivated", want.Deactivated, got.Deactivated)
		wantSame(t, place+": drain", pb.DrainState(pb.DrainState_value[want.Drain.State]), got.Drain.GetState())
	}
	if reply.GetMaintenanceStatus != nil {
		wantSame(t, place+": maintenance", maintenanceLines(reply.GetMaintenanceStatus.Status.message), maintenanceLines(operator.MaintenanceStatus()))
	}
}

// maintenanceLines leaves out times, and the orders that Mesos takes from hash tables.
func maintenanceLines(status *pb.ClusterStatus) map[string]bool {
	lines := map[string]bool{}
	for _, machine := range status.GetDownMachines() {
		lines[machine.GetHostname()+" is down"] = true
	}
	for _, machine := range status.GetDrainingMachines() {
		lines[machine.Id.GetHostname()+" is draining"] = true
		for _, answer := range machine.Statuses {
			lines[fmt.Sprint(machine.Id.GetHostname(), ": ", answer.FrameworkId.GetValue(), " says ", answer.GetStatus())] = true
		}
	}
	return lines
}
