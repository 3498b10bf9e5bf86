package reconcile

import "time"

// A Plan is what to do next.
type Plan struct {
	// Orders is what to tell the master.
	Orders
	// steps are the changes to tasks.
	steps []step
	// looked has what the plan deals with.
	looked looked
	// framework is set by the plan that deals with the framework as a whole.
	framework *frameworkPlan
}

// Orders is what to tell the master.
type Orders struct {
	// Kill has Mesos tasks to kill, and Reconcile those to ask about.
	Kill, Reconcile []Launch
	// ShutDown has executors that no task uses.
	ShutDown []Executor
	// ReconcileOperations has operations to ask about.
	ReconcileOperations []Operation
	// Decline has offers that may still count as held, and AcceptInverse has inverse offers.
	Decline, AcceptInverse []string
	// Survey asks for every task that the master knows of.
	Survey                     bool
	Revive, Suppress, Teardown bool
}

// A Launch names a Mesos task.
type Launch struct{ ID, AgentID string }

// An Operation names an operation that has asked for feedback.
type Operation struct{ ID, AgentID string }

// An Executor names an executor.
type Executor struct{ ID, AgentID string }

// A step is one change to one task.
type step struct {
	action action
	task   *Task
	run    *Run
	cause  Cause
	stray  *Stray
	// text is the reason for a rejection, and good the definition to go back to if the task has none.
	text, good string
}

type action int

const (
	stopRun      action = iota // Have the run killed, for the cause.
	timeOut                    // The same, and count it as a failure.
	giveUpRun                  // Go on without the run.
	forgetRun                  // Drop a run that was given up.
	askAbout                   // Note that the orders kill the run, or ask about it.
	arrive                     // Note that the task has come up.
	forgive                    // Forget its early ends.
	rerun                      // Forget that it has finished.
	retire                     // Forget all of a removed task but its claim.
	takeStray                  // Make the stray its claim.
	abandonClaim               // Make its claim, on which it never ran, a stray.
	releaseClaim               // Tear its claim down.
	update                     // Give it the definition that it is to end up with.
	surge                      // The same, and keep its run until the new one is up.
	stay                       // Call off a surge that has yet to launch.
	trust                      // Make its definition the one to go back to.
	reject                     // Go back, for the reason in the text.
)

type looked struct {
	tasks    []look
	releases []*Release
	zombies  []*zombie
	answers  []*answer
	agents   []*agent
	group    *group
}

// A look says when a task is to be looked at again.
type look struct {
	task *Task
	next time.Time
}

func (p *Plan) do(action action, t *Task) { p.steps = append(p.steps, step{action: action, task: t}) }

func (p *Plan) doTo(action action, t *Task, run *Run) {
	p.steps = append(p.steps, step{action: action, task: t, run: run})
}

func (p *Plan) stop(t *Task, run *Run, cause Cause) {
	p.steps = append(p.steps, step{action: stopRun, task: t, run: run, cause: cause})
}

// Decide compares what is wanted with what is recorded, and returns what to do next. It
// changes nothing, and looks only at what is due.
//
// It deals with one level at a time, so that each sees what the one before it has done:
// single tasks, then a gang, then an app, and at last the framework. While tasks are
// still being adopted, nothing is known of gangs and apps.
func Decide(s *State, now time.Time) (plan Plan) {
	knowsAllTasks := !s.Framework.Recovering
	switch {
	case s.Framework.TornDown:
		plan.framework = &frameworkPlan{}
		plan.Teardown = s.teardown.isDue(now) && !s.isPlacing
	case s.taskAgenda.due.len > 0:
		for t := range s.taskAgenda.due.all() {
			plan.decideTask(s, t, now)
			plan.looked.tasks = append(plan.looked.tasks, look{t, s.nextLook(t, now)})
		}
	case s.dueGangs.len > 0 && knowsAllTasks:
		plan.looked.group = s.dueGangs.first()
		plan.decideGang(plan.looked.group)
	case s.dueApps.len > 0 && knowsAllTasks:
		plan.looked.group = s.dueApps.first()
		plan.decideApp(plan.looked.group)
	default:
		plan.decideRepeats(s, now)
		plan.decideFramework(s, now)
	}
	return plan
}

// Settle decides, and records what it has decided, until nothing is left to do by now.
func (s *State) Settle(now time.Time) {
	for {
		s.taskAgenda.advance(now, s.touch)
		s.fileAll(now)
		if !s.isSubscribed {
			return
		}
		s.releaseAgenda.advance(now, nil)
		s.zombieAgenda.advance(now, nil)
		s.answerAgenda.advance(now, nil)
		plan := Decide(s, now)
		s.apply(&plan, now)
		if plan.framework != nil && !plan.framework.changesState {
			return
		}
	}
}

// TakeOrders returns what has been ordered since it was last called.
func (s *State) TakeOrders() Orders {
	orders := s.orders
	s.orders = Orders{}
	return orders
}

// Next returns when Settle next has something to do, or the zero time if only an event
// can bring that about.
func (s *State) Next() time.Time {
	switch {
	case !s.isSubscribed:
		return time.Time{}
	case s.Framework.TornDown:
		return s.teardown.at
	}
	return earliest(time.Time{}, s.wake, s.taskAgenda.next(), s.releaseAgenda.next(), s.zombieAgenda.next(), s.answerAgenda.next())
}
