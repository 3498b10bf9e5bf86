package packing

import (
	"slices"
	"testing"
)

func TestChooseGangsSpendsAScarceAgentWhereItPlacesTheMost(t *testing.T) {
	// Agent 0 has room for four tasks that can run nowhere else.
	free := []Vector{{0, 4}, {0, 20}, {0, 20}}
	problem := Problem{Free: free, Shapes: []Shape{
		{Demand: Vector{0, 1}, Allowed: SetOf(3, []int{0})},
		{Demand: Vector{0, 5}, Allowed: everyAgent(3)},
		{Demand: Vector{1, 1}, Allowed: everyAgent(3)},
	}}
	greedy, modest, hopeless := Gang{{0, 4}}, Gang{{0, 1}, {1, 2}}, Gang{{1, 1}, {2, 1}}
	chosen, others := ChooseGangs(problem, []Gang{hopeless, greedy, modest, modest, modest, modest, modest})
	if !slices.Equal(chosen, []int{2, 3, 4, 5}) || len(others) != 3 || others[2] != 0 {
		t.Errorf("got %v, and then %v", chosen, others)
	}
	if chosen, _ := ChooseGangs(Problem{Shapes: []Shape{{Demand: Vector{1}, Allowed: SetOf(0, nil)}}}, []Gang{{{0, 1}}}); chosen != nil {
		t.Errorf("with no agents, %v are chosen", chosen)
	}
}
