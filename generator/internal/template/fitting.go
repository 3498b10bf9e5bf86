package sdk

import (
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
)

// A fitting is the state of one fit. It works on one name at a time.
type fitting struct {
	*terms
	offered   []entry       // those of the name, as they were
	left      []entry       // the same entries, less what is taken; some may be empty
	valueType pb.Value_Type // of the entries that the name is met from

	taken [2][]entry // by owner, in any order
	disks []Resource
	short []Shortfall
}

// fit meets needs, which are in the order of compareNeeds.
func (o Offer) fit(needs []need) (Fit, error) {
	offered := o.resources.entries
	storage := make([]entry, len(offered), len(offered)+2*len(needs))
	left := storage[:copy(storage, offered):len(offered)]
	f := fitting{terms: o.given()}
	f.taken[forTask] = storage[len(offered):]

	for end := 0; len(needs) > 0; {
		name, n := needs[0].name, 1
		for n < len(needs) && needs[n].name == name {
			n++
		}
		begin := end
		for begin < len(offered) && offered[begin].kind.name < name {
			begin++
		}
		for end = begin; end < len(offered) && offered[end].kind.name == name; {
			end++
		}
		f.offered, f.left = offered[begin:end], left[begin:end]
		if err := f.meet(needs[:n]); err != nil {
			return Fit{Remaining: o}, err
		}
		needs = needs[n:]
	}
	if f.short != nil {
		return Fit{Remaining: o}, &FitError{Shortfalls: f.short}
	}
	left = slices.DeleteFunc(left, func(e entry) bool { return e.isEmpty() })
	return Fit{
		Taken: collect(f.taken[forTask]), Disks: f.disks, Executor: collect(f.taken[forExecutor]),
		Remaining: Offer{Resources{left}, o.terms},
	}, nil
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
	if best != f.offered[len(f.offered)-1].kind.valueType {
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
		part := min(lacking, f.left[c.index].n)
		f.take(n, c.index, value{n: part})
		if lacking -= part; lacking == 0 {
			return
		}
	}
	f.fallShort(n, n.n-lacking, value{})
}

// take moves a part of an entry to n's owner.
func (f *fitting) take(n *need, index int, part value) {
	e := &f.left[index]
	f.taken[n.owner] = append(f.taken[n.owner], entry{e.kind, part})
	if !e.kind.isShared() {
		e.value = e.minus(part)
	}
}

// A candidate is an entry that a need may take from.
type candidate struct {
	index int
	depth int // of its reservation's role; 0 if it is unreserved
}

func (f *fitting) candidate(index int) candidate {
	if k := f.offered[index].kind; k.isReserved() {
		return candidate{index, 1 + strings.Count(k.role, "/")}
	}
	return candidate{index: index}
}

// candidates appends the entries that n may take from, the most preferred first.
func (f *fitting) candidates(list []candidate, n *need) []candidate {
	for i := range f.left {
		if !f.left[i].isEmpty() && f.obstacle(n, i) == "" {
			list = append(list, f.candidate(i))
		}
	}
	slices.SortFunc(list, func(a, b candidate) int {
		if order := f.prefer(a, b); order != 0 {
			return order
		}
		return a.index - b.index
	})
	return list
}

// prefer is negative if a is to be used before b, and zero if they are alike.
func (f *fitting) prefer(a, b candidate) int {
	if f.policy.Prefer != nil {
		if order := f.policy.Prefer(f.offered[a.index].resource(), f.offered[b.index].resource()); order != 0 {
			return order
		}
	}
	return b.depth - a.depth
}

// reachable returns the quantity left that n may take from.
func (f *fitting) reachable(n *need) int64 {
	var total int64
	for i, e := range f.left {
		if f.obstacle(n, i) == "" {
			total = fixed.Add(total, e.total())
		}
	}
	return total
}

// obstacle returns the first thing that keeps n from an entry, or "".
func (f *fitting) obstacle(n *need, index int) Obstacle {
	k := f.offered[index].kind
	switch {
	case k.valueType != f.valueType:
		return ObstacleType
	case n.role != "" && n.role != k.role, !f.reaches(k):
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
	if f.policy.Allow != nil && !f.policy.Allow(f.offered[index].resource()) {
		return ObstaclePolicy
	}
	return ""
}

// reaches reports whether the offer's role may use k.
func (t *terms) reaches(k *kind) bool {
	held := k.allocation.GetRole()
	return t.role == "" || (held == "" || held == t.role) && k.allocatableTo(t.role)
}
