package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/ranking"
)

// A choice is a pool with all that decides how much a task wants it.
type choice struct {
	pool int
	// penalty is for an agent that the task avoids, and score is from its Prefer.
	penalty     int
	score, rank float64
}

func bestChoiceFirst(a, b choice) int {
	return cmp.Or(a.penalty-b.penalty, cmp.Compare(b.score, a.score), cmp.Compare(a.rank, b.rank))
}

func (r *ranker) choiceOf(task *waitingTask, pool int) choice {
	c := choice{pool: pool, penalty: task.avoid.penalty(r.pools.list[pool].agent.ID), rank: r.rank(pool)}
	if task.Prefer != nil {
		c.score = task.Prefer(r.pools.candidate(task, pool))
	}
	if math.IsNaN(c.score) {
		c.score = math.Inf(-1)
	}
	return c
}

// byPreference gives the pools that a task wants most first, and those by their rank.
func (r *ranker) byPreference(s *shape, within []int) constraint.Source {
	var choices []choice
	for _, pool := range within {
		if r.pools.hasRoom(s, pool) {
			choices = append(choices, r.choiceOf(s.next(), pool))
		}
	}
	// Most tasks take the first pool, so the others are sorted only when they are asked for.
	given := 0
	return func() (ranking.Entry, bool) {
		if given == len(choices) {
			return ranking.Entry{}, false
		}
		switch given {
		case 0:
			at := slices.Index(choices, slices.MinFunc(choices, bestChoiceFirst))
			choices[0], choices[at] = choices[at], choices[0]
		case 1:
			slices.SortFunc(choices[1:], func(a, b choice) int { return cmp.Or(bestChoiceFirst(a, b), a.pool-b.pool) })
		}
		given++
		return ranking.Entry{Rank: float64(given), ID: choices[given-1].pool}, true
	}
}
