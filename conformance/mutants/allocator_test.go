package mutants

const allocator = template + "allocator/"

var allocatorBugs = []bug{
	// Headroom and quota.
	{"idle reservations count as headroom", allocator + "roles.go", "h.room.Sub(&idleReserved)", "", "AllocatorStateMachine"},
	{"revocable resources count as headroom", allocator + "roles.go", "h.room.Sub(&a.books.freeRevocable)", "", "AllocatorStateMachine"},
	{"nothing is held back for guarantees", allocator + "roles.go", "spare.Sub(&h.need)", "", "AllocatorStateMachine"},
	{"a met guarantee still holds headroom", allocator + "grant.go", "c.need.Sub(&c.candidate.core)", "", "AllocatorStateMachine"},
	{"v0 alone grants the same headroom twice", "sdk/v0/allocator/grant.go", "c.room.Sub(plain)", "", "AllocatorStateMachine"},

	// Shared volumes and filters.
	{"an offered shared volume is no longer free", allocator + "grant.go", "taken = grant.NonShared()", "", "AllocatorStateMachine"},
	{"every copy is charged", allocator + "charge.go", "volumes.Count(one) == 0", "volumes.Count(one) >= 0", "AllocatorStateMachine"},
	{"a filter misses a part", allocator + "filter.go", "f.refused.Contains(offer)", "f.refused.Equal(offer)", "AllocatorStateMachine"},
	{"a quiet agent sleeps past a filter's end", allocator + "filter.go", "g.filtered, g.quiet = false, 0", "g.filtered = false", "AllocatorStateMachine"},

	// The sorter.
	{"weight multiplies a share", "internal/drf/node.go", "LargestRatio(&t.basis) / n.weight", "LargestRatio(&t.basis) * n.weight", "SorterStateMachine"},
	{"a tie goes to who had most turns", "internal/drf/siblings.go", "n.rank.count < o.rank.count", "n.rank.count > o.rank.count", "SorterStateMachine"},
	{"excluded names count", "internal/drf/tree.go", "total.Without(t.Excluded)", "total.Without(nil)", "SorterStateMachine"},
}
