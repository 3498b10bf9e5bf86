package mastertest

import (
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// accept has the checker judge an ACCEPT, and carries out what it lets through.
func (m *Master) accept(f *framework, call *pb.Call) {
	named := m.namedOffers(call.Accept)
	verdict := m.checker(f, named).CheckAccept(call.Accept, m.asCheckerSees(named)...)
	m.reportRefused(f, call, verdict)
	if verdict.OffersErr != nil {
		for _, o := range named {
			m.takeBack(o, 0)
		}
		return
	}

	work := acceptance{master: m, framework: f, agent: named[0].agent, role: named[0].role}
	for _, o := range named {
		m.spend(o)
		work.held = work.held.Add(o.resources)
	}
	for _, outcome := range verdict.Operations {
		work.carryOut(outcome)
	}
	work.giveBack(verdict.Declined, durationOf(call.Accept.Filters.GetRefuseSeconds()))
}

// namedOffers returns, once each, the outstanding offers that a call names. Some
// may be another framework's.
func (m *Master) namedOffers(accept *pb.Call_Accept) []*offer {
	named := map[string]*offer{}
	for _, id := range accept.OfferIds {
		if o := m.offers[id.GetValue()]; o != nil {
			named[o.id] = o
		}
	}
	return oldestFirst(named)
}

// asCheckerSees returns offers with their roles, which not every framework is sent.
func (m *Master) asCheckerSees(offers []*offer) []*pb.Offer {
	var messages []*pb.Offer
	for _, o := range offers {
		whole, err := sdk.OfferInfo{ID: o.id, FrameworkID: o.framework.id, AgentID: o.agent.id}.Offer(o.resources)
		m.expect(err)
		messages = append(messages, whole.Proto())
	}
	return messages
}

// checker returns a checker that knows what the master does of a framework, and of
// the agent that the offers are from. If they are from several, it refuses them all.
func (m *Master) checker(f *framework, offers []*offer) sdk.Checker {
	if len(offers) == 0 {
		return sdk.NewChecker(f.info, sdk.AgentCapabilities{})
	}
	a := offers[0].agent
	checker := sdk.NewChecker(f.info, a.capabilities)
	checker.Volumes = a.total
	checker.TaskIDInUse = func(id string) bool { return f.tasks[id] != nil }
	for _, t := range a.tasks {
		if !isTerminal(t.state) {
			checker.Tasks = append(checker.Tasks, sdk.RunningTask{
				FrameworkID: t.framework.id,
				ID:          t.id,
				ExecutorID:  t.executorID,
				Resources:   t.resources,
				OwnCgroups:  t.ownCgroups,
			})
		}
	}
	for _, e := range a.executors {
		checker.Executors = append(checker.Executors, e.info)
	}
	return checker
}

// reportRefused tells the test all that the checker refused, and the framework as
// much of that as a master does.
func (m *Master) reportRefused(f *framework, call *pb.Call, verdict sdk.Verdict) {
	if verdict.OffersErr != nil && len(verdict.Operations) == 0 {
		m.refuse(call, &Refusal{Status: statusAccepted, Cause: verdict.Cause, Err: verdict.OffersErr})
	}
	for index, outcome := range verdict.Operations {
		refusal := Refusal{Status: statusAccepted, Operation: index + 1, OperationType: outcome.Operation.GetType()}
		if outcome.Err != nil && len(outcome.Tasks) == 0 {
			refusal.Cause, refusal.Err = outcome.Cause, outcome.Err
			m.refuse(call, &refusal)
			f.sendOperationError(outcome)
		}
		for position, refused := range outcome.Tasks {
			if refused.Err == nil {
				continue
			}
			refusal.Task = position + 1
			refusal.TaskID = refused.Task.GetTaskId().GetValue()
			refusal.Cause, refusal.Err = refused.Cause, refused.Err
			m.refuse(call, &refusal)
			status := m.masterStatus(refusal.TaskID, refused.State, refused.Reason, refused.Err.Error())
			status.AgentId = proto.CloneOf(refused.Task.GetAgentId())
			f.sendStatus(status)
		}
	}
}

// An acceptance is an ACCEPT that is being carried out.
type acceptance struct {
	master    *Master
	framework *framework
	agent     *agent
	role      string
	// held is what the allocator still has on offer for this call.
	held sdk.Resources
}

func (work *acceptance) carryOut(outcome sdk.OperationOutcome) {
	var tasks []*task
	for _, launched := range outcome.Tasks {
		if launched.Err == nil {
			tasks = append(tasks, work.launch(launched))
		}
	}
	if outcome.Operation.GetType() == pb.Offer_Operation_LAUNCH_GROUP {
		for _, t := range tasks {
			t.group = tasks
		}
	}
	work.agent.send(func() { work.master.receive(tasks) })
	if outcome.Err != nil {
		return
	}
	switch outcome.Operation.GetType() {
	case pb.Offer_Operation_LAUNCH:
	case pb.Offer_Operation_LAUNCH_GROUP:
		if len(outcome.Tasks) == 0 {
			work.launchEmptyGroup(outcome)
		}
	default:
		work.convert(outcome)
	}
}

func isLaunch(op *pb.Offer_Operation) bool {
	return op.GetType() == pb.Offer_Operation_LAUNCH || op.GetType() == pb.Offer_Operation_LAUNCH_GROUP
}

// launchEmptyGroup starts the executor of a group that has no tasks, unless it runs.
func (work *acceptance) launchEmptyGroup(outcome sdk.OperationOutcome) {
	info := outcome.Operation.GetLaunchGroup().GetExecutor()
	if work.agent.executor(work.framework.id, info.GetExecutorId().GetValue()) == nil {
		work.master.addExecutor(work.framework, work.agent, info, work.charge(outcome.Consumed)).register()
	}
}

func (work *acceptance) convert(outcome sdk.OperationOutcome) {
	m, a := work.master, work.agent
	consumed, given := work.allocated(outcome.Consumed), work.allocated(outcome.Given)
	m.rescindOffersOf(a, consumed.Shared().Unallocate().Sub(given.Unallocate()))
	if err := m.allocator.Convert(work.framework.id, a.id, consumed, given); err != nil {
		m.expect(err)
		return
	}
	work.held = work.held.Sub(consumed).Add(given)
	m.convertOnAgent(a, work.framework, outcome.Operation.GetType(), consumed.Unallocate(), given.Unallocate())
	if id := outcome.Operation.Id; id != nil {
		m.addOperation(work.framework, a, id.GetValue(), given)
	}
}

// convertOnAgent changes the master's copy of an agent's total now, and the agent's
// own when it hears of it. The framework is nil if an operator has asked.
func (m *Master) convertOnAgent(a *agent, f *framework, operationType pb.Offer_Operation_Type, consumed, given sdk.Resources) {
	a.total = a.total.Sub(consumed).Add(given)
	a.send(func() {
		a.applied = a.applied.Sub(consumed).Add(given)
		a.noteConversion(f, operationType, consumed, given)
	})
}

// rescindOffersOf rescinds the offers that hold a shared volume which is about to
// go, whichever framework and role they are for.
func (m *Master) rescindOffersOf(a *agent, volumes sdk.Resources) {
	if volumes.IsEmpty() {
		return
	}
	for _, o := range oldestFirst(a.offers) {
		if !volumes.Sub(o.resources.Unallocate()).Equal(volumes) {
			m.rescind(o)
		}
	}
}

func (work *acceptance) launch(outcome sdk.TaskOutcome) *task {
	m, info := work.master, outcome.Task
	if outcome.NewExecutor {
		m.addExecutor(work.framework, work.agent, outcome.Executor, work.charge(outcome.ExecutorResources))
	}
	t := m.addTask(work.agent, Task{
		FrameworkID: work.framework.id,
		ID:          info.GetTaskId().GetValue(),
		ExecutorID:  outcome.Executor.GetExecutorId().GetValue(),
		State:       pb.TaskState_TASK_STAGING,
		Resources:   work.charge(outcome.Resources),
		OwnCgroups:  !info.GetContainer().GetLinuxInfo().GetShareCgroups(),
	})
	t.info = proto.CloneOf(info)
	return t
}

// charge moves resources from the offer to a task or an executor, and returns them
// allocated to the offer's role.
func (work *acceptance) charge(resources sdk.Resources) sdk.Resources {
	m, frameworkID, agentID := work.master, work.framework.id, work.agent.id
	resources = work.allocated(resources)
	// One offered copy of a shared volume serves many tasks, and each holds its own.
	m.expect(m.allocator.AddShared(frameworkID, agentID, resources.Shared().Sub(work.held)))
	m.expect(m.allocator.Launch(frameworkID, agentID, resources))
	work.held = work.held.Sub(resources)
	return resources
}

// giveBack frees all that was not launched. Only what is declined gets a filter.
func (work *acceptance) giveBack(declined sdk.Resources, refuse time.Duration) {
	m, frameworkID, agentID := work.master, work.framework.id, work.agent.id
	converted := work.held.Sub(work.allocated(declined))
	m.expect(m.allocator.Decline(frameworkID, agentID, converted, 0))
	m.expect(m.allocator.Decline(frameworkID, agentID, work.held.Sub(converted), refuse))
}

func (work *acceptance) allocated(resources sdk.Resources) sdk.Resources {
	allocated, err := resources.Allocate(work.role)
	work.master.expect(err)
	return allocated
}
