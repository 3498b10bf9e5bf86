package cluster_test

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/cluster"
	"github.com/allot/allot/generator/internal/template/placement"
)

func capacity(t *testing.T, c *cluster.Cluster, need string, query cluster.Query) *cluster.Capacity {
	t.Helper()
	query.Task = sdk.MustParseRequest(need)
	answer, err := c.Capacity(query)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestCapacityCountsAgentByAgent(t *testing.T) {
	for _, c := range []struct {
		total, need, role string
		count             int
		stop              string
	}{
		{"cpus:7; mem:100", "cpus:2; mem:10", "", 3, "not enough cpus free"},
		{"cpus:4", "cpus:2", "", 2, "nothing is free on the agent"},
		{"cpus:1000", "cpus:0.001", "", 1_000_000, "nothing is free on the agent"},
		{"cpus:8", "cpus:9", "", 0, "the task is larger than the whole agent in cpus"},
		{"cpus:8", "cpus:1; gpus:1", "", 0, "the agent has no gpus"},
		{"cpus:1; cpus(db):8", "cpus:2", "", 0, "too much of the agent's cpus is reserved for other roles"},
		{"cpus:3; cpus(db):8", "cpus:2", "", 1, "what is left of cpus is reserved for other roles"},
		{"cpus:3; cpus(db):8", "cpus:2", "db/eu", 5, "not enough cpus free"},
		{"cpus:8; cpus(db):8", "cpus(*):9", "db", 0, "even when empty, the agent lacks cpus(*):9 (the rest is reserved)"},
		{"cpus:3; cpus(db):3", "cpus(db):1; cpus:1", "db", 3, "nothing is free on the agent"},
		{"cpus:8; ports:[80-90]", "cpus:1; ports:[80-80]", "", 1, "ports:[80-80] is in use"},
		{"cpus:8; ports:[80-90]", "cpus:1; ports:4", "", 2, "not enough ports free"},
		{"disk:50; disk[MOUNT:/a]:100; disk[MOUNT:/b]:100", "disk[MOUNT]:10", "", 2,
			"what is free has too little disk of the kind that the task asks for (the rest is on other disks)"},
		{"disk[PATH:/a]:25; disk[PATH:/b]:25", "disk[PATH]:10", "", 4,
			"what is free has too little disk of the kind that the task asks for (the rest is in smaller pieces)"},
	} {
		got := capacity(t, idle(c.total), c.need, cluster.Query{Role: c.role})
		if got.Count != c.count || got.AtMost != c.count || got.Stops[0].Text != c.stop {
			t.Errorf("%s in %s: got %d to %d, since %s; want %d, since %s", c.need, c.total, got.Count, got.AtMost, got.Stops[0].Text, c.count, c.stop)
		}
	}
}

func TestCapacityIsWhatFittingOneByOneGives(t *testing.T) {
	amount := func(t *rapid.T, name string, least int) sdk.Need {
		return sdk.Need{Name: name, Amount: float64(rapid.IntRange(least, 12).Draw(t, name))}
	}
	c := idle("cpus:31.5; mem:100; mem(db):77; ports:[1-20,30-70]", "cpus(db):40; cpus(web):9; cpus{REV}:50; mem:64; ports(db):[1-99]")
	rapid.Check(t, func(t *rapid.T) {
		task := must(sdk.NewRequest(amount(t, "cpus", 1), amount(t, "mem", 0), amount(t, "ports", 0)))
		role := rapid.SampledFrom([]string{"*", "db", "web"}).Draw(t, "role")
		want := 0
		for _, offer := range must(c.FreeOffers(role)) {
			for fit, err := offer.Fit(task); !errors.As(err, new(*sdk.FitError)); fit, err = fit.Remaining.Fit(task) {
				want++
			}
		}
		if got := must(c.Capacity(cluster.Query{Task: task, Role: role})); got.Count != want {
			t.Fatalf("got %d, want %d", got.Count, want)
		}
	})
}

func TestCapacityHasBoundsWhereTheDumpIsFlat(t *testing.T) {
	// db's task may be using 3 of a1's 4 unreserved cpus, or none of them.
	flat := capacity(t, read(t, stateDump), "cpus:1", cluster.Query{})
	is(t, []any{flat.Count, flat.AtMost, rules(flat.Stops)}, "[6 9 1 short, 1 agent-inactive, 1 reserved]")
	mentions(t, flat.Gaps, "which reservations are in use")
	full := capacity(t, read(t, stateDump, agentsReply()), "cpus:1", cluster.Query{})
	is(t, []any{full.Count, full.AtMost, full.Free, full.Stranded, full.ReservedForOthers}, "[9 9 cpus:9.5 cpus:0.5 cpus:1]")
	silent := capacity(t, read(t, `{"slaves": [{"id": "S", "resources": {"cpus": 4}}]}`), "cpus:1", cluster.Query{})
	is(t, []any{silent.Count, silent.AtMost, rules(silent.Stops)}, "[0 4 1 use-unknown]")

	// A task of eng/web may be using its own reservation, or that of eng.
	nested := capacity(t, read(t, `{"slaves": [{"id": "S", "resources": {"cpus": 4}, "used_resources": {"cpus": 2},
		"unreserved_resources": {}, "reserved_resources": {"eng": {"cpus": 2}, "eng/web": {"cpus": 2}}}],
		"frameworks": [{"id": "F", "role": "eng/web", "tasks": [{"id": "t", "slave_id": "S", "resources": {"cpus": 2}}]}]}`),
		"cpus:1", cluster.Query{Role: "eng"})
	is(t, []any{nested.Count, nested.AtMost}, "[0 2]")

	// Whoever uses these cpus may be using either reservation.
	unattributed := read(t, `{"slaves": [{"id": "S", "resources": {"cpus": 4}, "used_resources": {"cpus": 2},
		"unreserved_resources": {}, "reserved_resources": {"db": {"cpus": 2}, "web": {"cpus": 2}}}]}`)
	for _, role := range []string{"db", "web"} {
		either := capacity(t, unattributed, "cpus:1", cluster.Query{Role: role})
		is(t, []any{role, either.Count, either.AtMost}, "["+role+" 0 2]")
	}
}

func TestCapacityUnderConstraints(t *testing.T) {
	c := read(t, stateDump, agentsReply())
	for where, want := range map[string]string{"rack:IS:r2": "5", "hostname:UNIQUE": "2", "@zone:MAX_PER:3, rack:LIKE:r.": "6", "rack:IS:r9": "0"} {
		is(t, capacity(t, c, "cpus:1", cluster.Query{Where: constraints(where)}).Count, want)
	}
	left := capacity(t, c, "cpus:1", cluster.Query{Without: []placement.Constraints{constraints("@zone:IS:b")}})
	is(t, []any{left.Count, left.Agents, *left.Lost}, "[4 2 {1 1 cpus:8; mem:1000 cpus:2.5; mem:200}]")
	slip := capacity(t, c, "cpu:1", cluster.Query{Without: []placement.Constraints{constraints("@zone:IS:c")}})
	mentions(t, slip.Warnings, `no agent has "cpu"; did you mean "cpus"?`, "no agent meets")
}

func TestQuotaThatIsEnforcedLowersTheCount(t *testing.T) {
	c := read(t, stateDump, agentsReply(), quotaDump, scheduleDump)
	db := capacity(t, c, "cpus:1", cluster.Query{Role: "db"})
	// Its reservation of 4 leaves 2 under the limit, and 1 of the 4 is unused.
	is(t, []any{db.Count, db.Quota[0].Count, db.Quota[0].Enforced, db.Maintenance[0].Count}, "[3 3 true 3]")
	web := capacity(t, c, "cpus:1", cluster.Query{Role: "eng/web"})
	is(t, web.Quota[0].Text, "the limits of eng leave cpus:1.5, which allows 1 task, but Mesos does not hold eng/web to them")

	c = idle("cpus:6", "cpus:4; gpus:1")
	c.Roles = []cluster.Role{guarantee("db", "cpus:7")}
	other := capacity(t, c, "cpus:1", cluster.Query{})
	is(t, []any{other.Count, other.OnGPUAgents, other.Quota[0].Text}, "[3 4 cpus:7 is held back for the guarantees of db, which allows 3 tasks]")
}

func TestCapacityRefuses(t *testing.T) {
	c := read(t, stateDump)
	for need, want := range map[string]string{"cpus:0": "asks for nothing", "cpus:1; level:3": `"level" is an attribute`, "ports:1.5": "whole numbers"} {
		_, err := c.Capacity(cluster.Query{Task: sdk.MustParseRequest(need)})
		mentions(t, err, want)
	}
	_, err := c.Capacity(cluster.Query{Task: sdk.MustParseRequest("cpus:1"), Role: "a b"})
	mentions(t, err, "white space")
}
