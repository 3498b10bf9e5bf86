package constraint

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/internal/place/ranking"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"": "[]",
		"\ufeff rack : MAX_PER : 2 ,\r\n\r\nhostname:UNIQUE\r\n": "[rack:MAX_PER:2 hostname:UNIQUE]",
		`a\:b:LIKE:x\,y`:                        `[a\:b:LIKE:x\,y]`,
		"r:LIKE:a{1,2},r:CLUSTER:[1-2,5-9]":     "[r:LIKE:a{1,2} r:CLUSTER:[1-2,5-9]]",
		`["r","GROUP_BY","3"]`:                  "[r:GROUP_BY:3]",
		`["r:UNIQUE",["s","IS","1.50"]]`:        "[r:UNIQUE s:IS:1.50]",
		`{"fieldName":"r","operator":"UNIQUE"}`: "[r:UNIQUE]",
	} {
		rules, err := Parse(text)
		if got := fmt.Sprint(rules); err != nil || got != want {
			t.Errorf("%q: got %s and the error %v, want %s", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"rack":                   "expected FIELD:OPERATOR",
		":UNIQUE":                "no field",
		"@rack:UNIQUE":           "none of @hostname",
		"r:NEAR":                 "none of UNIQUE",
		"r:UNIQUE:1":             "takes no value",
		"r:MAX_PER":              "whole number",
		"r:GROUP_BY:x":           "whole number",
		"r:MAX_SKEW:0":           "from 1",
		"r:MAX_SKEW:1:0":         "number of values",
		"r:LIKE":                 "needs a regular expression",
		"r:LIKE:(?=a)":           "Go's syntax",
		"r:IS:a b":               "letters, digits",
		`[["r","MAX_PER",2]]`:    "three strings",
		`[{"field":"r"}]`:        "a key other than",
		`[["r","UNIQUE"]`:        "unexpected end",
		`["r:UNIQUE,s:UNIQUE"]`:  "expected one constraint",
		strings.Repeat(" ", 2e6): "past the limit",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: the error is %v, want %q", text, err, want)
		}
	}
}

// columnsFor gives agent i the zone i/4, the rack i/2 and the host i.
func columnsFor(t *testing.T, text string, agents int) ([]*Rule, []*Column) {
	t.Helper()
	rules, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var columns []*Column
	for _, rule := range rules {
		width := map[string]int{"zone": 4, "rack": 2, "host": 1}[rule.Field]
		columns = append(columns, NewColumn(agents, func(agent int) Value { return Value{fmt.Sprint(agent / width), true} }))
	}
	return rules, columns
}

func TestDistribute(t *testing.T) {
	room := []int{9, 9, 1, 0, 3, 2, 9, 9}
	for text, want := range map[string]int{
		"":                                        42,
		"host:UNIQUE":                             7,
		"rack:MAX_PER:4":                          13,
		"rack:MAX_PER:4,zone:MAX_PER:6":           11,
		"rack:GROUP_BY":                           7,
		"rack:GROUP_BY:5":                         4,
		"rack:MAX_SKEW:3":                         13,
		"host:MAX_SKEW:1":                         7,
		"zone:GROUP_BY,host:MAX_PER:2":            11,
		"rack:MAX_SKEW:1,zone:MAX_PER:3":          6,
		"zone:CLUSTER":                            23,
		"rack:CLUSTER,host:MAX_PER:3":             6,
		"zone:IS:1,rack:UNLIKE:3":                 5,
		"zone:LIKE:1,rack:GROUP_BY,host:GROUP_BY": 11,
	} {
		rules, columns := columnsFor(t, text, len(room))
		shares, err := Distribute(rules, columns, room)
		total := 0
		for agent, share := range shares {
			total += share.Count
			if share.Count > room[agent] || share.Count < room[agent] && share.StoppedBy == nil {
				t.Errorf("%s: agent %d with room for %d gets %v", text, agent, room[agent], share)
			}
		}
		if err != nil || total != want {
			t.Errorf("%s: got %d tasks and the error %v, want %d", text, total, err, want)
		}
	}
}

func TestQueueGivesAllowedAgentsUntilThereIsNone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	choices := []string{"zone:GROUP_BY", "rack:GROUP_BY:3", "host:GROUP_BY", "rack:MAX_SKEW:2", "zone:MAX_PER:9", "host:MAX_PER:2", "zone:CLUSTER"}
	for range 500 {
		text := choices[random.IntN(len(choices))] + "," + choices[random.IntN(len(choices))]
		agents := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
		rules, columns := columnsFor(t, text, len(agents))
		var counters []*Counter
		for i, rule := range rules {
			counters = append(counters, &Counter{Rule: rule, Column: columns[i], Tally: &Tally{}, Eligible: columns[i].CodesOf(agents)})
		}
		var source ranking.Heap
		var room []int
		for _, agent := range agents {
			room = append(room, 1+random.IntN(5))
			source.Push(ranking.Entry{Rank: random.Float64(), ID: agent})
		}
		bound := counters[0].Bound(agents, room)

		queue := NewQueue(counters, source.Pop)
		for agent, found := queue.Next(); found; agent, found = queue.Next() {
			bound--
			if rule := FirstRefusal(counters, agent); rule != nil || bound < 0 {
				t.Fatalf("%s: agent %d breaks %v, or the bound by %d", text, agent, rule, -bound)
			}
			for _, counter := range counters {
				counter.Tally.Add(counter.Column.Codes[agent], 1)
			}
			room[agent]--
			if room[agent] > 0 {
				queue.Return(ranking.Entry{Rank: random.Float64(), ID: agent})
			}
		}
		if slices.ContainsFunc(agents, func(agent int) bool { return room[agent] > 0 && FirstRefusal(counters, agent) == nil }) {
			t.Fatalf("%s: the queue ended with the room %v", text, room)
		}
	}
}

