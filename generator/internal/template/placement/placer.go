package placement

// This file and those named place_* are the policy: which task is tried when, and
// which of several outcomes is kept. The parts that it works with each have a file
// of their own:
//
//	poolSet         pools.go          the offers, merged by agent and role, and what is left of them
//	workload        workload.go       the waiting tasks, sorted into shapes of like tasks and into gangs
//	filterSet       filter.go         the pools that a task's own rules allow
//	scopeSet        scope.go          the counts of tasks that constraints such as UNIQUE look at
//	reservationSet  stateful_find.go  the reservations of stateful tasks that the offers hold
//	ranker          ranker.go         the best pools for a task, and the best racks or the like for a gang
//	partition       partition.go      what each rack or the like has free
//	fitter          fit.go            what a task really takes from a pool, as a step
//	journal         journal.go        the steps so far, which can be taken back
//	gangPlacer      gang.go           a whole gang, or none of it
//	search          search.go         every way to place a few tasks, within a budget (budget.go)
//	explainer       explain.go        why no pool takes a task
//	call            calls.go          the steps of one pool as an ACCEPT
//
// Place takes the priorities in turn (place_level.go). For each it tries a few plans
// (place_plan.go), which place the gangs and the other shapes (place_shape.go), and keeps
// the best. It then tries again what a constraint held back (place_retry.go), and last
// gives each task that is left over its reason (place_unplaced.go).
//
// Shortcuts keep the work in proportion to the problem, and each says why it is safe:
// packing.Query, ranker.noteMisfit, ranker.enoughPools, gangClass, partition.likeness and
// explainer.countCauses.

import "cmp"

// A placer is the state of one call of Place.
type placer struct {
	options      Options
	pools        *poolSet
	work         *workload
	reservations *reservationSet
	ranker       *ranker
	fitter       *fitter
	journal      *journal
	gangs        *gangPlacer

	// searches is the budget for exact searches, and tries that for the subsets that turn
	// out to be too small.
	searches, tries budget
	retries         []retry
}

func newPlacer(problem Problem) (*placer, error) {
	options := problem.Options
	if err := options.check(); err != nil {
		return nil, err
	}
	if err := checkTasks(problem.Waiting, problem.Running); err != nil {
		return nil, err
	}
	pools, err := newPoolSet(problem.Offers)
	if err != nil {
		return nil, err
	}
	options.Owner = cmp.Or(options.Owner, pools.frameworkID)
	reservations := newReservationSet(pools, options.Owner)
	if err := reservations.find(problem); err != nil {
		return nil, err
	}
	if err := pools.readExecutors(problem); err != nil {
		return nil, err
	}

	work := newWorkload(problem.Waiting, reservations.ofWaiting, pools, options)
	pools.measure(chooseDimensions(work.shapes), problem.Running)
	work.measure(&pools.dimensions)
	work.scopes.countEarlier(problem, work.tasks, pools)

	p := &placer{options: options, pools: pools, work: work, reservations: reservations}
	p.searches = budget{shared: stepsForAllSearches, least: leastSearchSteps}
	p.tries = budget{shared: stepsForAllTries + stepsForTriesPerItem*(len(pools.list)+len(work.tasks)), least: leastTrySteps}
	p.ranker = newRanker(pools)
	p.journal = &journal{steps: make([]step, 0, len(work.tasks)), pools: pools, ranker: p.ranker, listsTasks: work.scopes.listsTasks}
	p.fitter = &fitter{options: options, pools: pools, reservations: reservations, journal: p.journal}
	p.gangs = newGangPlacer(p)
	return p, nil
}
