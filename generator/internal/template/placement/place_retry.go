package placement

import "slices"

// A retry is a shape or a gang that is left over, but may yet be placed: a task
// elsewhere can lift the minimum that a constraint measures from, or satisfy Allow.
type retry struct {
	shapes []*shape
	gang   *gang
	// tried is the progress at the last try.
	tried int
}

// noteRetries lists what is left over of a level and may yet be placed.
func (p *placer) noteRetries(l *level) {
	for _, gang := range l.gangs {
		if tasksLeft(gang.shapes) > 0 && slices.ContainsFunc(gang.shapes, (*shape).canOpenUp) {
			p.retries = append(p.retries, retry{shapes: gang.shapes, gang: gang, tried: -1})
		}
	}
	for _, s := range l.shapes {
		if s.gang == nil && s.left() > 0 && s.canOpenUp() {
			p.retries = append(p.retries, retry{shapes: []*shape{s}, tried: -1})
		}
	}
}

// progress returns a number that rises whenever a task that matters to some shapes is placed.
func (p *placer) progress(shapes []*shape) int {
	total := 0
	for _, s := range shapes {
		switch task := s.model(); {
		case task.Allow != nil:
			total += p.journal.mark()
		case task.app != nil:
			total += task.app.size
		}
	}
	return total
}

// retryAll tries again, the most important first, until nothing more is placed.
func (p *placer) retryAll() {
	for before := -1; before < p.journal.mark(); {
		before = p.journal.mark()
		for i := range p.retries {
			entry := &p.retries[i]
			if tasksLeft(entry.shapes) == 0 || entry.tried == p.progress(entry.shapes) {
				continue
			}
			if entry.gang != nil {
				p.gangs.place(entry.gang)
			} else {
				p.placeShape(entry.shapes[0])
			}
			entry.tried = p.progress(entry.shapes)
		}
	}
}
