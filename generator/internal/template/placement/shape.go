package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
)

// A shape is the waiting tasks that are alike: where one does not fit, none does.
// They are placed in order, so tasks[:placed] have agents.
type shape struct {
	number int
	tasks  []*waitingTask
	placed int

	// least is what a task takes at least from what any task may take. demand is
	// that as a vector, and worth is the part of the supply that it is.
	least  sdk.ResourceQuantities
	demand packing.Vector
	worth  float64
	// exact says that a task fits a pool if and only if demand does.
	exact bool
	// oneAPool says that each task names the same port or member, which a pool has only once.
	oneAPool bool
	// labelled has the needs that name labels or a volume.
	labelled sdk.Request
	// needs is equal for shapes that are not exact and yet fit the same pools, their filters
	// and counters aside. It is empty for an exact one, and for a task that is like no other.
	needs string

	filter *filter
	// query finds the pools with room. It is nil until the ranker needs it.
	query    *packing.Query
	counters []*constraint.Counter
	// colocatedBy names the fields whose value the tasks have to share.
	colocatedBy string
	gang        *gang
	reason      *Reason
}

// A shapeKey is equal for tasks that are alike.
type shapeKey struct {
	needs, constraints            string
	app, gang, role, executor     string
	priority                      int
	allowMaintenance, allowRemote bool
	// alone is set for a task that is like no other.
	alone *waitingTask
}

func (s *shape) left() int { return len(s.tasks) - s.placed }

func (s *shape) next() *waitingTask { return s.tasks[s.placed] }

// model returns a task that stands for all of the shape.
func (s *shape) model() *waitingTask { return s.tasks[0] }

// isBulk reports whether the tasks are just amounts that some agents may take.
func (s *shape) isBulk() bool { return s.isAmounts() && len(s.counters) == 0 }

// isAmounts reports whether the demand, the filter and the counters say all about
// where the tasks may go, and the strategy alone about where they should.
func (s *shape) isAmounts() bool { return s.exact && s.model().Allow == nil && !s.hasPreference() }

// hasPreference reports whether the tasks would rather have some agents than others.
func (s *shape) hasPreference() bool {
	return s.model().Prefer != nil || len(s.model().avoid.agents) > 0
}

// canOpenUp reports whether placing other tasks can make an agent take these.
func (s *shape) canOpenUp() bool {
	evens := func(counter *constraint.Counter) bool { return counter.Rule.Evens() }
	return s.model().Allow != nil || slices.ContainsFunc(s.counters, evens)
}

func keyOf(task *waitingTask, sharesExecutor bool) shapeKey {
	if task.callsBack() || task.reservation != nil || !task.avoid.isEmpty() {
		return shapeKey{alone: task}
	}
	key := shapeKey{
		needs:            describeNeeds(task.Task),
		constraints:      task.Constraints.String(),
		gang:             task.Gang,
		role:             task.Role,
		priority:         task.Priority,
		allowMaintenance: task.AllowMaintenance,
		allowRemote:      task.AllowRemote,
	}
	if slices.ContainsFunc(task.Constraints, Constraint.Counts) {
		key.app = task.Task.app()
	}
	if sharesExecutor {
		key.executor = task.executor().ID
	}
	return key
}

// describeNeeds returns text that is equal for tasks that need the same.
func describeNeeds(task *Task) string {
	if !task.hasExecutor() && !task.isStateful() {
		return task.Request.String()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%t %t %#v\n%v\n", task.isStateful(), task.isGroup(), task.Volumes, task.executor().Request)
	for _, member := range task.members() {
		fmt.Fprintln(&text, member.Request)
	}
	return text.String()
}

func isForLabelled(need sdk.Need) bool { return len(need.Labels) > 0 || need.Volume != "" }

func namesMembers(need sdk.Need) bool { return len(need.Spans) > 0 || len(need.Items) > 0 }

// labelledPart returns the needs of a request that name labels or a volume.
func labelledPart(request sdk.Request) sdk.Request {
	// A part of a valid request is valid.
	part, _ := sdk.NewRequest(slices.DeleteFunc(request.Needs(), func(need sdk.Need) bool { return !isForLabelled(need) })...)
	return part
}

// ordinaryPart returns what a request takes from the resources that a bare amount
// could take from too.
func ordinaryPart(request sdk.Request) sdk.ResourceQuantities {
	needs := request.Needs()
	// Once a labelled reservation is within reach, any need of that name may use it.
	labelled := map[string]bool{}
	for _, need := range needs {
		labelled[need.Name] = labelled[need.Name] || len(need.Labels) > 0
	}
	needs = slices.DeleteFunc(needs, func(need sdk.Need) bool {
		return labelled[need.Name] || need.Revocable || need.Disk != "" || cmp.Or(need.Root, need.Profile, need.Volume) != ""
	})
	// A part of a valid request is valid.
	part, _ := sdk.NewRequest(needs...)
	return part.Quantities()
}

// An ease says how many places suit a shape. It is all that sorting shapes looks at.
type ease struct {
	reserved, particular, prefers bool
	pools, number                 int
	worth                         float64
}

func (s *shape) ease() ease {
	return ease{
		reserved:   s.model().reservation != nil,
		particular: !s.exact,
		prefers:    s.hasPreference(),
		pools:      s.filter.allowed.Len(),
		number:     s.number,
		worth:      s.worth,
	}
}

// hardestFirst returns some shapes in a new slice, ordered by how few places suit them:
// those with a reservation, those that ask for particular ports or disks, those that few
// agents allow, and then the largest.
func hardestFirst(shapes []*shape) []*shape {
	type sortable struct {
		ease
		shape *shape
	}
	list := make([]sortable, len(shapes))
	for i, s := range shapes {
		list[i] = sortable{s.ease(), s}
	}
	slices.SortFunc(list, func(a, b sortable) int {
		return cmp.Or(
			trueFirst(a.reserved, b.reserved),
			trueFirst(a.particular, b.particular),
			trueFirst(a.prefers, b.prefers),
			a.pools-b.pools,
			cmp.Compare(b.worth, a.worth),
			a.number-b.number,
		)
	})
	sorted := make([]*shape, len(list))
	for i := range list {
		sorted[i] = list[i].shape
	}
	return sorted
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func tasksLeft(shapes []*shape) int {
	total := 0
	for _, s := range shapes {
		total += s.left()
	}
	return total
}

// countsNoTask reports whether the shape's constraints have no task to count so far.
func (s *shape) countsNoTask() bool {
	return !slices.ContainsFunc(s.counters, func(counter *constraint.Counter) bool { return !counter.Tally.IsEmpty() })
}

// choosesValue reports whether the next task of a shape decides where the rest go,
// as the first of an app does under "rack:CLUSTER".
func (s *shape) choosesValue() bool {
	return slices.ContainsFunc(s.counters, func(counter *constraint.Counter) bool {
		return counter.Rule.Colocates() && counter.Tally.IsEmpty()
	})
}
