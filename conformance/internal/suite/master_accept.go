package suite

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// A masterCase is an acceptCase with the keys that only a whole master can be held to.
type masterCase struct {
	acceptCase
	Results []masterResult
	After   struct{ Total, Used, Available, Withheld recordedResources }
}

// A masterResult is the outcome of an operation, or of one of its tasks.
type masterResult struct {
	Outcome, Reason, Why, Feedback string
	Tasks                          []masterResult
}

// CheckRecordedAcceptCallsOnMaster sends each call to a master that has made the
// recorded offers. It wants the recorded outcomes and events, the same resources on
// the agent afterwards, and the same next offer.
func CheckRecordedAcceptCallsOnMaster(t *testing.T) {
	recorded.Each(t, "master/accept", func(t *testing.T, c masterCase) {
		run := c.send(t)
		if c.ID == acceptInvalidResource {
			wantSame(t, c.ID, string(sdk.CauseMalformedResource), run.results()[0].Why)
			return
		}
		wantSame(t, c.ID+": results", append([]masterResult{}, c.Results...), run.results())
		wantSame(t, c.ID+": rescinded", acceptMessages(c.Rescinded), run.rescinded())

		agent := ok(run.master.Agent(run.agentID))(t)
		wantResources(t, c.ID+": total", c.After.Total.value(t), agent.Total)
		// A master lists a shared volume once, however many tasks use it.
		used := c.After.Used.value(t)
		wantResources(t, c.ID+": used", used.NonShared(), agent.Used.NonShared())
		wantResources(t, c.ID+": shared volumes in use", used.Shared(), masterOneOfEach(agent.Used))

		// What Mesos withholds after a shrink is free, and this master offers it.
		wantResources(t, c.ID+": next offer", c.After.Available.value(t).Add(c.After.Withheld.value(t)), run.nextOffer(t))
		wantNoInternalFault(t, run.master)
	})
}

// CheckRecordedAbortsOnMaster wants a master to refuse some of each call that made
// Mesos abort, and to have all of the agent free once the framework has gone.
func CheckRecordedAbortsOnMaster(t *testing.T) {
	recorded.Each(t, "master/aborts", func(t *testing.T, c masterCase) {
		run := c.send(t)
		if len(run.master.Refusals()) == 0 {
			t.Fatalf("%s aborts Mesos (%s), but nothing was refused", c.ID, c.Cause)
		}
		run.nextOffer(t)
		masterMust(t, run.stream.Send(sdk.TeardownCall("")))
		agent := ok(run.master.Agent(run.agentID))(t)
		wantResources(t, c.ID+": held", sdk.Resources{}, agent.Used.Add(agent.Offered))
		wantSame(t, c.ID+": total", c.Agent.Resources.Quantities().String(), agent.Total.Quantities().String())
		wantNoInternalFault(t, run.master)
	})
}

