package sdk

import (
	"cmp"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	roles "github.com/allot/allot/internal/value/role"
)

// A fitting is the state of one fit. It works on one name at a time.
type fitting struct {
	*terms

	// group is the offer's entries of the name.
	group *group
	// offered is those entries as they were before the fit. Some may be empty.
	offered []entry
	// left is the same entries, less what has been taken.
	left []entry
	// valueType is the type of the entries that the name is met from.
	valueType pb.Value_Type
	// demand says for each entry how many of the name's later needs could use
	// it. It is nil unless there are several needs, and one of them has labels.
	demand []int

	// taken is what the task and the executor have taken, in any order.
	taken      [2][]part
	disks      []Resource
	shortfalls []Shortfall
}

// A part is some of the entry at a position in the offer.
type part struct {
	position int
	entry
}

// fit meets needs, which are in the order of compareNeeds.
func (o Offer) fit(needs []need) (Fit, error) {
	o = o.settled()
	left := slices.Clone(o.entries)
	f := fitting{terms: o.given()}
	f.taken[forTask] = make([]part, 0, 2*len(needs))
	for len(needs) > 0 {
		name := needs[0].name
		count := 1
		for count < len(needs) && needs[count].name == name {
			count++
		}
		f.selectGroup(f.terms.group(name), o.entries, left)
		f.taken[forTask] = slices.Grow(f.taken[forTask], len(f.group.ranked))
		if err := f.meet(needs[:count]); err != nil {
			return Fit{Remaining: o}, err
		}
		needs = needs[count:]
	}
	if f.shortfalls != nil {
		return Fit{Remaining: o}, &FitError{Shortfalls: f.shortfalls}
	}
	fit := Fit{
		Taken:     sumParts(f.taken[forTask]),
		Disks:     f.disks,
		Executor:  sumParts(f.taken[forExecutor]),
		Remaining: Offer{left, o.terms},
	}
	if len(fit.Disks) > 0 {
		fit.Remaining = fit.Remaining.remembering(fit.Taken.Add(fit.Executor))
	}
	return fit, nil
}

// selectGroup turns to the entries of one name, among those of the whole offer.
func (f *fitting) selectGroup(g *group, offered, left []entry) {
	f.group = g
	f.offered = offered[g.begin:g.end]
	f.left = left[g.begin:g.end]
	f.demand = nil
}

func sumParts(parts []part) Resources {
	slices.SortFunc(parts, func(a, b part) int { return a.position - b.position })
	entries := make([]entry, len(parts))
	for i := range parts {
		entries[i] = parts[i].entry
	}
	return coalesce(entries)
}

// meet takes what the needs of one name ask for, or notes their shortfalls.
func (f *fitting) meet(needs []need) error {
	f.chooseType(&needs[0])
	switch {
	case f.valueType != pb.Value_SCALAR:
		return f.meetMembers(needs)
	case needs[0].oneDisk:
		f.meetDisks(needs)
	default:
		f.meetScalars(needs)
	}
	return nil
}

// chooseType settles what an amount counts. If the offer has a name with
// several types of value, that is the type with the most within reach.
func (f *fitting) chooseType(first *need) {
	valueType, known := first.valueType()
	if known || len(f.offered) == 0 {
		f.valueType = valueType
		return
	}
	best := f.offered[0].kind.valueType
	if f.group.mixedTypes {
		var most int64
		for _, valueType := range [...]pb.Value_Type{pb.Value_SCALAR, pb.Value_RANGES, pb.Value_SET} {
			f.valueType = valueType
			if amount := f.reachable(first); amount > most {
				best, most = valueType, amount
			}
		}
	}
	f.valueType = best
}

// countDemand fills in f.demand. Needs without labels can do without it: what
// one of them admits is all or none of what a later one does.
func (f *fitting) countDemand(needs []need) {
	if len(needs) < 2 || !slices.ContainsFunc(needs, func(n need) bool { return n.labels != nil }) {
		return
	}
	f.demand = make([]int, len(f.offered))
	for i := range needs {
		f.addDemand(&needs[i], 1)
	}
}

