package sdk

import (
	"cmp"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
)

// A fitting is the state of one fit. It works on one name at a time.
type fitting struct {
	*terms
	group     *group        // the name's
	offered   []entry       // the group's entries, as they were; some may be empty
	left      []entry       // the same, less what is taken
	valueType pb.Value_Type // of the entries that the name is met from

	taken [2][]part // by owner, in any order
	disks []Resource
	short []Shortfall
}

// A part is some of the entry at a place in the offer.
type part struct {
	at int
	value
}

// fit meets needs, which are in the order of compareNeeds.
func (o Offer) fit(needs []need) (Fit, error) {
	left := slices.Clone(o.entries)
	f := fitting{terms: o.given(), taken: [2][]part{forTask: make([]part, 0, 2*len(needs))}}
	for len(needs) > 0 {
		n := 1
		for n < len(needs) && needs[n].name == needs[0].name {
			n++
		}
		f.group = f.terms.group(needs[0].name)
		f.taken[forTask] = slices.Grow(f.taken[forTask], len(f.group.ranked))
		f.offered, f.left = o.entries[f.group.begin:f.group.end], left[f.group.begin:f.group.end]
		if err := f.meet(needs[:n]); err != nil {
			return Fit{Remaining: o}, err
		}
		needs = needs[n:]
	}
	if f.short != nil {
		return Fit{Remaining: o}, &FitError{Shortfalls: f.short}
	}
	return Fit{Taken: o.sum(f.taken[forTask]), Disks: f.disks, Executor: o.sum(f.taken[forExecutor]), Remaining: Offer{left, o.terms}}, nil
}

func (o Offer) sum(parts []part) Resources {
	slices.SortFunc(parts, func(a, b part) int { return a.at - b.at })
	entries := make([]entry, len(parts))
	for i, p := range parts {
		entries[i] = entry{o.entries[p.at].kind, p.value}
	}
	return coalesce(entries)
}

// meet takes what the needs of one name ask for, or notes their shortfalls.
func (f *fitting) meet(needs []need) error {
	if f.chooseType(&needs[0]); f.valueType != pb.Value_SCALAR {
		return f.meetMembers(needs)
	}
	if needs[0].oneDisk {
		f.meetDisks(needs)
		return nil
	}
	for i := range needs {
		f.meetScalar(&needs[i])
	}
	return nil
}

// chooseType settles what a plain amount counts. If the offer has a name with
// several types of value, that is the type with the most within reach.
func (f *fitting) chooseType(first *need) {
	var known bool
	if f.valueType, known = first.valueType(); known || len(f.offered) == 0 {
		return
	}
	best := f.offered[0].kind.valueType
	if f.group.mixed {
		var most int64
		for _, f.valueType = range [...]pb.Value_Type{pb.Value_SCALAR, pb.Value_RANGES, pb.Value_SET} {
			if n := f.reachable(first); n > most {
				best, most = f.valueType, n
			}
		}
	}
	f.valueType = best
}

func (f *fitting) meetScalar(n *need) {
	var buf [8]candidate
	lacking := n.n
	for _, c := range f.candidates(buf[:0], n) {
		amount := min(lacking, f.left[c.index].n)
		f.take(n, c, value{n: amount})
		if lacking -= amount; lacking == 0 {
			return
		}
	}
	f.fallShort(n, n.n-lacking, value{})
}

// take moves some of an entry to n's owner.
func (f *fitting) take(n *need, c candidate, v value) {
	f.taken[n.owner] = append(f.taken[n.owner], part{f.group.begin + int(c.index), v})
	if e := &f.left[c.index]; c.plain || !e.kind.isShared() {
		e.value = e.minus(v)
	}
}

// candidates appends the entries that n may take from, the most preferred first.
func (f *fitting) candidates(list []candidate, n *need) []candidate {
	list = slices.Grow(list, len(f.group.ranked))
	for _, c := range f.group.ranked {
		if !f.left[c.index].isEmpty() && f.obstacle(n, c) == "" {
			list = append(list, c)
		}
	}
	if f.policy.Prefer != nil {
		slices.SortFunc(list, func(a, b candidate) int { return cmp.Or(f.prefer(a, b), int(a.index-b.index)) })
	}
	return list
}

// prefer is negative if a is to be used before b, and zero if they are alike.
func (f *fitting) prefer(a, b candidate) int {
	if f.policy.Prefer != nil {
		if order := f.policy.Prefer(f.offered[a.index].resource(), f.offered[b.index].resource()); order != 0 {
			return order
		}
	}
	return int(b.depth - a.depth)
}

// reachable returns the quantity left that n may take from.
func (f *fitting) reachable(n *need) int64 {
	var total int64
	for _, c := range f.candidates(nil, n) {
		total = fixed.Add(total, f.left[c.index].total())
	}
	return total
}

// obstacle returns the first thing that keeps n from an entry, or "".
func (f *fitting) obstacle(n *need, c candidate) Obstacle {
	if c.plain && n.isPlain() && !f.group.mixed && f.policy.Allow == nil {
		return "" // without a trip to the kind, which in a large offer misses the cache
	}
	k := f.offered[c.index].kind
	switch {
	case k.valueType != f.valueType:
		return ObstacleType
	case n.role != "" && n.role != k.role, !c.reached:
		return ObstacleRole
	case k.isRevocable() && !n.revocable:
		return ObstacleRevocable
	case !k.isRevocable() && n.revocable:
		return ObstacleNotRevocable
	}
	if k.msg.Disk != nil || n.oneDisk {
		if obstacle := diskObstacle(n, k); obstacle != "" {
			return obstacle
		}
	}
	if f.policy.Allow != nil && !f.policy.Allow(f.offered[c.index].resource()) {
		return ObstaclePolicy
	}
	return ""
}
