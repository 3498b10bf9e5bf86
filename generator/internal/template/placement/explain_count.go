package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
)

// A survey sorts the agents by one filter.
type survey struct {
	// excluded counts the agents of which the filter allows no pool.
	excluded []Count
	// anyExcluded is a pool that it does not allow, or -1.
	anyExcluded int
	// single has the pool of each agent of which it allows one, in rising order, and
	// several has the agents of which it allows more.
	single  []int
	several []*agentState
}

func (s *survey) agents() int { return len(s.single) + len(s.several) }

// surveyOf looks only at the pools that a filter allows. The others are as for its
// parent, or else break its last rule.
func (e *explainer) surveyOf(f *filter) *survey {
	if f.survey != nil {
		return f.survey
	}
	s := &survey{}
	for pool := range f.allowed.All() {
		pools := e.pools.list[pool].agent.pools
		first := slices.IndexFunc(pools, f.allowed.Has)
		switch {
		case pools[first] != pool:
		case slices.ContainsFunc(pools[first+1:], f.allowed.Has):
			s.several = append(s.several, e.pools.list[pool].agent)
		default:
			s.single = append(s.single, pool)
		}
	}
	if f.parent == nil {
		s.excluded = e.countExcluded(f)
	} else {
		parent := e.surveyOf(f.parent)
		s.excluded = addCount(slices.Clone(parent.excluded), f.refused, parent.agents()-s.agents())
	}
	s.anyExcluded = slices.IndexFunc(e.pools.all, func(pool int) bool { return !f.allowed.Has(pool) })
	f.survey = s
	return s
}

// countExcluded blames an agent's role only if all its offers are made to other roles.
func (e *explainer) countExcluded(f *filter) (counts []Count) {
	for _, agent := range e.pools.agents {
		if slices.ContainsFunc(agent.pools, f.allowed.Has) {
			continue
		}
		refused := refusal{cause: CauseRole}
		for _, pool := range agent.pools {
			if refused.cause == CauseRole {
				refused = e.filters.refusal(f, pool)
			}
		}
		counts = addCount(counts, refused, 1)
	}
	return counts
}

// A poll is the causes of some agents, and the nearest of them.
type poll struct {
	counts  []Count
	nearest verdict
}

// add counts some agents that have the cause of one verdict, and are no nearer.
func (p *poll) add(v verdict, agents int) {
	p.counts = addCount(p.counts, v.refusal, agents)
	p.nearest = nearer(p.nearest, v)
}

// countCauses gives what judging every agent would, without a look at most of them. The
// survey has those that the filter refuses, and the census counts those that are short.
func (e *explainer) countCauses(s *shape, later []step) (counts []Count, nearest verdict) {
	survey := e.surveyOf(s.filter)
	result := poll{counts: slices.Clone(survey.excluded), nearest: noVerdict}
	changed := make([]int, len(later))
	for i := range later {
		changed[i] = later[i].pool
	}
	e.pollSingle(&result, s, survey.among(changed))
	for _, agent := range survey.several {
		best := noVerdict
		for _, pool := range agent.pools {
			best = nearer(best, e.judge(s, pool))
		}
		result.add(best, 1)
	}
	if survey.anyExcluded >= 0 && result.nearest.distance > ruleDistance {
		if pool, found := e.excludedWithRoom(s); found {
			result.nearest = nearer(result.nearest, e.judge(s, pool))
		}
		if result.nearest.pool < 0 {
			result.nearest = e.judge(s, survey.anyExcluded)
		}
	}
	return result.counts, result.nearest
}

// among returns those of some pools that are in single, each once and in rising order.
// It reuses their array.
func (s *survey) among(pools []int) []int {
	slices.Sort(pools)
	return slices.DeleteFunc(slices.Compact(pools), func(pool int) bool { return !isAmong(s.single, pool) })
}

// pollSingle polls the agents of which the filter allows one pool. apart has those that
// have changed since the census, and so have to be judged one by one.
func (e *explainer) pollSingle(result *poll, s *shape, apart []int) {
	survey := s.filter.survey
	census := e.censuses[s.filter]
	if census == nil {
		census = packing.NewCensus(e.free, slices.Clone(survey.single))
		e.censuses[s.filter] = census
	}
	lack := census.Lack(s.demand, apart)

	// A pool that has room for plain amounts can be refused only by a counter, and most
	// pools by the same one.
	var blamed *constraint.Rule
	if lack.WithRoom > fewPools && s.isAmounts() {
		var exceptions []int
		blamed, exceptions = constraint.Blame(s.counters, lack.WithRoom)
		if len(exceptions) > 0 {
			apart = survey.among(append(exceptions, apart...))
			lack = census.Lack(s.demand, apart)
		}
	}
	if lack.WithRoom > 0 {
		first := e.judge(s, lack.FirstWithRoom)
		if blamed != nil && first.refusal == (refusal{CauseConstraint, blamed.String()}) {
			result.add(first, lack.WithRoom)
		} else {
			apart = survey.among(append(census.WithRoom(s.demand), apart...))
		}
	}

	for d, agents := range lack.Short {
		result.counts = addCount(result.counts, refusal{CauseShort, e.pools.dimensions.names[d]}, agents)
	}
	if lack.Nearest >= 0 {
		result.nearest = nearer(result.nearest, e.judge(s, lack.Nearest))
	}
	for _, pool := range apart {
		result.add(e.judge(s, pool), 1)
	}
}

// excludedWithRoom returns the best pool that has room for a task and that its filter does
// not allow. That is one of the task's role, if there is any.
func (e *explainer) excludedWithRoom(s *shape) (pool int, found bool) {
	ofRole := e.filters.root(offerTerms{role: s.filter.terms.role, allowMaintenance: true, allowRemote: true})
	for _, among := range []*packing.Set{ofRole.allowed, nil} {
		next := e.ranker.search(e.ranker.query(&shape{demand: s.demand}, among, nil))
		for entry, found := next(); found; entry, found = next() {
			if !s.filter.allowed.Has(entry.ID) {
				return entry.ID, true
			}
		}
	}
	return 0, false
}
