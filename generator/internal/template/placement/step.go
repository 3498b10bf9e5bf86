package placement

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

type operation = pb.Offer_Operation

// A step is one task taking from one pool.
type step struct {
	task          *waitingTask
	pool          int
	before, after stock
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

// tryOn places a shape's next task on a pool, and reports whether it could. The
// caller has seen to the filter and the counters.
func (p *planner) tryOn(s *shape, pool int) bool {
	task := s.next()
	if task.Allow != nil && !task.Allow(p.candidate(task, pool)) {
		return false
	}
	next, err := p.fit(task, pool)
	if err != nil || !next.launches() {
		return false
	}
	p.commit(next)
	return true
}

// commit makes the change that a step describes.
func (p *planner) commit(next step) {
	task, pool := next.task, &p.pools[next.pool]
	p.steps = append(p.steps, next)
	pool.stock = next.after
	p.noteChange(pool.agent)
	if task.shape.exact {
		p.free[next.pool].Sub(task.shape.demand)
	} else {
		p.remeasure(next.pool)
	}
	if !next.launches() {
		task.home.resizing = true
		return
	}

	task.placed = true
	task.shape.placed++
	pool.agent.tasks++
	if task.home == nil {
		task.count(next.pool, 1)
	}
	if next.detail != nil && next.detail.startsExecutor {
		pool.agent.addExecutor(task.executor().ID, next.detail.executor)
	}
	if p.listsTasks {
		pool.agent.here = append(pool.agent.here, next.running(pool.agent))
	}
	if p.listsTasks && task.app != nil {
		task.app.tasks = append(task.app.tasks, next.running(pool.agent))
	}
}

// takeBack undoes the latest steps until only so many are left. A step that
// resizes is never among them.
func (p *planner) takeBack(mark int) {
	for i := len(p.steps) - 1; i >= mark; i-- {
		last := &p.steps[i]
		task, pool := last.task, &p.pools[last.pool]
		pool.stock = last.before
		p.noteChange(pool.agent)
		if task.shape.exact {
			p.free[last.pool].Add(task.shape.demand)
		} else {
			p.remeasure(last.pool)
		}

		task.placed = false
		task.shape.placed--
		pool.agent.tasks--
		if task.home == nil {
			task.count(last.pool, -1)
		}
		if last.detail != nil && last.detail.startsExecutor {
			delete(pool.agent.executors, task.executor().ID)
		}
		if p.listsTasks {
			pool.agent.here = pool.agent.here[:len(pool.agent.here)-1]
		}
		if p.listsTasks && task.app != nil {
			task.app.tasks = task.app.tasks[:len(task.app.tasks)-1]
		}
	}
	p.steps = p.steps[:mark]
}

// setAside is takeBack for steps that replay may bring back.
func (p *planner) setAside(mark int) []step {
	steps := slices.Clone(p.steps[mark:])
	p.takeBack(mark)
	return steps
}

func (p *planner) replay(steps []step) {
	for _, next := range steps {
		p.commit(next)
	}
}