func masterMust(t tb, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func wantNoInternalFault(t tb, master *mastertest.Master) {
	t.Helper()
	for _, refusal := range master.Refusals() {
		if refusal.Cause == mastertest.CauseInternal {
			t.Fatalf("%v", refusal)
		}
	}
}

// masterOneOfEach returns one copy of each shared volume in resources.
func masterOneOfEach(resources sdk.Resources) sdk.Resources {
	var volumes []sdk.Resource
	for volume := range resources.Shared().Counts() {
		volumes = append(volumes, volume)
	}
	return sdk.Of(volumes...)
}

// A masterRun is a master that has been sent the call of one case.
type masterRun struct {
	master        *mastertest.Master
	stream        *mastertest.Stream
	agentID, role string
	operations    []*pb.Offer_Operation
	// recordedIDs gives the recording's id for each offer that the master made.
	recordedIDs map[string]string
	// events are those that the call caused.
	events []*pb.Event
}

func (c masterCase) send(t *testing.T) *masterRun {
	info := c.Framework.message
	roles := sdk.NewChecker(info, sdk.AgentCapabilities{}).Roles
	master := mastertest.MustNew(mastertest.Options{
		Allocator:     allocator.Options{Minimum: []sdk.ResourceQuantities{}},
		PassiveAgents: true,
	})
	run := &masterRun{
		master:      master,
		stream:      ok(master.Subscribe(info, roles...))(t),
		agentID:     sdk.AgentOf(c.Offers[0].message).GetValue(),
		operations:  acceptMessages(c.Operations),
		recordedIDs: map[string]string{},
	}
	run.stream.Events()

	madeIDs := map[string]*pb.OfferID{}
	for _, want := range append(acceptMessages(c.Offers), acceptMessages(c.OtherOffers)...) {
		role := roles[0]
		if want.AllocationInfo != nil {
			role = want.AllocationInfo.GetRole()
		}
		if run.role == "" {
			run.role = role
		}
		madeIDs[want.Id.GetValue()] = run.makeOffer(t, c, want, role)
	}

	accept := &pb.Call_Accept{Operations: run.operations, Filters: &pb.Filters{RefuseSeconds: proto.Float64(0)}}
	for _, id := range acceptMessages(c.OfferIDs) {
		if made := madeIDs[id.GetValue()]; made != nil {
			id = made
		}
		accept.OfferIds = append(accept.OfferIds, id)
	}
	masterMust(t, run.stream.Send(&pb.Call{Type: pb.Call_ACCEPT.Enum(), Accept: accept}))
	run.events = run.stream.Events()
	return run
}

// makeOffer has the master make a recorded offer, and wants it sent as Mesos sent it.
func (run *masterRun) makeOffer(t *testing.T, c masterCase, want *pb.Offer, role string) *pb.OfferID {
	agentID := sdk.AgentOf(want).GetValue()
	if _, err := run.master.Agent(agentID); err != nil {
		masterMust(t, run.master.AddAgent(c.agent(agentID, want.GetHostname(), agentID == run.agentID)))
	}
	resources := ok(sdk.FromProto(want.Resources...))(t).Unallocate()
	made := ok(run.master.MakeOffer(run.stream.FrameworkID(), role, agentID, resources))(t)
	run.recordedIDs[made.ID()] = want.Id.GetValue()

	got := run.stream.Events()[0].Offers.Offers[0]
	madeID := got.Id
	got.Id = want.Id
	wantSame(t, c.ID+": the offer", comparableOffer(want), comparableOffer(got))
	return madeID
}

// agent describes the case's agent, with or without what runs on it.
func (c masterCase) agent(id, hostname string, isBusy bool) mastertest.Agent {
	checker := c.checker()
	agent := mastertest.Agent{ID: id, Hostname: hostname, Resources: c.Agent.Resources, Capabilities: &checker.Agent}
	if !isBusy {
		return agent
	}
	agent.Executors = checker.Executors
	for _, task := range checker.Tasks {
		agent.Tasks = append(agent.Tasks, mastertest.Task{
			FrameworkID: c.Framework.message.Id.GetValue(),
			ID:          task.ID,
			ExecutorID:  task.ExecutorID,
			State:       pb.TaskState_TASK_RUNNING,
			Resources:   task.Resources,
			OwnCgroups:  task.OwnCgroups,
		})
	}
	return agent
}

// results puts what the framework and the test were told in the recording's terms.
func (run *masterRun) results() []masterResult {
	var updates []*pb.TaskStatus
	var feedback []*pb.OperationStatus
	for _, event := range run.events {
		if event.Update != nil {
			updates = append(updates, event.Update.Status)
		}
		if event.UpdateOperationStatus != nil {
			feedback = append(feedback, event.UpdateOperationStatus.Status)
		}
	}
	results := []masterResult{}
	for index, op := range run.operations {
		refusals := slices.DeleteFunc(run.master.Refusals(), func(r mastertest.Refusal) bool { return r.Operation != index+1 })
		switch op.GetType() {
		case pb.Offer_Operation_LAUNCH:
			results = append(results, run.launchResult(op.GetLaunch().GetTaskInfos(), refusals, &updates))
		case pb.Offer_Operation_LAUNCH_GROUP:
			results = append(results, run.launchResult(op.GetLaunchGroup().GetTaskGroup().GetTasks(), refusals, &updates))
		default:
			results = append(results, conversionResult(op, refusals, &feedback))
		}
	}
	for range len(updates) + len(feedback) {
		results = append(results, masterResult{Outcome: "an update that no operation accounts for"})
	}
	return results
}

// launchResult takes the updates that are about its tasks off the list.
func (run *masterRun) launchResult(tasks []*pb.TaskInfo, refusals []mastertest.Refusal, updates *[]*pb.TaskStatus) masterResult {
	known := run.master.Tasks(run.stream.FrameworkID())
	result := masterResult{Tasks: []masterResult{}}
	for index, task := range tasks {
		id := task.TaskId.GetValue()
		isKnown := slices.ContainsFunc(known, func(other mastertest.Task) bool { return other.ID == id })
		outcome := masterResult{Outcome: "neither launched nor refused"}
		switch {
		case len(refusals) > 0 && len(*updates) > 0 && refusals[0].Task == index+1 && (*updates)[0].TaskId.GetValue() == id:
			status := (*updates)[0]
			outcome = masterResult{Outcome: status.GetState().String(), Reason: status.GetReason().String(), Why: string(refusals[0].Cause)}
			refusals = refusals[1:]
			*updates = (*updates)[1:]
		case isKnown:
			outcome.Outcome = "launched"
		}
		result.Tasks = append(result.Tasks, outcome)
	}
	return result
}

// conversionResult takes the operation's feedback off the list. Errors come before
// what agents confirm, so that is the first of its id and kind.
func conversionResult(op *pb.Offer_Operation, refusals []mastertest.Refusal, feedback *[]*pb.OperationStatus) masterResult {
	result := masterResult{Outcome: "applied"}
	if len(refusals) > 0 {
		result = masterResult{Outcome: "refused", Why: string(refusals[0].Cause)}
	}
	index := slices.IndexFunc(*feedback, func(status *pb.OperationStatus) bool {
		isFromMaster := status.Uuid == nil
		return op.Id != nil && proto.Equal(status.OperationId, op.Id) && isFromMaster == (len(refusals) > 0)
	})
	if index >= 0 {
		result.Feedback = (*feedback)[index].GetState().String()
		*feedback = slices.Delete(*feedback, index, index+1)
	}
	return result
}

func (run *masterRun) rescinded() []*pb.OfferID {
	ids := []*pb.OfferID{}
	for _, event := range run.events {
		if event.Rescind != nil {
			ids = append(ids, &pb.OfferID{Value: proto.String(run.recordedIDs[event.Rescind.OfferId.GetValue()])})
		}
	}
	return ids
}

// nextOffer declines all that is out, and returns what the agent is then offered with.
func (run *masterRun) nextOffer(t *testing.T) sdk.Resources {
	masterMust(t, run.stream.Send(sdk.DeclineCall(0, run.stream.Offers()...)))
	masterMust(t, run.stream.Send(sdk.ReviveCall("", run.role)))
	for _, offer := range run.stream.Offers() {
		if offer.AgentID() == run.agentID {
			return offer.Resources().Unallocate()
		}
	}
	return sdk.Resources{}
}
