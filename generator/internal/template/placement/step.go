package placement

import (
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

type operation = pb.Offer_Operation

// A step is one task taking from one pool.
type step struct {
	task *waitingTask
	pool int
	// serial tells the step from every other of this call. The journal sets it.
	serial        int
	before, after remainder
	// taken is what the task holds, without its executor's resources.
	taken sdk.Resources
	// detail is nil for a task that is just a command.
	detail *stepDetail
}

// A stepDetail is what a task with an executor or a reservation adds to its step.
type stepDetail struct {
	// members has the resources of each member. They add up to the step's taken.
	members []sdk.Resources
	// executor is nil if the task has none.
	executor       *executorDescription
	startsExecutor bool

	conversions []*operation
	// claim is set if it is new or has changed.
	claim *Claim
	// resizes says that the conversions resize a volume, so the task cannot start yet.
	resizes bool
}

// An executorDescription is what every task of one executor has to say about it.
type executorDescription struct {
	// info is nil for an executor that this call starts.
	info      *pb.ExecutorInfo
	resources sdk.Resources
	// pool is where an executor that this call starts takes its resources from.
	pool int
}

func (s *step) launches() bool { return s.detail == nil || !s.detail.resizes }

func (s *step) running(agent *agentState) Running {
	task := s.task
	return Running{ID: task.ID, App: task.Task.app(), Gang: task.Gang, Agent: agent.Agent, Resources: s.taken, ExecutorID: task.executor().ID}
}
