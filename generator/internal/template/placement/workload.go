package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// A workload is the waiting tasks of one call of Place, sorted into shapes and gangs.
type workload struct {
	pools   *poolSet
	tasks   []waitingTask
	shapes  []*shape
	gangs   []*gang
	filters filterSet
	scopes  scopeSet
}

// A waitingTask is a task of the problem, with what is known about it.
type waitingTask struct {
	*Task
	shape *shape
	// app and gang are nil if nothing counts their tasks.
	app, gang *scope
	// reservation is nil unless the task is stateful and has a reservation already.
	reservation *reservation
	placed      bool
}

// A gang is the shapes whose tasks are placed all together or not at all.
type gang struct {
	name   string
	number int
	shapes []*shape // They have the hardest first.
	// searchLimit says that the last search for a place stopped at its limit.
	searchLimit bool
	// class is nil until gangClasses has looked at the gang.
	class *gangClass
}

// newWorkload sorts the waiting tasks. reservations has those that have a reservation already, by ID.
func newWorkload(waiting []Task, reservations map[string]*reservation, pools *poolSet, options Options) *workload {
	w := &workload{
		pools:   pools,
		tasks:   make([]waitingTask, len(waiting)),
		filters: filterSet{pools: pools, options: options, roots: map[offerTerms]*filter{}},
		scopes:  scopeSet{apps: map[string]*scope{}, gangs: map[string]*scope{}},
	}
	for i := range waiting {
		w.tasks[i] = waitingTask{Task: &waiting[i], reservation: reservations[waiting[i].ID]}
	}
	w.makeShapes()
	return w
}

func (w *workload) makeShapes() {
	runningExecutors := map[string]bool{}
	for _, agent := range w.pools.agents {
		for id := range agent.executors {
			runningExecutors[id] = true
		}
	}
	for i := range w.tasks {
		runningExecutors[w.tasks[i].Executor.ID] = true // Another task may start it first.
	}
	shapes := map[shapeKey]*shape{}
	gangs := map[string]*gang{}
	for i := range w.tasks {
		task := &w.tasks[i]
		sharesExecutor := task.hasExecutor() && runningExecutors[task.executor().ID]
		key := keyOf(task, sharesExecutor)
		task.shape = shapes[key]
		if task.shape == nil {
			task.shape = w.newShape(task, sharesExecutor)
			if !task.shape.exact && key.alone == nil {
				task.shape.needs = key.needs + "\n" + key.executor
			}
			shapes[key] = task.shape
			w.joinGang(gangs, task)
		}
		task.shape.tasks = append(task.shape.tasks, task)
	}
	for i := range w.tasks {
		task := &w.tasks[i]
		task.app = w.scopes.apps[task.Task.app()]
		task.gang = w.scopes.gangs[task.Gang]
	}
}

func (w *workload) newShape(task *waitingTask, sharesExecutor bool) *shape {
	s := &shape{number: len(w.shapes), filter: w.filters.filterFor(task)}
	w.shapes = append(w.shapes, s)

	// The task has been checked, so its requests add up.
	request, _ := task.totalRequest(!sharesExecutor)
	s.exact = request.IsAmountsOnly() && !sharesExecutor && !task.isStateful()
	switch {
	case task.reservation != nil:
		// It may need nothing but its own reservation.
	case s.exact:
		s.least = request.Quantities()
	default:
		s.least = ordinaryPart(request)
		s.oneAPool = slices.ContainsFunc(request.Needs(), namesMembers)
		withExecutor, _ := task.totalRequest(true)
		s.labelled = labelledPart(withExecutor)
	}
	w.scopes.addCounters(s, task, w.pools)
	return s
}

// joinGang adds the new shape of a task to the task's gang, if it has one.
func (w *workload) joinGang(gangs map[string]*gang, task *waitingTask) {
	if task.Gang == "" {
		return
	}
	g := gangs[task.Gang]
	if g == nil {
		g = &gang{name: task.Gang, number: len(w.gangs)}
		gangs[task.Gang] = g
		w.gangs = append(w.gangs, g)
	}
	g.shapes = append(g.shapes, task.shape)
	task.shape.gang = g
}

// measure makes a vector of each shape, and has its filter see to what a vector cannot say.
func (w *workload) measure(dimensions *dimensions) {
	demands := packing.NewVectors(len(w.shapes), len(dimensions.names))
	for i, s := range w.shapes {
		s.demand = demands[i]
		dimensions.fill(s.demand, s.least)
		s.worth = dimensions.weigh(s.demand)
		for name := range s.least.All() {
			if !slices.Contains(dimensions.names, name) {
				s.exact = false
				s.filter = w.filters.withRare(s.filter, rarity{name: name})
			}
		}
		if s.labelled.IsEmpty() {
			continue
		}
		for _, need := range s.labelled.Needs() {
			s.filter = w.filters.withRare(s.filter, rarityOf(need))
		}
	}
}
