package packing

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func everyAgent(agents int) *Set { return NewSet(agents, func(int) bool { return true }) }

// problemOf returns a problem whose tasks may all use every agent.
func problemOf(free []Vector, shapes ...Shape) Problem {
	all := everyAgent(len(free))
	for i := range shapes {
		shapes[i].Allowed = cmp.Or(shapes[i].Allowed, all)
	}
	return Problem{Free: free, InUse: make([]bool, len(free)), Shapes: shapes}
}

// check fails on an illegal answer. It returns the tasks placed and the agents that got any.
func check(t *testing.T, problem Problem, answer [][]int) (tasks, agents int) {
	t.Helper()
	counts := make([]int, len(problem.Shapes))
	for agent, shapes := range answer {
		left := slices.Clone(problem.Free[agent])
		for _, shape := range shapes {
			counts[shape]++
			left.Sub(problem.Shapes[shape].Demand)
			if slices.Min(left) < 0 || !problem.Shapes[shape].Allowed.Has(agent) || counts[shape] > problem.Shapes[shape].Count {
				t.Fatalf("agent %d cannot hold the shapes %v", agent, shapes)
			}
		}
		tasks += len(shapes)
		agents += min(len(shapes), 1)
	}
	return tasks, agents
}

func TestPackFindsTheBestOfSmallProblems(t *testing.T) {
	ten := Vector{0, 10}
	for name, c := range map[string]struct {
		problem Problem
		want    [][]int // It has the cpus of each agent's tasks.
	}{
		"largest first would need three agents": {
			problemOf([]Vector{ten, ten, ten}, Shape{Demand: Vector{0, 4}, Count: 2}, Shape{Demand: Vector{0, 3}, Count: 4}),
			[][]int{nil, {3, 3, 4}, {3, 3, 4}},
		},
		"a task without gpus leaves a gpu agent alone": {
			problemOf([]Vector{{4, 64}, ten}, Shape{Demand: Vector{0, 8}, Count: 1}),
			[][]int{nil, {8}},
		},
		"of too many tasks, those that use the most": {
			problemOf([]Vector{{2, 10}}, Shape{Demand: Vector{1, 1}, Count: 2}, Shape{Demand: Vector{1, 9}, Count: 2}),
			[][]int{{1, 9}},
		},
		"a confined task gets its agent": {
			problemOf([]Vector{{0, 11}, ten, {0, 1}}, Shape{Demand: ten, Count: 1},
				Shape{Demand: Vector{0, 9}, Count: 1, Allowed: NewSet(3, func(agent int) bool { return agent == 0 })}),
			[][]int{{9}, {10}, nil},
		},
	} {
		answer := Pack(c.problem)
		check(t, c.problem, answer)
		got := make([][]int, len(answer))
		for agent, shapes := range answer {
			for _, shape := range shapes {
				got[agent] = append(got[agent], int(c.problem.Shapes[shape].Demand[1]))
			}
			slices.Sort(got[agent])
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPackPrefersAgentsInUseAndThenSmallOnes(t *testing.T) {
	problem := problemOf([]Vector{{8, 96}, {1, 8}, {2, 16}}, Shape{Demand: Vector{1, 4}, Count: 1})
	problem.Final = true
	if answer := Pack(problem); len(answer[1]) != 1 {
		t.Errorf("got %v, want the smallest agent", answer)
	}
	problem.InUse[2] = true
	if answer := Pack(problem); len(answer[2]) != 1 {
		t.Errorf("got %v, want the agent in use", answer)
	}
}

// The tasks are made by cutting up agents, so a perfect packing is known to exist.
func TestPackComesCloseToAPerfectPacking(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var shapes []Shape
	for range 100 {
		left := Vector{8, 9600, 4000}
		for range 7 {
			piece := Vector{1, 300 + random.Int64N(2*left[1]/left[0]-600)/2 + left[1]/left[0]/2 - 150, 100 + random.Int64N(400)}
			left.Sub(piece)
			shapes = append(shapes, Shape{Demand: piece, Count: 1})
		}
		shapes = append(shapes, Shape{Demand: left, Count: 1})
	}
	for _, agents := range []int{200, 101, 80} {
		problem := problemOf(slices.Repeat([]Vector{{8, 9600, 4000}}, agents), slices.Clone(shapes)...)
		answer := Pack(problem)
		tasks, used := check(t, problem, answer)
		if used > 103 || tasks < min(agents, 100)*8*97/100 {
			t.Errorf("of %d agents, %d hold %d tasks", agents, used, tasks)
		}
		if agents == 80 && !reflect.DeepEqual(answer, Pack(problem)) {
			t.Error("a second run gives another answer")
		}
	}
}

func randomVectors(random *rand.Rand, count int, most int64) []Vector {
	vectors := NewVectors(count, 3)
	for _, v := range vectors {
		for d := range v {
			v[d] = random.Int64N(most)
		}
	}
	return vectors
}

func TestPackIsLegalOnRandomProblems(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 150 {
		free := randomVectors(random, random.IntN(8), 20)
		var shapes []Shape
		for _, demand := range randomVectors(random, random.IntN(5), 6) {
			shapes = append(shapes, Shape{demand, 1 + random.IntN(4), NewSet(len(free), func(int) bool { return random.IntN(4) > 0 })})
		}
		problem := problemOf(free, shapes...)
		problem.Final = true
		for agent := range free {
			problem.InUse[agent] = random.IntN(4) == 0
		}
		check(t, problem, Pack(problem))
	}
}

func TestPackFindsTheTasksThatArePinnedToEachAgent(t *testing.T) {
	const agents = 1000
	problem := problemOf(slices.Repeat([]Vector{{0, 4}}, agents))
	for agent := range agents {
		problem.Shapes = append(problem.Shapes, Shape{Vector{0, 1}, 5, SetOf(agents, []int{agent})})
	}
	if tasks, _ := check(t, problem, Pack(problem)); tasks != 4*agents {
		t.Errorf("%d tasks are placed, want %d", tasks, 4*agents)
	}
}
