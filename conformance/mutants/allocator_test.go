package mutants

const (
	allocator = template + "allocator/"
	quota     = "internal/fair/quota/cycle.go"
)

var allocatorBugs = []bug{
	// Headroom and quota.
	{"idle reservations count as headroom", quota, "room.Sub(&idleReserved)", "", "AllocatorStateMachine"},
	{"revocable resources count as headroom", quota, "room.Sub(&l.freeRevocable)", "", "AllocatorStateMachine"},
	{"nothing is held back for guarantees", quota, "fixed.Sub(c.Room.Get(name), c.Need.Get(name))", "c.Room.Get(name)", "AllocatorStateMachine"},
	{"a met guarantee still holds headroom", quota, "c.Need.Sub(owed)", "", "AllocatorStateMachine"},
	{"the same headroom is granted twice", quota, "c.Room.Sub(plain)", "", "AllocatorStateMachine"},
	{"a child eats its sibling's guarantee", quota, "min(underLimit, owed+spare)", "max(underLimit, min(underLimit, owed+spare))", "NestedQuotaStateMachine"},
	{"a parent's guarantee serves nobody below it", quota, "owed.Add(&account.open)", "owed.Add(&account.open)\nbreak", "NestedQuotaStateMachine"},

	// Shared volumes and filters.
	{"in v0 alone an offered shared volume is no longer free", "sdk/v0/allocator/portion.go", "free.Sub(p.resources.NonShared())", "free.Sub(p.resources)", "AllocatorStateMachine"},
	{"every copy is charged", "internal/fair/sharing/sharing.go", "volumes.Count(one) == 0", "volumes.Count(one) >= 0", "AllocatorStateMachine"},
	{"a filter misses a part", allocator + "filter.go", "refused.Contains(offer)", "refused.Equal(offer)", "AllocatorStateMachine"},
	{"a short refusal replaces a long one", allocator + "filter.go", "!f.until.Before(other.until) && ", "", "AllocatorStateMachine"},
	{"a sketch hides a filter", allocator + "filter_sketch.go", "s.lacking&^other.lacking == 0", "s.lacking == other.lacking", "./generator/internal/template/allocator PlainList"},
	{"an offer that was declined in part counts as whole", allocator + "holding.go", "without(h.parts[from], resources)\n\th.isAsOffered = false", "without(h.parts[from], resources)", "./generator/internal/template/allocator AnsweredOnce"},

	// The sorter.
	{"weight multiplies a share", "internal/fair/drf/node.go", "fairTotal) / node.weight", "fairTotal) * node.weight", "SorterStateMachine"},
	{"a tie goes to who had most turns", "internal/fair/drf/siblings.go", "n.rank.count < sibling.rank.count", "n.rank.count > sibling.rank.count", "SorterStateMachine"},
	{"excluded names count", "internal/fair/drf/tree.go", "total.Without(t.Excluded)", "total.Without(nil)", "SorterStateMachine"},
}
