package suite

import (
	"encoding/json"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// acceptInvalidResource is the one recorded call that the checker judges
// otherwise. A master misses that its ranges overlap, as they are in falling order.
const acceptInvalidResource = "reserve-ports-overlapping-spans-descending"

// An acceptMessage is a message in a recording, which has v1's names for fields.
type acceptMessage[M any, P interface {
	*M
	proto.Message
}] struct{ message P }

func (m *acceptMessage[M, P]) UnmarshalJSON(data []byte) error {
	m.message = new(M)
	_, err := sdk.DecodeJSON(data, m.message)
	return err
}

func acceptMessages[M any, P interface {
	*M
	proto.Message
}](list []acceptMessage[M, P]) []P {
	messages := make([]P, len(list))
	for i, m := range list {
		messages[i] = m.message
	}
	return messages
}

// An acceptCase is one ACCEPT call that was sent to a master, and what came of it.
type acceptCase struct {
	ID          string
	Framework   acceptMessage[pb.FrameworkInfo, *pb.FrameworkInfo]
	Agent       acceptAgent
	Offers      []acceptMessage[pb.Offer, *pb.Offer]
	OtherOffers []acceptMessage[pb.Offer, *pb.Offer]     `json:"other_offers"`
	OfferIDs    []acceptMessage[pb.OfferID, *pb.OfferID] `json:"offer_ids"`
	Operations  []acceptMessage[pb.Offer_Operation, *pb.Offer_Operation]
	Results     []acceptResult
	Rescinded   []acceptMessage[pb.OfferID, *pb.OfferID]
	After       struct{ Total, Used recordedResources }
	// Cause says why the call made the master abort, if it did.
	Cause string
}

type acceptAgent struct {
	Resources    recordedResources
	Capabilities []acceptMessage[sdk.AgentCapability, *sdk.AgentCapability]
	Executors    []acceptMessage[pb.ExecutorInfo, *pb.ExecutorInfo]
	Tasks        []struct {
		TaskID     struct{ Value string } `json:"task_id"`
		ExecutorID struct{ Value string } `json:"executor_id"`
		Resources  recordedResources
		Container  json.RawMessage
	}
}

// An acceptResult is the outcome of an operation, or of one of its tasks.
type acceptResult struct {
	Outcome, Reason, Why string
	Tasks                []acceptResult
}

func (c acceptCase) checker(t *testing.T) sdk.Checker {
	capabilities := sdk.AgentCapabilitiesFromProto(acceptMessages(c.Agent.Capabilities)...)
	checker := sdk.NewChecker(c.Framework.message, capabilities)
	checker.Volumes = c.Agent.Resources.value(t)
	checker.Executors = acceptMessages(c.Agent.Executors)
	for _, task := range c.Agent.Tasks {
		container := &pb.ContainerInfo{}
		if task.Container != nil {
			ok(sdk.DecodeJSON(task.Container, container))(t)
		}
		checker.Tasks = append(checker.Tasks, sdk.RunningTask{
			ID:         task.TaskID.Value,
			ExecutorID: task.ExecutorID.Value,
			Resources:  task.Resources.value(t),
			OwnCgroups: !container.GetLinuxInfo().GetShareCgroups(),
		})
	}
	return checker
}

func (c acceptCase) judge(t *testing.T) sdk.Verdict {
	accept := &pb.Call_Accept{OfferIds: acceptMessages(c.OfferIDs), Operations: acceptMessages(c.Operations)}
	outstanding := append(acceptMessages(c.Offers), acceptMessages(c.OtherOffers)...)
	before := proto.CloneOf(accept)
	verdict := c.checker(t).CheckAccept(accept, outstanding...)
	if !proto.Equal(before, accept) {
		t.Fatalf("%s: the checker changed the call", c.ID)
	}
	return verdict
}

// acceptResults puts a verdict in the recording's terms.
func acceptResults(verdict sdk.Verdict) []acceptResult {
	results := []acceptResult{}
	for _, op := range verdict.Operations {
		kind := op.Operation.GetType()
		switch {
		case kind == pb.Offer_Operation_LAUNCH || kind == pb.Offer_Operation_LAUNCH_GROUP:
			results = append(results, acceptResult{Tasks: acceptTaskResults(op.Tasks)})
		case op.Err != nil:
			results = append(results, acceptResult{Outcome: "refused", Why: string(op.Cause)})
		default:
			results = append(results, acceptResult{Outcome: "applied"})
		}
	}
	return results
}

func acceptTaskResults(tasks []sdk.TaskOutcome) []acceptResult {
	results := []acceptResult{}
	for _, task := range tasks {
		result := acceptResult{Outcome: "launched"}
		if task.Err != nil {
			result = acceptResult{Outcome: task.State.String(), Reason: task.Reason.String(), Why: string(task.Cause)}
		}
		results = append(results, result)
	}
	return results
}

// CheckRecordedAcceptCalls wants a master's outcome and cause for every
// operation and task, and the same resources on the agent afterwards.
func CheckRecordedAcceptCalls(t *testing.T) {
	recorded.Each(t, "master/accept", func(t *testing.T, c acceptCase) {
		verdict := c.judge(t)
		if c.ID == acceptInvalidResource {
			wantSame(t, c.ID, sdk.CauseMalformedResource, verdict.Operations[0].Cause)
			return
		}
		wantSame(t, c.ID+": results", append([]acceptResult{}, c.Results...), acceptResults(verdict))
		wantSame(t, c.ID+": rescinded", acceptMessages(c.Rescinded), append([]*pb.OfferID{}, verdict.Rescinded...))
		c.wantAgentAfterwards(t, verdict)
		c.wantCheckAgrees(t, verdict)
	})
}

func (c acceptCase) wantAgentAfterwards(t *testing.T, verdict sdk.Verdict) {
	total := c.Agent.Resources.value(t)
	var used sdk.Resources
	for _, task := range c.Agent.Tasks {
		used = used.Add(task.Resources.value(t))
	}
	for _, executor := range c.Agent.Executors {
		used = used.Add(ok(sdk.FromProto(executor.message.Resources...))(t))
	}
	for _, op := range verdict.Operations {
		if op.Given.IsEmpty() {
			used = used.Add(op.Consumed)
		} else {
			total = total.Sub(op.Consumed.Unallocate()).Add(op.Given.Unallocate())
		}
	}
	wantResources(t, c.ID+": total", c.After.Total.value(t), total)

	// A master lists a shared volume once, however many tasks use it.
	wantUsed := c.After.Used.value(t)
	wantResources(t, c.ID+": used", wantUsed.NonShared(), used.NonShared())
	wantSame(t, c.ID+": shared volumes in use", wantUsed.Shared().Len(), used.Shared().Len())
}

// acceptLeftToCaller has the causes that Check may pass, since they can lie in a
// field that the caller has yet to fill in.
var acceptLeftToCaller = map[sdk.Cause]bool{
	sdk.CauseCommandOrExecutor:   true,
	sdk.CauseExecutorCommand:     true,
	sdk.CauseExecutorType:        true,
	sdk.CauseExecutorFrameworkID: true,
}

// wantCheckAgrees holds Check to the verdict on the same call.
func (c acceptCase) wantCheckAgrees(t *testing.T, verdict sdk.Verdict) {
	if verdict.OffersErr != nil || len(c.OfferIDs) != len(c.Offers) {
		return
	}
	var offers []sdk.Offer
	for _, m := range acceptMessages(c.Offers) {
		info := ok(sdk.OfferFromProto(m))(t).Info()
		info.Role = verdict.Role
		offers = append(offers, ok(info.Offer(ok(sdk.FromProto(m.Resources...))(t)))(t))
	}
	got := c.checker(t).Check(ok(sdk.MergeOffers(offers...))(t), acceptMessages(c.Operations)...)

	want := verdict.Err()
	if refusal, isRefused := want.(*sdk.OperationError); isRefused && acceptLeftToCaller[refusal.Cause] { //nolint:errorlint // Err returns it unwrapped.
		return
	}
	if (got == nil) != (want == nil) || got != nil && got.Error() != want.Error() {
		t.Fatalf("%s: Check says %v, but CheckAccept says %v", c.ID, got, want)
	}
}

// CheckRecordedAbortsAreRefused wants a refusal of each call that made a master abort.
func CheckRecordedAbortsAreRefused(t *testing.T) {
	causes := map[string]sdk.Cause{
		"zero-amount":                 sdk.CauseZeroAmount,
		"task-id-twice-in-group":      sdk.CauseTaskIDTaken,
		"shared-volume-created-twice": sdk.CauseVolumeIDTaken,
		"mount-disk-twice":            sdk.CauseNotOffered,
	}
	recorded.Each(t, "master/aborts", func(t *testing.T, c acceptCase) {
		verdict := c.judge(t)
		for _, op := range verdict.Operations {
			if op.Err != nil && (op.Cause == causes[c.Cause] || causes[c.Cause] == "") {
				c.wantCheckAgrees(t, verdict)
				return
			}
		}
		t.Fatalf("%s aborts a master (%s), but the checker says: %v", c.ID, c.Cause, verdict.Err())
	})
}
