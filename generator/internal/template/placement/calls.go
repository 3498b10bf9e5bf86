package placement

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A call is an ACCEPT in the making. Conversions come first and groups before
// other tasks, since in that order one copy of a shared volume serves the most.
type call struct {
	frameworkID, principal string
	pool                   *pool
	conversions            []*operation
	groups                 []*operation
	tasks                  []*pb.TaskInfo
	// unusual says that it holds more than commands on fitted resources, which
	// the checker has to see.
	unusual bool
}

func newCall(pools *poolSet, pool int, principal string) *call {
	teardown := pools.list[pool].teardown
	return &call{
		frameworkID: pools.frameworkID,
		principal:   principal,
		pool:        &pools.list[pool],
		conversions: slices.Clip(teardown),
		unusual:     len(teardown) > 0,
	}
}

// add puts a step in the call, and returns the messages that launch its task.
func (c *call) add(next *step) (infos []*pb.TaskInfo, executor *pb.ExecutorInfo) {
	task, agentID := next.task, c.pool.agent.ID
	c.unusual = c.unusual || next.detail != nil || task.Prepare != nil || task.describesProcess()
	if next.detail == nil {
		info := sdk.NewCommandTask(task.launchID(""), agentID, next.taken, task.Command)
		c.tasks = append(c.tasks, info)
		return []*pb.TaskInfo{info}, nil
	}

	c.conversions = append(c.conversions, next.detail.conversions...)
	if !next.launches() {
		return nil, nil
	}
	for i, member := range task.members() {
		infos = append(infos, sdk.NewCommandTask(task.launchID(member.Name), agentID, next.detail.members[i], member.Command))
	}
	if task.hasExecutor() {
		executor = c.describe(task.executor(), next.detail.executor)
	}
	if task.isGroup() {
		group := sdk.LaunchGroupOp(nil)
		group.LaunchGroup.Executor = executor
		group.LaunchGroup.TaskGroup.Tasks = slices.Clone(infos)
		c.groups = append(c.groups, group)
		return infos, executor
	}
	if executor != nil {
		infos[0].Command = nil
		infos[0].Executor = executor
	}
	c.tasks = append(c.tasks, infos[0])
	return infos, executor
}

func (c *call) describe(executor Executor, description *executorDescription) *pb.ExecutorInfo {
	switch {
	case description.info != nil:
		return proto.CloneOf(description.info)
	case executor.Command == "":
		return sdk.NewDefaultExecutor(executor.ID, c.frameworkID, description.resources)
	}
	return sdk.NewCustomExecutor(executor.ID, c.frameworkID, description.resources, executor.Command)
}

func (c *call) operations() []*operation {
	operations := slices.Concat(c.conversions, c.groups)
	if len(c.tasks) > 0 {
		// The tasks are attached afterwards, since LaunchOp would copy them.
		launch := sdk.LaunchOp()
		launch.Launch.TaskInfos = c.tasks
		operations = append(operations, launch)
	}
	return operations
}

// capableAgent stands for an agent of a recent release, since offers do not say
// what their agents can do.
var capableAgent = sdk.AgentCapabilities{
	MultiRole:             true,
	HierarchicalRole:      true,
	ReservationRefinement: true,
	ResourceProvider:      true,
	ResizeVolume:          true,
	TaskResourceLimits:    true,
}

func (c *call) check() error {
	offer := c.pool.given
	info := offer.Info()
	// An executor may have started since the offer was made.
	for id, executor := range c.pool.agent.executors {
		if executor != nil && executor.info != nil && !offer.HasExecutor(id) {
			info.ExecutorIDs = append(info.ExecutorIDs, id)
		}
	}
	offer, err := info.Offer(offer.Resources())
	if err != nil {
		return err
	}
	checker := sdk.Checker{Principal: c.principal, Agent: capableAgent}
	return checker.Check(offer, c.operations()...)
}

// result explains what is left over, and turns the steps into calls.
func (p *placer) result() (Result, error) {
	result := Result{
		Claims:   p.reservations.corrected,
		Released: p.reservations.released,
		Orphans:  p.reservations.orphans,
		refuse:   p.options.refusal(),
	}
	result.Unplaced = p.explainAll()
	steps := p.journal.since(0)
	result.Placed = make([]Placement, 0, len(steps))
	calls := make([]*call, len(p.pools.list))
	for pool := range calls {
		calls[pool] = newCall(p.pools, pool, p.options.Principal)
	}
	for i := range steps {
		next := &steps[i]
		infos, executor := calls[next.pool].add(next)
		if next.detail != nil && next.detail.claim != nil {
			result.Claims = append(result.Claims, *next.detail.claim)
		}
		if next.launches() {
			next.finish(infos, executor)
			result.Placed = append(result.Placed, Placement{next.running(p.pools.list[next.pool].agent), infos, executor})
		}
	}
	result.Claims = latestClaims(result.Claims)

	for _, call := range calls {
		offer := call.pool.given
		operations := call.operations()
		if len(operations) == 0 {
			result.Declined = append(result.Declined, offer)
			continue
		}
		if call.unusual {
			if err := call.check(); err != nil {
				return Result{}, fmt.Errorf("a master would refuse the call for agent %.80q: %w", offer.AgentID(), err)
			}
		}
		accept := sdk.AcceptCall(offer, result.refuse)
		accept.Accept.Operations = operations
		result.Accepts = append(result.Accepts, accept)
	}
	return result, nil
}

// finish completes the messages of a step.
func (s *step) finish(infos []*pb.TaskInfo, executor *pb.ExecutorInfo) {
	switch {
	case s.detail != nil:
		s.task.finish(infos, executor, s.detail.members)
	case s.task.Prepare != nil || s.task.describesProcess() || s.taken.Thousandths("ports") > 0:
		s.task.finish(infos, executor, []sdk.Resources{s.taken})
	}
}
