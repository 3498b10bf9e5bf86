package mutants

const planner = "internal/planner/"

var planBugs = []bug{
	// Gang order.
	{"ordered stages start together", planner + "search.go", "if s.interpreter != All {\n\t\t\tfrom", "if s.interpreter == NoGap {\n\t\t\tfrom", "PlanStateMachine"},
	{"a stage settles into the one before", planner + "settle.go", "max(lo, s.piece(run).End)", "max(lo, run.Start)", "PlanStateMachine"},
	{"a stage settles into the one after", planner + "settle.go", "min(hi, run.Start)", "min(hi, s.piece(run).End)", "PlanStateMachine"},
	{"a chain has holes", planner + "chain.go", "p.solid = true", "", "Plan(StateMachine|Admits)"},

	// Limits and repair.
	{"settling passes the user's average", planner + "settle.go", " && s.allowed(s.runs)", "", "PlanStateMachine"},
	{"a booking that has started is moved", planner + "repair.go", "b.load.Start < r.now", "b.load.Start < 0", "Plan(Repair|StateMachine)"},
	{"the oldest booking is evicted", planner + "repair.go", "cmp.Compare(b.age, a.age)", "cmp.Compare(a.age, b.age)", "PlanRepair"},

	// Snapshots.
	{"stages load out of order", planner + "restore.go", " && run.Start >= end", "", "PlanRefusesFalseSnapshots"},
	{"v1 alone ignores the checksum", "sdk/v1/reservation/load.go", "!bytes.Equal(sum[:], snapshot.GetSha256())", "bytes.Equal(sum[:], nil)", "PlanRefusesDamagedSnapshots"},
}
