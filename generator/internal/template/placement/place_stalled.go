package placement

import "slices"

// A stalled is a shape or a gang that is left over, but may yet be placed: a task
// elsewhere can lift the minimum that a constraint measures from, or satisfy Allow.
type stalled struct {
	shapes []*shape
	gang   *gang
	// tried is the progress at the last try.
	tried int
}

func (p *planner) noteStalled(l *level) {
	for _, gang := range l.gangs {
		if tasksLeft(gang.shapes) > 0 && slices.ContainsFunc(gang.shapes, (*shape).canOpenUp) {
			p.stalled = append(p.stalled, stalled{shapes: gang.shapes, gang: gang, tried: -1})
		}
	}
	for _, s := range l.shapes {
		if s.gang == nil && s.left() > 0 && s.canOpenUp() {
			p.stalled = append(p.stalled, stalled{shapes: []*shape{s}, tried: -1})
		}
	}
}

// progress returns a number that rises whenever a task that matters to some shapes is placed.
func (p *planner) progress(shapes []*shape) int {
	total := 0
	for _, s := range shapes {
		switch task := s.model(); {
		case task.Allow != nil:
			total += len(p.steps)
		case task.app != nil:
			total += task.app.size
		}
	}
	return total
}

// retryStalled tries again, the most important first, until nothing more is placed.
func (p *planner) retryStalled() {
	for before := -1; before < len(p.steps); {
		before = len(p.steps)
		for i := range p.stalled {
			entry := &p.stalled[i]
			if tasksLeft(entry.shapes) == 0 || entry.tried == p.progress(entry.shapes) {
				continue
			}
			if entry.gang != nil {
				p.placeGang(entry.gang)
			} else {
				p.placeShape(entry.shapes[0])
			}
			entry.tried = p.progress(entry.shapes)
		}
	}
}
