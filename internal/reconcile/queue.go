package reconcile

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"
)

// A queue has the tasks and gangs that wait for any offer that will do. Those that are
// alike wait in one class, so that an offer is tried on a few of them and not on all.
type queue struct {
	classes map[string]*Class
	byAge   list[*Class]
	// gangClasses counts the classes that are of gangs.
	gangClasses int
}

// A Class is the waiting tasks, or gangs, that are alike.
type Class struct {
	key      string
	Priority int
	IsGang   bool
	// Since is when it last had nobody in it.
	Since time.Time
	// again has those that have run before, which go ahead of the fresh ones. A gang is
	// there by its first task.
	again, fresh list[*Task]
	node         node[*Class]
}

// Len returns the number of tasks or gangs in the class.
func (c *Class) Len() int { return c.again.len + c.fresh.len }

// Units gives each task alone, or the tasks of each gang, in the order in which they are to start.
func (c *Class) Units() iter.Seq[[]*Task] {
	return func(yield func([]*Task) bool) {
		for _, line := range []*list[*Task]{&c.again, &c.fresh} {
			for t := range line.all() {
				if !yield(slices.DeleteFunc(t.Unit(), func(member *Task) bool { return member.Finished != "" })) {
					return
				}
			}
		}
	}
}

// Waiting returns the classes, the most important first and then the oldest. A
// stateful task that waits alone for its reservation is in none: see [Task.IsHomebound].
func (s *State) Waiting() []*Class {
	classes := slices.Collect(s.byAge.all())
	slices.SortStableFunc(classes, func(a, b *Class) int { return cmp.Compare(a.Priority, b.Priority) })
	return classes
}

// HasWaiting reports whether there is any class.
func (s *State) HasWaiting() bool { return s.byAge.len > 0 }

// Class returns the class that the task waits in, or nil.
func (t *Task) Class() *Class {
	if t.gang != nil {
		return t.gang.class
	}
	return t.class
}

// IsHomebound reports whether the task is to start as soon as its reservation is offered.
func (t *Task) IsHomebound() bool {
	return t.homeboundNode.list != nil && t.gang == nil && t.Run == nil && t.Claim != nil
}

// classKey tells apart the tasks of one class that start with an earlier definition.
func (t *Task) classKey() string {
	if definition := t.NextDefinition(); definition != t.Spec.Definition {
		return t.Spec.Class + "\n" + definition
	}
	return t.Spec.Class
}

func (s *State) queueTask(t *Task, waits bool, now time.Time) {
	former := t.class
	t.class = nil
	if waits {
		t.class = s.classNamed(t.classKey(), t.Spec.Priority, false, now)
	}
	s.requeue(&t.queueNode, former, t.class)
}

func (s *State) queueGang(gang *group, now time.Time) {
	former := gang.class
	gang.class = nil
	if size := gang.count(inGang); gang.count(ready) > 0 && gang.count(ready)+gang.count(finished) == size {
		var key strings.Builder
		for t := range gang.with[ready].all() {
			key.WriteString("\x00" + t.classKey())
			if t.Claim != nil {
				key.WriteString("\x00" + t.ID)
			}
		}
		gang.queueNode.value = gang.with[ready].first()
		gang.class = s.classNamed(key.String(), gang.queueNode.value.Spec.Priority, true, now)
	}
	s.requeue(&gang.queueNode, former, gang.class)
}

func (s *State) classNamed(key string, priority int, isGang bool, now time.Time) *Class {
	class := s.classes[key]
	if class != nil {
		return class
	}
	class = &Class{key: key, Priority: priority, IsGang: isGang, Since: now}
	class.node.value = class
	class.node.moveTo(&s.byAge)
	s.classes[key] = class
	if isGang {
		s.gangClasses++
		s.hold.rounds = 0
	}
	return class
}

func (s *State) requeue(place *node[*Task], from, to *Class) {
	var line *list[*Task]
	switch {
	case to != nil && place.value.HasRun:
		line = &to.again
	case to != nil:
		line = &to.fresh
	}
	// Offers that were declined for the others in a class will not do for a fresh task either.
	if place.moveTo(line) && (to.Len() == 1 || place.value.HasRun) {
		s.hasNewNeed = true
	}
	if from == nil || from.Len() > 0 {
		return
	}
	from.node.moveTo(nil)
	delete(s.classes, from.key)
	if from.IsGang {
		s.gangClasses--
	}
}
