package placement

import "slices"

// A journal is the undo log: the steps that have been taken, in order. It makes every
// change to the pools, the tasks and the counts, and can take the latest ones back,
// so that a gang or a whole plan can be tried.
type journal struct {
	steps  []step
	pools  *poolSet
	ranker *ranker
	// listsTasks is as in a scopeSet.
	listsTasks bool
	lastSerial int
}

// A checkpoint names the steps that had been taken at some time, by the last of them.
type checkpoint struct{ mark, serial int }

func (j *journal) checkpoint() checkpoint {
	if len(j.steps) == 0 {
		return checkpoint{}
	}
	return checkpoint{len(j.steps), j.steps[len(j.steps)-1].serial}
}

// follows reports whether all the steps of a checkpoint still stand. No pool then
// has more than it had.
func (j *journal) follows(earlier checkpoint) bool {
	return earlier.mark == 0 || earlier.mark <= len(j.steps) && j.steps[earlier.mark-1].serial == earlier.serial
}

// mark returns the number of steps, to which takeBack can return.
func (j *journal) mark() int { return len(j.steps) }

// since returns the steps after a mark. They are good until the next change.
func (j *journal) since(mark int) []step { return j.steps[mark:] }

// commit makes the change that a step describes.
func (j *journal) commit(next step) {
	task, pool := next.task, &j.pools.list[next.pool]
	if next.serial == 0 {
		j.lastSerial++
		next.serial = j.lastSerial
	}
	j.steps = append(j.steps, next)
	pool.remainder = next.after
	j.ranker.noteChange(pool.agent)
	if task.shape.exact {
		j.pools.free[next.pool].Sub(task.shape.demand)
	} else {
		j.pools.remeasure(next.pool)
	}
	if !next.launches() {
		task.reservation.resizing = true
		return
	}

	task.placed = true
	task.shape.placed++
	pool.agent.tasks++
	if task.reservation == nil {
		task.count(next.pool, 1)
	}
	if next.detail != nil && next.detail.startsExecutor {
		pool.agent.addExecutor(task.executor().ID, next.detail.executor)
	}
	if j.listsTasks {
		pool.agent.here = append(pool.agent.here, next.running(pool.agent))
	}
	if j.listsTasks && task.app != nil {
		task.app.tasks = append(task.app.tasks, next.running(pool.agent))
	}
}

// takeBack undoes the latest steps until only so many are left. A step that
// resizes is never among them.
func (j *journal) takeBack(mark int) {
	for i := len(j.steps) - 1; i >= mark; i-- {
		last := &j.steps[i]
		task, pool := last.task, &j.pools.list[last.pool]
		pool.remainder = last.before
		j.ranker.noteChange(pool.agent)
		if task.shape.exact {
			j.pools.free[last.pool].Add(task.shape.demand)
		} else {
			j.pools.remeasure(last.pool)
		}

		task.placed = false
		task.shape.placed--
		pool.agent.tasks--
		if task.reservation == nil {
			task.count(last.pool, -1)
		}
		if last.detail != nil && last.detail.startsExecutor {
			delete(pool.agent.executors, task.executor().ID)
		}
		if j.listsTasks {
			pool.agent.here = pool.agent.here[:len(pool.agent.here)-1]
		}
		if j.listsTasks && task.app != nil {
			task.app.tasks = task.app.tasks[:len(task.app.tasks)-1]
		}
	}
	j.steps = j.steps[:mark]
}

// setAside is takeBack for steps that replay may bring back.
func (j *journal) setAside(mark int) []step {
	steps := slices.Clone(j.steps[mark:])
	j.takeBack(mark)
	return steps
}

// replay takes the steps that setAside returned again, from the same state.
func (j *journal) replay(steps []step) {
	for _, next := range steps {
		j.commit(next)
	}
}
