package placement

import (
	"cmp"
	"errors"
	"math"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/packing"
)

const (
	// ruleDistance is how far an agent that breaks a rule is from taking a task,
	// where one that lacks all of one resource is at 1.
	ruleDistance = 0.75
	// roleDistance puts an agent's offers to other roles after any of its others.
	roleDistance = 1e6
)

// obstacleLabelled is for what a task may not take because of its labels.
const obstacleLabelled sdk.Obstacle = "reserved under labels"

// An explainer says why no pool takes a task. It changes nothing.
type explainer struct {
	pools   *poolSet
	filters *filterSet
	ranker  *ranker
	fitter  *fitter
	// free is a copy of what the pools had when the explainer was made, and censuses
	// has one of it for each filter that has been asked about.
	free     []packing.Vector
	censuses map[*filter]*packing.Census
	// known has the reasons that took a fit on each pool, for other shapes with the same needs.
	known map[reasonKey]*Reason
}

type reasonKey struct {
	filter *filter
	needs  string
}

func newExplainer(filters *filterSet, ranker *ranker, fitter *fitter) *explainer {
	pools := filters.pools
	e := &explainer{pools: pools, filters: filters, ranker: ranker, fitter: fitter}
	e.censuses = map[*filter]*packing.Census{}
	e.known = map[reasonKey]*Reason{}
	e.free = packing.NewVectors(len(pools.list), len(pools.dimensions.names))
	for pool, free := range pools.free {
		copy(e.free[pool], free)
	}
	return e
}

func addCount(counts []Count, refused refusal, agents int) []Count {
	if agents == 0 {
		return counts
	}
	for i := range counts {
		if counts[i].Cause == refused.cause && counts[i].Subject == refused.subject {
			counts[i].Agents += agents
			return counts
		}
	}
	return append(counts, Count{Cause: refused.cause, Subject: refused.subject, Agents: agents})
}

// A verdict is why a pool does not take a task, and how far it is from doing so.
type verdict struct {
	refusal
	pool     int
	distance float64
}

var noVerdict = verdict{pool: -1, distance: math.Inf(1)}

func nearer(a, b verdict) verdict {
	if cmp.Or(cmp.Compare(b.distance, a.distance), b.pool-a.pool) < 0 {
		return b
	}
	return a
}

// explain returns the reason for the next task of a shape, which no pool takes. later has
// the steps that have been taken since the explainer was made.
func (e *explainer) explain(s *shape, later []step) *Reason {
	if s.needs == "" || len(later) > 0 || !s.countsNoTask() {
		return e.newReason(s, later)
	}
	key := reasonKey{s.filter, s.needs}
	if e.known[key] == nil {
		e.known[key] = e.newReason(s, nil)
	}
	return e.known[key]
}

func (e *explainer) newReason(s *shape, later []step) *Reason {
	reason := &Reason{Agents: len(e.pools.agents)}
	nearest := noVerdict
	if own := s.model().reservation; own != nil {
		reason.Home = own.claim.Agent.ID
		elsewhere := len(e.pools.agents)
		if own.pool >= 0 {
			nearest = e.judge(s, own.pool)
			reason.Counts = addCount(nil, nearest.refusal, 1)
			elsewhere--
		}
		reason.Counts = addCount(reason.Counts, refusal{cause: CauseElsewhere}, elsewhere)
	} else {
		reason.Counts, nearest = e.countCauses(s, later)
	}
	slices.SortFunc(reason.Counts, func(a, b Count) int {
		return cmp.Or(b.Agents-a.Agents, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Subject, b.Subject))
	})
	if nearest.pool >= 0 {
		reason.Nearest = e.describeMiss(s, nearest)
	}
	return reason
}

// judge says why one pool does not take the next task of a shape.
func (e *explainer) judge(s *shape, pool int) verdict {
	gap := packing.Gap(e.pools.free[pool], s.demand)
	switch refused := e.filters.refusal(s.filter, pool); refused.cause {
	case "":
	case CauseRole:
		return verdict{refused, pool, gap + roleDistance}
	case CauseShort:
		return verdict{refused, pool, gap + 1}
	default:
		return verdict{refused, pool, gap + ruleDistance}
	}

	task := s.next()
	refused := s.countRefusal(pool)
	if refused.cause == "" && task.Allow != nil && !task.Allow(e.pools.candidate(task, pool)) {
		refused = refusal{cause: CauseAllow}
	}
	distance := gap
	if refused.cause != "" {
		distance += ruleDistance
	}
	for d, amount := range s.demand {
		if e.pools.free[pool][d] < amount {
			return verdict{refusal{CauseShort, e.pools.dimensions.names[d]}, pool, distance}
		}
	}
	if refused.cause != "" {
		return verdict{refused, pool, distance}
	}
	return e.judgeFit(task, pool)
}

// judgeFit says what is wrong with a pool that has the amounts and breaks no rule.
func (e *explainer) judgeFit(task *waitingTask, pool int) verdict {
	_, err := e.fitter.fit(task, pool)
	var refused refusal
	var short *sdk.FitError
	switch {
	case err == nil:
		// A step that fits is turned down only if it resizes.
		refused = refusal{cause: CauseResizing}
	case errors.As(err, &short):
		gap := 0.0
		for _, shortfall := range short.Shortfalls {
			gap += 1 - shortfall.Available/max(shortfall.Wanted, shortfall.Available, math.SmallestNonzeroFloat64)
		}
		return verdict{refusal{CauseShort, short.Shortfalls[0].Need.Name}, pool, gap}
	case !errors.As(err, &refused):
		refused = refusal{CauseRefused, err.Error()}
	}
	return verdict{refused, pool, ruleDistance}
}

func (e *explainer) describeMiss(s *shape, nearest verdict) *Miss {
	pool := &e.pools.list[nearest.pool]
	miss := &Miss{Agent: pool.agent.Agent, Cause: nearest.cause, Subject: nearest.subject}
	if nearest.cause == CauseNoRole {
		return miss
	}
	_, err := e.fitter.fit(s.next(), nearest.pool)
	var short *sdk.FitError
	if !errors.As(err, &short) {
		return miss
	}
	miss.Shortfalls = short.Shortfalls
	labelled := pool.given.Resources().Filter(sdk.Resource.IsLabelled)
	if labelled.IsEmpty() || s.model().reservation != nil || !s.labelled.IsEmpty() {
		return miss
	}
	for i := range miss.Shortfalls {
		shortfall := &miss.Shortfalls[i]
		amount := labelled.Quantities().Get(shortfall.Need.Name)
		if amount == 0 {
			continue
		}
		if shortfall.OutOfReach == nil {
			shortfall.OutOfReach = map[sdk.Obstacle]float64{}
		}
		shortfall.OutOfReach[obstacleLabelled] = amount
	}
	return miss
}
