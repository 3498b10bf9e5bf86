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

// explainAll returns the tasks that are left over.
func (p *planner) explainAll() []Unplaced {
	for p.explainGangs() {
		p.retryStalled()
	}
	censuses := map[*filter]*packing.Census{}
	unplaced := make([]Unplaced, 0, tasksLeft(p.shapes))
	for i := range p.tasks {
		task := &p.tasks[i]
		if task.placed {
			continue
		}
		s := task.shape
		if s.reason == nil {
			if censuses[s.filter] == nil {
				censuses[s.filter] = p.takeCensus(s.filter)
			}
			s.reason = p.explain(s, censuses[s.filter])
		}
		unplaced = append(unplaced, Unplaced{ID: task.ID, App: task.Task.app(), Reason: *s.reason})
	}
	return unplaced
}

// explainGangs gives each gang that is left over the reason of the first task that
// finds no room. A gang whose search stopped short may turn out to fit after all. It
// then stays, and explainGangs reports that the reasons are out of date.
func (p *planner) explainGangs() (placedMore bool) {
	for _, g := range p.gangs {
		size := tasksLeft(g.shapes)
		if size == 0 {
			continue
		}
		mark := len(p.steps)
		for before := -1; before < len(p.steps); {
			before = len(p.steps)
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
		reason := p.explain(stuck, p.takeCensus(stuck.filter))
		reason.Gang = &GangMiss{Name: g.name, Size: size, Fitted: len(p.steps) - mark, TaskID: stuck.next().ID, SearchLimit: g.searchLimit}
		p.takeBack(mark)
		for _, s := range g.shapes {
			s.reason = reason
		}
	}
	return placedMore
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

func (p *planner) newSurvey(f *filter) *survey {
	s := &survey{anyExcluded: -1}
	s.outside = packing.NewSet(len(p.pools), func(pool int) bool { return !f.allowed.Has(pool) })
	for _, agent := range p.agents {
		pool := agent.pools[0]
		switch {
		case len(agent.pools) > 1:
			s.severalRoles = append(s.severalRoles, agent)
		case f.allowed.Has(pool):
			s.allowed = append(s.allowed, pool)
		default:
			s.excluded = addCount(s.excluded, p.filterRefusal(f, pool), 1)
			if s.anyExcluded < 0 {
				s.anyExcluded = pool
			}
		}
	}
	return s
}

// takeCensus looks at the room on the agents that a filter allows. The census holds
// until the next step.
func (p *planner) takeCensus(f *filter) *packing.Census {
	if f.survey == nil {
		f.survey = p.newSurvey(f)
	}
	return packing.NewCensus(p.free, f.survey.allowed)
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
func (p *planner) explain(s *shape, census *packing.Census) *Reason {
	reason := &Reason{Agents: len(p.agents)}
	nearest := noVerdict
	if home := s.model().home; home != nil {
		reason.Home = home.claim.Agent.ID
		elsewhere := len(p.agents)
		if home.pool >= 0 {
			nearest = p.judge(s, home.pool)
			reason.Counts = addCount(nil, nearest.refusal, 1)
			elsewhere--
		}
		reason.Counts = addCount(reason.Counts, refusal{cause: CauseElsewhere}, elsewhere)
	} else {
		reason.Counts, nearest = p.countCauses(s, census)
	}
	slices.SortFunc(reason.Counts, func(a, b Count) int {
		return cmp.Or(b.Agents-a.Agents, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Subject, b.Subject))
	})
	if nearest.pool >= 0 {
		reason.Nearest = p.describeMiss(s, nearest)
	}
	return reason
}

func (p *planner) countCauses(s *shape, census *packing.Census) (counts []Count, nearest verdict) {
	survey := s.filter.survey
	counts, nearest = slices.Clone(survey.excluded), noVerdict
	lack := census.Lack(s.demand)
	for d, agents := range lack.Short {
		counts = addCount(counts, refusal{CauseShort, p.names[d]}, agents)
	}
	if lack.Nearest >= 0 {
		nearest = p.judge(s, lack.Nearest)
	}
	for _, pool := range lack.WithRoom {
		this := p.judge(s, pool)
		counts = addCount(counts, this.refusal, 1)
		nearest = nearer(nearest, this)
	}
	for _, agent := range survey.severalRoles {
		best := noVerdict
		for _, pool := range agent.pools {
			best = nearer(best, p.judge(s, pool))
		}
		counts = addCount(counts, best.refusal, 1)
		nearest = nearer(nearest, best)
	}
	if survey.anyExcluded >= 0 && nearest.distance > ruleDistance {
		if entry, found := p.withRoom(s.demand, survey.outside)(); found {
			nearest = nearer(nearest, p.judge(s, entry.ID))
		} else if nearest.pool < 0 {
			nearest = p.judge(s, survey.anyExcluded)
		}
	}
	return counts, nearest
}

// judge says why one pool does not take the next task of a shape.
func (p *planner) judge(s *shape, pool int) verdict {
	gap := packing.Gap(p.free[pool], s.demand)
	if refused := p.filterRefusal(s.filter, pool); refused.cause == CauseRole {
		return verdict{refused, pool, gap + roleDistance}
	} else if refused.cause != "" {
		return verdict{refused, pool, gap + ruleDistance}
	}

	task := s.next()
	refused := p.countRefusal(s, pool)
	if refused.cause == "" && task.Allow != nil && !task.Allow(p.candidate(task, pool)) {
		refused = refusal{cause: CauseAllow}
	}
	distance := gap
	if refused.cause != "" {
		distance += ruleDistance
	}
	for d, amount := range s.demand {
		if p.free[pool][d] < amount {
			return verdict{refusal{CauseShort, p.names[d]}, pool, distance}
		}
	}
	if refused.cause != "" {
		return verdict{refused, pool, distance}
	}
	return p.judgeFit(task, pool)
}

// judgeFit says what is wrong with a pool that has the amounts and breaks no rule.
func (p *planner) judgeFit(task *waitingTask, pool int) verdict {
	_, err := p.fit(task, pool)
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

func (p *planner) describeMiss(s *shape, nearest verdict) *Miss {
	pool := &p.pools[nearest.pool]
	miss := &Miss{Agent: pool.agent.Agent, Cause: nearest.cause, Subject: nearest.subject}
	if nearest.cause == CauseNoRole {
		return miss
	}
	_, err := p.fit(s.next(), nearest.pool)
	var short *sdk.FitError
	if !errors.As(err, &short) {
		return miss
	}
	miss.Shortfalls = short.Shortfalls
	labelled := pool.given.Resources().Filter(sdk.Resource.IsLabelled)
	if labelled.IsEmpty() || s.model().home != nil || len(s.labelledNeeds) > 0 {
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
