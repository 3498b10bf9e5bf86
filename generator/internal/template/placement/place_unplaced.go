package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// explainAll returns the tasks that are left over.
func (p *placer) explainAll() []Unplaced {
	for p.explainGangs() {
		p.retryAll()
	}
	censuses := map[*filter]*packing.Census{}
	unplaced := make([]Unplaced, 0, tasksLeft(p.work.shapes))
	for i := range p.work.tasks {
		task := &p.work.tasks[i]
		if task.placed {
			continue
		}
		s := task.shape
		if s.reason == nil {
			if censuses[s.filter] == nil {
				censuses[s.filter] = p.explainer.takeCensus(s.filter)
			}
			s.reason = p.explainer.explain(s, censuses[s.filter])
		}
		unplaced = append(unplaced, Unplaced{ID: task.ID, App: task.Task.app(), Reason: *s.reason})
	}
	return unplaced
}

// explainGangs gives each gang that is left over the reason of the first task that
// finds no room. A gang whose search stopped short may turn out to fit after all. It
// then stays, and explainGangs reports that the reasons are out of date.
func (p *placer) explainGangs() (placedMore bool) {
	for _, g := range p.work.gangs {
		size := tasksLeft(g.shapes)
		if size == 0 {
			continue
		}
		mark := p.journal.mark()
		for before := -1; before < p.journal.mark(); {
			before = p.journal.mark()
			for _, s := range g.shapes {
				p.placeShape(s)
			}
		}
		at := slices.IndexFunc(g.shapes, func(s *shape) bool { return s.left() > 0 })
		if at < 0 {
			placedMore = true
			continue
		}
		stuck := g.shapes[at]
		reason := p.explainer.explain(stuck, p.explainer.takeCensus(stuck.filter))
		reason.Gang = &GangMiss{Name: g.name, Size: size, Fitted: p.journal.mark() - mark, TaskID: stuck.next().ID, SearchLimit: g.searchLimit}
		p.journal.takeBack(mark)
		for _, s := range g.shapes {
			s.reason = reason
		}
	}
	return placedMore
}
