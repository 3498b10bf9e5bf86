package packing

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetsOfEitherForm(t *testing.T) {
	for _, members := range [][]int{{}, {0}, {3, 64, 999}, everyAgent(40).Members(), everyAgent(1000).Members()} {
		set := SetOf(1000, slices.Clone(members))
		if got := NewSet(1000, set.Has).Members(); !slices.Equal(got, members) || !slices.Equal(set.Members(), members) || set.Len() != len(members) {
			t.Errorf("the set of %v has %v and lists %v", members, got, set.Members())
		}
	}
}

// A few queries take turns, stop early, drop agents and see others change, so each
// relies on what it remembers.
func TestIndexGivesTheAgentsWithRoomInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, agents := range []int{0, 1, 50, 128, 400} {
		free := randomVectors(random, agents, 10)
		rank := func(agent int) float64 { return float64(free[agent][1]) }
		index := NewIndex(free, rank)
		var queries []*Query
		dropped := map[*Query]map[int]bool{}
		for i, demand := range randomVectors(random, 6, 6) {
			query := &Query{Demand: demand, Allowed: NewSet(agents, func(int) bool { return random.IntN(20) < 4*i+1 })}
			if i%3 == 2 {
				query.Within = NewSet(agents, func(agent int) bool { return agent%2 == 0 })
			}
			queries = append(queries, query)
			dropped[query] = map[int]bool{}
		}
		for range 400 {
			query := queries[random.IntN(len(queries))]
			isOut := func(agent int) bool {
				return dropped[query][agent] || free[agent].Times(query.Demand, 1) == 0 || query.Within != nil && agent%2 == 1
			}
			want := slices.DeleteFunc(query.Allowed.Members(), isOut)
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
			count := []int{1, 3, 100, 1000}[random.IntN(4)]

			var got, changed []int
			search := index.Search(query)
			for len(got) < count {
				entry, found := search.Next()
				if !found {
					break
				}
				if !dropped[query][entry.ID] {
					got = append(got, entry.ID)
				}
				switch random.IntN(30) {
				case 0:
					query.Drop(entry.ID)
					dropped[query][entry.ID] = true
				case 1, 2:
					changed = append(changed, entry.ID)
				}
			}
			if !slices.Equal(got, want[:min(count, len(want))]) {
				t.Fatalf("got %v, want the first %d of %v", got, count, want)
			}

			if agents > 0 {
				changed = append(changed, random.IntN(agents))
			}
			for _, agent := range changed {
				copy(free[agent], randomVectors(random, 1, 10)[0])
				index.Update(agent)
				for _, agents := range dropped {
					delete(agents, agent)
				}
			}
		}
	}
}

func TestIndexFindsRoomThatIsGivenBack(t *testing.T) {
	free := NewVectors(200, 2)
	index := NewIndex(free, func(agent int) float64 { return float64(free[agent][1]) })
	free[0][1] = 5
	index.Update(0)
	if entry, found := index.Search(&Query{Demand: Vector{0, 5}}).Next(); !found || entry.ID != 0 {
		t.Errorf("got %v and %t", entry, found)
	}
}

func TestAQueryPassesAnAgentOnlyOnce(t *testing.T) {
	free := slices.Repeat([]Vector{{0, 5}, {5, 0}}, 200)
	free = append(free, Vector{5, 5})
	index := NewIndex(free, func(int) float64 { return 0 })
	query := &Query{Demand: Vector{1, 1}}
	index.Search(query).Next()
	free[0] = Vector{5, 5} // Only a search that looks at it again can know, as there is no update.
	if entry, _ := index.Search(query).Next(); entry.ID != 400 {
		t.Errorf("the second search gives %d", entry.ID)
	}
}

func TestCensusAgreesWithLookingAtEveryAgent(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	free := randomVectors(random, 400, 6)
	census := NewCensus(free, everyAgent(len(free)).Members())
	for _, demand := range randomVectors(random, 4*scansBeforeTree, 8) {
		apart := NewSet(len(free), func(int) bool { return random.IntN(4) == 0 })
		short, gap := make([]int, 3), math.Inf(1)
		var withRoom []int
		for agent, v := range free {
			switch {
			case apart.Has(agent):
			case v.Contains(demand):
				withRoom = append(withRoom, agent)
			default:
				short[firstShort(v, demand)]++
				gap = min(gap, Gap(v, demand))
			}
		}
		got := census.Lack(demand, apart.Members())
		listed := slices.DeleteFunc(census.WithRoom(demand), apart.Has)
		slices.Sort(listed)
		if !slices.Equal(got.Short, short) || got.WithRoom != len(withRoom) || got.Gap != gap ||
			!slices.Equal(listed, withRoom) || got.FirstWithRoom != append(withRoom, -1)[0] {
			t.Fatalf("%v: got %+v, want %v, the gap %v, and room on %v", demand, got, short, gap, withRoom)
		}
	}
}
