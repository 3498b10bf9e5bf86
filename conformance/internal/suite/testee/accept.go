package testee

import (
	"encoding/json"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

type acceptRequest struct {
	Framework   complete[*pb.FrameworkInfo]
	Agent       Agent
	Offers      []complete[*pb.Offer]
	OtherOffers []complete[*pb.Offer] `json:"other_offers"`
	// These two are the call, which may be malformed.
	OfferIDs   json.RawMessage `json:"offer_ids"`
	Operations json.RawMessage
}

// An Agent is what a request of the accept suite says of the agent before the call.
type Agent struct {
	Resources    sdk.Resources
	Capabilities []complete[*sdk.AgentCapability]
	Executors    []complete[*pb.ExecutorInfo]
	Tasks        []struct {
		TaskID     id `json:"task_id"`
		ExecutorID id `json:"executor_id"`
		Resources  sdk.Resources
		Container  complete[*pb.ContainerInfo]
	}
}

type id struct {
	Value string `json:"value"`
}

// Checker returns a checker that knows all this, for a framework's calls.
func (a Agent) Checker(framework *pb.FrameworkInfo) sdk.Checker {
	checker := sdk.NewChecker(framework, sdk.AgentCapabilitiesFromProto(unwrap(a.Capabilities)...))
	checker.Volumes = a.Resources
	checker.Executors = unwrap(a.Executors)
	for _, task := range a.Tasks {
		checker.Tasks = append(checker.Tasks, sdk.RunningTask{
			ID:         task.TaskID.Value,
			ExecutorID: task.ExecutorID.Value,
			Resources:  task.Resources,
			OwnCgroups: !task.Container.value.GetLinuxInfo().GetShareCgroups(),
		})
	}
	return checker
}

// used returns what the agent's tasks and executors hold.
func (a Agent) used() (sdk.Resources, error) {
	var ofExecutors []*pb.Resource
	for _, executor := range a.Executors {
		ofExecutors = append(ofExecutors, executor.value.Resources...)
	}
	used, err := sdk.FromProto(ofExecutors...)
	for _, task := range a.Tasks {
		used = used.Add(task.Resources)
	}
	return used, err
}

type acceptReply struct {
	Results   []acceptResult `json:"results"`
	Total     sdk.Resources  `json:"total"`
	Used      sdk.Resources  `json:"used"`
	Rescinded []id           `json:"rescinded"`
}

// An acceptResult is the outcome of an operation, or of one of its tasks.
type acceptResult struct {
	Outcome string         `json:"outcome,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Cause   sdk.Cause      `json:"cause,omitempty"`
	Tasks   []acceptResult `json:"tasks,omitzero"`
}

func accept(in acceptRequest) (acceptReply, error) {
	call := &pb.Call_Accept{}
	if _, err := sdk.DecodeJSON(fmt.Appendf(nil, `{"offer_ids":%s,"operations":%s}`, in.OfferIDs, in.Operations), call); err != nil {
		return acceptReply{}, err
	}
	verdict := in.Agent.Checker(in.Framework.value).CheckAccept(call, append(unwrap(in.Offers), unwrap(in.OtherOffers)...)...)

	used, err := in.Agent.used()
	reply := acceptReply{Results: []acceptResult{}, Total: in.Agent.Resources, Used: used, Rescinded: []id{}}
	for _, outcome := range verdict.Operations {
		reply.Results = append(reply.Results, resultOfOperation(outcome))
		if outcome.Given.IsEmpty() {
			reply.Used = reply.Used.Add(outcome.Consumed)
		} else {
			reply.Total = reply.Total.Sub(outcome.Consumed.Unallocate()).Add(outcome.Given.Unallocate())
		}
	}
	for _, offer := range verdict.Rescinded {
		reply.Rescinded = append(reply.Rescinded, id{offer.GetValue()})
	}
	return reply, err
}

func resultOfOperation(outcome sdk.OperationOutcome) acceptResult {
	switch operationType := outcome.Operation.GetType(); {
	case operationType == pb.Offer_Operation_LAUNCH || operationType == pb.Offer_Operation_LAUNCH_GROUP:
		return acceptResult{Tasks: resultsOfTasks(outcome.Tasks)}
	case outcome.Err != nil:
		return acceptResult{Outcome: "refused", Cause: outcome.Cause}
	default:
		return acceptResult{Outcome: "applied"}
	}
}

func resultsOfTasks(tasks []sdk.TaskOutcome) []acceptResult {
	results := []acceptResult{}
	for _, task := range tasks {
		result := acceptResult{Outcome: "launched"}
		if task.Err != nil {
			result = acceptResult{Outcome: task.State.String(), Reason: task.Reason.String(), Cause: task.Cause}
		}
		results = append(results, result)
	}
	return results
}
