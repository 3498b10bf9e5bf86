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
}

// A survey sorts the agents by one filter, so that each shape with that filter can
// be explained without a look at every agent.
type survey struct {
	// excluded counts the agents that the filter refuses, and outside has their pools.
	excluded []Count
	outside  *packing.Set
	// anyExcluded is one of those pools, or -1.
	anyExcluded int
	// allowed has the pools of the agents that the filter allows.
	allowed []int
	// severalRoles has the agents with several pools, which the others leave out.
	severalRoles []*agentState
}

func (e *explainer) newSurvey(f *filter) *survey {
	s := &survey{anyExcluded: -1}
	s.outside = packing.NewSet(len(e.pools.list), func(pool int) bool { return !f.allowed.Has(pool) })
	for _, agent := range e.pools.agents {
		pool := agent.pools[0]
		switch {
		case len(agent.pools) > 1:
			s.severalRoles = append(s.severalRoles, agent)
		case f.allowed.Has(pool):
			s.allowed = append(s.allowed, pool)
		default:
			s.excluded = addCount(s.excluded, e.filters.refusal(f, pool), 1)
			if s.anyExcluded < 0 {
				s.anyExcluded = pool
			}
		}
	}
	return s
}

// takeCensus looks at the room on the agents that a filter allows. The census holds
// until the next step.
func (e *explainer) takeCensus(f *filter) *packing.Census {
	if f.survey == nil {
		f.survey = e.newSurvey(f)
	}
	return packing.NewCensus(e.pools.free, f.survey.allowed)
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

// explain returns the reason for the next task of a shape, which no pool takes.
func (e *explainer) explain(s *shape, census *packing.Census) *Reason {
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
		reason.Counts, nearest = e.countCauses(s, census)
	}
	slices.SortFunc(reason.Counts, func(a, b Count) int {
		return cmp.Or(b.Agents-a.Agents, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Subject, b.Subject))
	})
	if nearest.pool >= 0 {
		reason.Nearest = e.describeMiss(s, nearest)
	}
	return reason
}

func (e *explainer) countCauses(s *shape, census *packing.Census) (counts []Count, nearest verdict) {
	survey := s.filter.survey
	counts, nearest = slices.Clone(survey.excluded), noVerdict
	lack := census.Lack(s.demand)
	for d, agents := range lack.Short {
		counts = addCount(counts, refusal{CauseShort, e.pools.dimensions.names[d]}, agents)
	}
	if lack.Nearest >= 0 {
		nearest = e.judge(s, lack.Nearest)
	}
	for _, pool := range lack.WithRoom {
		this := e.judge(s, pool)
		counts = addCount(counts, this.refusal, 1)
		nearest = nearer(nearest, this)
	}
	for _, agent := range survey.severalRoles {
		best := noVerdict
		for _, pool := range agent.pools {
			best = nearer(best, e.judge(s, pool))
		}
		counts = addCount(counts, best.refusal, 1)
		nearest = nearer(nearest, best)
	}
	if survey.anyExcluded >= 0 && nearest.distance > ruleDistance {
		if entry, found := e.ranker.withRoom(s.demand, survey.outside)(); found {
			nearest = nearer(nearest, e.judge(s, entry.ID))
		} else if nearest.pool < 0 {
			nearest = e.judge(s, survey.anyExcluded)
		}
	}
	return counts, nearest
}

// judge says why one pool does not take the next task of a shape.
func (e *explainer) judge(s *shape, pool int) verdict {
	gap := packing.Gap(e.pools.free[pool], s.demand)
	if refused := e.filters.refusal(s.filter, pool); refused.cause == CauseRole {
		return verdict{refused, pool, gap + roleDistance}
	} else if refused.cause != "" {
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
	if labelled.IsEmpty() || s.model().reservation != nil || len(s.labelledNeeds) > 0 {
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
