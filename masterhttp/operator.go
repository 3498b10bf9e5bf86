package masterhttp

import (
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func (h *Handler) serveOperator(w http.ResponseWriter, request *http.Request) error {
	call := &master.Call{}
	if err := h.readCall(w, request, call); err != nil {
		return err
	}
	if err := checkShape(call); err != nil {
		return err
	}
	encoding, err := replyEncoding(request)
	if err != nil {
		return err
	}

	var response *master.Response
	status := http.StatusOK
	err = h.use(func(m *mastertest.Master) (err error) {
		response = answer(m.Operator(), call.GetType())
		if response == nil {
			status, err = change(m.Operator(), call)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%v: %w", call.GetType(), err)
	}
	if response == nil {
		w.WriteHeader(status)
		return nil
	}
	body, err := encoding.appendMessage(nil, response)
	if err != nil {
		return err
	}
	h.reply(w, encoding, body)
	return nil
}

// checkShape refuses a call that lacks its type, or the field that is named for that.
func checkShape(call *master.Call) error {
	if call.Type == nil {
		return refusef(http.StatusBadRequest, "the call has no type that this master knows")
	}
	name := strings.ToLower(call.GetType().String())
	body := call.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(name))
	if body != nil && !call.ProtoReflect().Has(body) {
		return refusef(http.StatusBadRequest, "a call of the type %v needs the field %s", call.GetType(), name)
	}
	return nil
}

// change carries out a call that has no response, and returns the status of its success.
func change(o *mastertest.Operator, call *master.Call) (status int, err error) {
	if agent, operation := operationOf(call); operation != nil {
		return http.StatusAccepted, o.Apply(agent.GetValue(), operation)
	}
	switch call.GetType() {
	case master.Call_UPDATE_QUOTA:
		err = o.UpdateQuota(call.UpdateQuota.GetForce(), call.UpdateQuota.QuotaConfigs...)
	case master.Call_UPDATE_WEIGHTS:
		err = o.UpdateWeights(call.UpdateWeights.WeightInfos...)
	case master.Call_UPDATE_MAINTENANCE_SCHEDULE:
		err = o.UpdateMaintenanceSchedule(call.UpdateMaintenanceSchedule.Schedule)
	case master.Call_START_MAINTENANCE:
		err = o.StartMaintenance(call.StartMaintenance.Machines...)
	case master.Call_STOP_MAINTENANCE:
		err = o.StopMaintenance(call.StopMaintenance.Machines...)
	case master.Call_DRAIN_AGENT:
		err = o.DrainAgent(call.DrainAgent.AgentId.GetValue(), drainConfigOf(call.DrainAgent))
	case master.Call_DEACTIVATE_AGENT:
		err = o.DeactivateAgent(call.DeactivateAgent.AgentId.GetValue())
	case master.Call_REACTIVATE_AGENT:
		err = o.ReactivateAgent(call.ReactivateAgent.AgentId.GetValue())
	case master.Call_MARK_AGENT_GONE:
		err = o.MarkAgentGone(call.MarkAgentGone.AgentId.GetValue())
	case master.Call_TEARDOWN:
		err = o.Teardown(call.Teardown.FrameworkId.GetValue())
	default:
		err = refusef(http.StatusNotImplemented, "this master does not serve that call")
	}
	return http.StatusOK, err
}

func drainConfigOf(drain *master.Call_DrainAgent) *pb.DrainConfig {
	config := &pb.DrainConfig{MarkGone: drain.MarkGone}
	if drain.MaxGracePeriod != nil {
		config.MaxGracePeriod = &pb.DurationInfo{Nanoseconds: proto.Int64(drain.MaxGracePeriod.AsDuration().Nanoseconds())}
	}
	return config
}

// operationOf returns what a call does to an agent's resources, or nil if it is of another kind.
func operationOf(call *master.Call) (*pb.AgentID, *pb.Offer_Operation) {
	switch call.GetType() {
	case master.Call_RESERVE_RESOURCES:
		body := call.ReserveResources
		reserve := &pb.Offer_Operation_Reserve{Source: body.Source, Resources: body.Resources}
		return body.AgentId, &pb.Offer_Operation{Type: pb.Offer_Operation_RESERVE.Enum(), Reserve: reserve}
	case master.Call_UNRESERVE_RESOURCES:
		body := call.UnreserveResources
		unreserve := &pb.Offer_Operation_Unreserve{Resources: body.Resources}
		return body.AgentId, &pb.Offer_Operation{Type: pb.Offer_Operation_UNRESERVE.Enum(), Unreserve: unreserve}
	case master.Call_CREATE_VOLUMES:
		body := call.CreateVolumes
		create := &pb.Offer_Operation_Create{Volumes: body.Volumes}
		return body.AgentId, &pb.Offer_Operation{Type: pb.Offer_Operation_CREATE.Enum(), Create: create}
	case master.Call_DESTROY_VOLUMES:
		body := call.DestroyVolumes
		destroy := &pb.Offer_Operation_Destroy{Volumes: body.Volumes}
		return body.AgentId, &pb.Offer_Operation{Type: pb.Offer_Operation_DESTROY.Enum(), Destroy: destroy}
	case master.Call_GROW_VOLUME:
		body := call.GrowVolume
		grow := &pb.Offer_Operation_GrowVolume{Volume: body.Volume, Addition: body.Addition}
		return body.AgentId, &pb.Offer_Operation{Type: pb.Offer_Operation_GROW_VOLUME.Enum(), GrowVolume: grow}
	case master.Call_SHRINK_VOLUME:
		body := call.ShrinkVolume
		shrink := &pb.Offer_Operation_ShrinkVolume{Volume: body.Volume, Subtract: body.Subtract}
		return body.AgentId, &pb.Offer_Operation{Type: pb.Offer_Operation_SHRINK_VOLUME.Enum(), ShrinkVolume: shrink}
	}
	return nil, nil
}