func TestTallyTakesTasksBack(t *testing.T) {
	rules, columns := columnsFor(t, "host:MAX_SKEW:1", 2)
	counter := Counter{Rule: rules[0], Column: columns[0], Tally: &Tally{}, Eligible: columns[0].Codes}
	counter.Tally.Add(1, 1)
	counter.Tally.Add(2, 1)
	before := counter.Allows(0)
	counter.Tally.Add(2, -1)
	if !before || counter.Allows(0) {
		t.Errorf("the first host is allowed: %v at 1/1, and %v at 1/0", before, counter.Allows(0))
	}
}

// drawCounters returns counters for two rules over some agents, and the text of the rules.
func drawCounters(t *testing.T, random *rand.Rand, agents int) ([]*Counter, string) {
	choices := []string{"zone:GROUP_BY", "rack:GROUP_BY:3", "rack:MAX_SKEW:2", "zone:MAX_PER:3", "host:UNIQUE", "zone:CLUSTER"}
	text := choices[random.IntN(len(choices))] + "," + choices[random.IntN(len(choices))]
	rules, columns := columnsFor(t, text, agents)
	var counters []*Counter
	for i, rule := range rules {
		eligible := slices.Compact(slices.Clone(columns[i].Codes))
		counters = append(counters, &Counter{Rule: rule, Column: columns[i], Tally: &Tally{}, Eligible: eligible})
	}
	return counters, text
}

func TestAQueueByValueGivesTheSameAgents(t *testing.T) {
	const agents = 24
	for seed := range uint64(200) {
		var runs [2][]int
		for run := range runs {
			random := rand.New(rand.NewPCG(seed, 1))
			counters, _ := drawCounters(t, random, agents)
			var all ranking.Heap
			byValue := make([]ranking.Heap, len(counters[1].Column.Values))
			for agent := range agents {
				entry := ranking.Entry{Rank: random.Float64(), ID: agent}
				all.Push(entry)
				byValue[counters[1].Column.Codes[agent]].Push(entry)
			}
			queue := NewQueue(counters, all.Pop)
			if run == 1 {
				var sources []Source
				for code := range byValue {
					sources = append(sources, byValue[code].Pop)
				}
				queue = NewQueueByValue(counters, counters[1], sources)
			}
			for agent, found := queue.Next(); found; agent, found = queue.Next() {
				runs[run] = append(runs[run], agent)
				for _, counter := range counters {
					counter.Tally.Add(counter.Column.Codes[agent], 1)
				}
				if random.IntN(2) == 0 {
					queue.Return(ranking.Entry{Rank: random.Float64(), ID: agent})
				}
			}
		}
		if !slices.Equal(runs[0], runs[1]) {
			t.Fatalf("seed %d: got %v, want %v", seed, runs[1], runs[0])
		}
	}
}

func TestBlameIsTheFirstRefusal(t *testing.T) {
	const agents = 24
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		counters, text := drawCounters(t, random, agents)
		for range random.IntN(20) {
			agent := random.IntN(agents)
			for _, counter := range counters {
				counter.Tally.Add(counter.Column.Codes[agent], 1)
			}
		}
		blamed, exceptions := Blame(counters, agents)
		for agent := range agents {
			if rule := FirstRefusal(counters, agent); rule != nil && rule != blamed && !slices.Contains(exceptions, agent) {
				t.Fatalf("%s: agent %d breaks %v, but %v is blamed", text, agent, rule, blamed)
			}
		}
		if rule, _ := Blame(counters, len(exceptions)-1); len(exceptions) > 0 && rule != nil {
			t.Fatalf("%s: %v is blamed past the limit", text, rule)
		}
	}
}

func TestNamedAgentsAreThoseThatMatch(t *testing.T) {
	for text, want := range map[string][]int{
		"rack:is:1": {2, 3}, "rack:CLUSTER:9": {}, "host:LIKE:5|1|5|x": {1, 5}, "host:LIKE:1|.": nil, "host:UNLIKE:1": nil, "zone:LIKE:0|1": nil,
	} {
		rules, columns := columnsFor(t, text, 8)
		if got, found := columns[0].Named(rules[0], 4); !slices.Equal(got, want) || found != (want != nil) {
			t.Errorf("%s: got %v and %t, want %v", text, got, found, want)
		}
	}
}

func TestCapacityOfManyValues(t *testing.T) {
	rules, columns := columnsFor(t, "host:MAX_PER:2", 40)
	counter := Counter{Rule: rules[0], Column: columns[0], Tally: &Tally{}}
	for _, tasks := range []int{2, -1} {
		for _, code := range columns[0].Codes[:30] {
			counter.Tally.Add(code, tasks)
		}
	}
	if all, some := counter.Capacity(100), counter.Capacity(7); all != 50 || some != 7 {
		t.Errorf("got %d and %d, want 50 and 7", all, some)
	}
}
