package placement

// explainAll returns the tasks that are left over.
func (p *placer) explainAll() []Unplaced {
	explainer := p.newExplainer()
	for p.explainGangs(explainer) {
		p.retryAll()
		explainer = p.newExplainer()
	}
	unplaced := make([]Unplaced, 0, tasksLeft(p.work.shapes))
	for i := range p.work.tasks {
		task := &p.work.tasks[i]
		if task.placed {
			continue
		}
		s := task.shape
		if s.reason == nil {
			s.reason = explainer.explain(s, nil)
		}
		unplaced = append(unplaced, Unplaced{ID: task.ID, App: task.Task.app(), Reason: *s.reason})
	}
	return unplaced
}

// newExplainer returns an explainer for the pools as they are now. It returns nil if there
// is nothing to explain.
func (p *placer) newExplainer() *explainer {
	if tasksLeft(p.work.shapes) == 0 {
		return nil
	}
	return newExplainer(&p.work.filters, p.ranker, p.fitter)
}

// A gangTrial is how far a gang got when its tasks were placed for as long as they fit.
type gangTrial struct {
	fitted int
	// The first task that found no room is at these positions in the gang and its shape.
	shape, task int
	reason      *Reason
}

// explainGangs gives each gang that is left over the reason of the first task that
// finds no room. A gang whose search stopped short may turn out to fit after all. It
// then stays, and explainGangs reports that the reasons are out of date.
func (p *placer) explainGangs(explainer *explainer) (placedMore bool) {
	trials := map[*gangClass]gangTrial{}
	for _, g := range p.work.gangs {
		size := tasksLeft(g.shapes)
		if size == 0 {
			continue
		}
		class := p.gangs.classes.of(g)
		trial, tried := trials[class]
		if !tried {
			mark := p.journal.mark()
			trial = p.gangs.placePart(g)
			if trial.fitted == size {
				placedMore = true
				continue
			}
			if !placedMore {
				trial.reason = explainer.explain(g.shapes[trial.shape], p.journal.since(mark))
			}
			p.journal.takeBack(mark)
			trials[class] = trial
		}
		if placedMore {
			continue
		}
		reason := *trial.reason
		stuck := g.shapes[trial.shape].tasks[trial.task]
		reason.Gang = &GangMiss{Name: g.name, Size: size, Fitted: trial.fitted, TaskID: stuck.ID, SearchLimit: g.searchLimit}
		for _, s := range g.shapes {
			s.reason = &reason
		}
	}
	return placedMore
}
