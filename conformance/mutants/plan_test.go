package mutants

const planner = "internal/booking/planner/"

var planBugs = []bug{
	// Gang order.
	{"ordered stages start together", planner + "place.go", "if d.job.interpreter != All {", "if d.job.interpreter == NoGap {", "PlanStateMachine"},
	{"a stage settles into the one before", planner + "settle.go", "max(span.Start, s.draft.job.piece(run).End)", "max(span.Start, run.Start)", "PlanStateMachine"},
	{"a stage settles into the one after", planner + "settle.go", "min(span.End, run.Start)", "min(span.End, s.draft.job.piece(run).End)", "PlanStateMachine"},
	{"a chain has holes", planner + "place.go", "return p.chain(d, loose.stageRooms)", "return d.averageAllows(d.runs)", "Plan(StateMachine|Admits)"},

	// Limits and repair.
	{"settling passes the user's average", planner + "settle.go", " && s.draft.averageAllows(s.draft.runs)", "", "PlanStateMachine"},
	{"a booking that has started is moved", planner + "repair_move.go", "b.placed.First.Start < r.started", "b.placed.First.Start < 0", "./sdk/v1/reservation Repair"},
	{"the oldest booking is evicted", planner + "repair.go", "cmp.Compare(b.Order, a.Order)", "cmp.Compare(a.Order, b.Order)", "./sdk/v1/reservation Repair"},

	// Outages and new ends.
	{"an outage evicts a whole recurrence", planner + "repair.go", "b.Request.Period > 0 && len(r.outages) > 0", "b.Request.Period < 0", "./internal/booking/planner ARecurrenceLoses"},
	{"a cancelled outage gives nothing back", planner + "outage.go", "p.regainAll(outage.Span, now)", "p.regainAll(Span{End: outage.Start}, now)", "./internal/booking/planner ARecurrenceLoses"},
	{"outages take more than there is", planner + "outage.go", "min(amounts[dim], capacity)", "max(amounts[dim], capacity)", "PlanOutagesStateMachine"},
	{"an extension overbooks", planner + "end.go", "if end > occurrence.End {", "if end < occurrence.End {", "PlanOutagesStateMachine"},

	{"a running booking loses everything at once", planner + "repair.go", "lesser := r.cutShort(b)", "lesser := b", "./internal/booking/planner KeepsItsResources"},

	// Clock changes.
	{"a repeat ignores the clocks", planner + "request.go", "if r.Zone != nil {", "if r.Days != 0 {", "./internal/booking/planner RepeatsInZones"},
	{"one clock change stands for all", "internal/booking/timeline/clocks.go", "if !seen[string(look)] {", "if len(seen) == 0 {", "./internal/booking/timeline FollowClocks"},
	{"room that is freed stays unseen", "internal/booking/timeline/tree.go", "t.reviseMisfits(span)", "", "./internal/booking/timeline LongBacklog"},

	// Snapshots.
	{"stages load out of order", planner + "restore.go", " && run.Start >= latestEnd", "", "PlanRefusesFalseSnapshots"},
	{"v1 alone ignores the checksum", "sdk/v1/reservation/load.go", "!bytes.Equal(sum[:], sealed.GetSha256())", "bytes.Equal(sum[:], nil)", "PlanRefusesDamagedSnapshots"},

	// The bridge.
	{"a guarantee is never dropped", template + "bridge/bridge.go", "b.guarantees = wanted", "", "./sdk/v1/bridge DropsAtTheEnd"},
	{"a later booking takes from a running one", template + "bridge/bridge.go", "least(rise.amount, room)", "rise.amount", "./sdk/v1/bridge ALaterBooking"},
}