// addDemand changes the demand for each entry that n could use.
func (f *fitting) addDemand(n *need, change int) {
	if f.demand == nil {
		return
	}
	for _, c := range f.group.ranked {
		if !f.offered[c.index].isEmpty() && f.obstacle(n, c) == "" {
			f.demand[c.index] += change
		}
	}
}

func (f *fitting) meetScalars(needs []need) {
	f.countDemand(needs)
	for i := range needs {
		f.addDemand(&needs[i], -1)
		f.meetScalar(&needs[i])
	}
}

func (f *fitting) meetScalar(n *need) {
	var buffer [8]candidate
	lacking := n.n
	for _, c := range f.candidates(buffer[:0], n) {
		left := &f.left[c.index]
		amount := min(lacking, left.n)
		f.take(n, c, entry{left.kind, value{n: amount}})
		lacking -= amount
		if lacking == 0 {
			return
		}
	}
	f.fallShort(n, n.n-lacking, value{})
}

// take gives some of a candidate to n's owner. A shared volume also stays in the offer.
func (f *fitting) take(n *need, c candidate, taken entry) {
	f.taken[n.owner] = append(f.taken[n.owner], part{f.group.begin + int(c.index), taken})
	left := &f.left[c.index]
	if c.ordinary || !left.kind.isShared() {
		left.value = left.minus(taken.value)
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
	if f.policy.Prefer != nil || f.demand != nil {
		slices.SortFunc(list, func(a, b candidate) int { return cmp.Or(f.prefer(a, b), int(a.index-b.index)) })
	}
	return list
}

// prefer is negative if a is to be used before b, and zero if they are alike.
func (f *fitting) prefer(a, b candidate) int {
	if f.demand != nil && f.demand[a.index] != f.demand[b.index] {
		return f.demand[a.index] - f.demand[b.index]
	}
	if f.policy.Prefer != nil {
		if order := f.policy.Prefer(f.offered[a.index].resource(), f.offered[b.index].resource()); order != 0 {
			return order
		}
	}
	return int(b.depth - a.depth)
}

// reachable returns the quantity left that n may take from.
func (f *fitting) reachable(n *need) int64 {
	var buffer [8]candidate
	var total int64
	for _, c := range f.candidates(buffer[:0], n) {
		total = fixed.Add(total, f.left[c.index].total())
	}
	return total
}

// distinctReachable is reachable, but a member that several entries have counts once.
func (f *fitting) distinctReachable(n *need) int64 {
	if f.valueType == pb.Value_SCALAR || len(f.offered) == 1 {
		return f.reachable(n)
	}
	var entries []entry
	for _, c := range f.candidates(nil, n) {
		entries = append(entries, f.left[c.index])
	}
	if len(entries) == 0 {
		return 0
	}
	return sum(entries).quantity()
}

// obstacle returns the first thing that keeps n from an entry, or "".
func (f *fitting) obstacle(n *need, c candidate) Obstacle {
	// The usual case is answered without the kind, which in a large offer is not
	// in the processor's cache.
	if c.ordinary && n.isAmountOnly() && !f.group.mixedTypes && f.policy.Allow == nil {
		return ""
	}
	k := f.offered[c.index].kind
	switch {
	case k.valueType != f.valueType:
		return ObstacleType
	case !c.allocatable:
		return ObstacleRole
	case n.role != "" && n.role != k.role:
		return f.reservationObstacle(n, k)
	case !n.labels.areOn(k):
		return ObstacleLabels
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

// reservationObstacle describes what the offer's role may use, but is not
// reserved as n asks.
func (f *fitting) reservationObstacle(n *need, k *kind) Obstacle {
	switch {
	case !k.isReserved():
		return ObstacleUnreserved
	case n.role == roles.Any:
		return ObstacleReserved
	case k.role == f.role:
		return ObstacleOwnRole
	}
	return ObstacleRole
}
