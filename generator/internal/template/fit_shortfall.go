package sdk

import (
	"maps"
	"slices"
	"strconv"

	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/text"
)

// A FitError reports that an offer is not enough for a request.
type FitError struct {
	// Shortfalls has one item for each need that is not met, sorted by name.
	Shortfalls []Shortfall
}

// Error lists the shortfalls.
func (e *FitError) Error() string {
	return string(text.AppendList([]byte("does not fit: "), e.Shortfalls, "; ", appendShortfall))
}

// A Shortfall says how far an offer is from meeting one need.
type Shortfall struct {
	// Need is what was asked for. Its Name is the resource's.
	Need Need
	// Wanted is the need's amount, or how many members it names.
	Wanted float64
	// Available is how much of that is within reach, after the request's
	// narrower needs. For one disk it is the most that is left in one piece.
	Available float64
	// MissingSpans has the numbers that the need names and cannot have.
	MissingSpans []Span
	// MissingItems has the members of a set that the need names and cannot have.
	MissingItems []string
	// OutOfReach says how much more the offer holds, by what is in the way. Where
	// the need names members or a volume, only those count. It is nil if nothing is.
	OutOfReach map[Obstacle]float64
}

// An Obstacle is a reason why a need cannot use something that an offer holds.
// Where several apply, the one that is listed first is given.
type Obstacle string

// The obstacles. Each value reads after an amount, as in "2 revocable".
const (
	ObstacleType         Obstacle = "of another type"   // ranges, say, where the need names members of a set
	ObstacleRole         Obstacle = "for another role"  // not for the offer's role, or not for the need's
	ObstacleRevocable    Obstacle = "revocable"         // and the need is not
	ObstacleNotRevocable Obstacle = "not revocable"     // and the need is
	ObstacleVolume       Obstacle = "in volumes"        // persistent volumes that were not asked for
	ObstacleIndivisible  Obstacle = "indivisible"       // whole disks, where the need is room for the sandbox
	ObstacleDisk         Obstacle = "on other disks"    // of another type, root or profile
	ObstaclePolicy       Obstacle = "refused by policy" // see [Policy.Allow]
	ObstacleScattered    Obstacle = "in smaller pieces" // where the need is for one disk
)

// String returns the likes of "cpus: wanted 4, available 1 (out of reach: 8
// revocable)". It never holds a control character that came from an offer or a request.
func (s Shortfall) String() string { return string(appendShortfall(nil, s)) }

func appendShortfall(b []byte, s Shortfall) []byte {
	number := func(b []byte, n float64) []byte { return strconv.AppendFloat(b, n, 'f', -1, 64) }
	if b = s.Need.selector().appendSelector(b); s.Need.Volume != "" && s.Available == 0 {
		b = append(b, ": not available"...)
	} else {
		b = number(append(number(append(b, ": wanted "...), s.Wanted), ", available "...), s.Available)
	}
	if missing, err := (Need{Name: s.Need.Name, Spans: s.MissingSpans, Items: s.MissingItems}).exact(); err == nil && missing.members != nil {
		b = missing.members.append(append(b, ", missing "...))
	}
	if len(s.OutOfReach) == 0 {
		return b
	}
	b = text.AppendList(append(b, " (out of reach: "...), slices.Sorted(maps.Keys(s.OutOfReach)), ", ", func(b []byte, o Obstacle) []byte {
		return append(append(number(b, s.OutOfReach[o]), ' '), o...)
	})
	return append(b, ')')
}

// fallShort notes that only so much is available for n. If n names members,
// missing has those that are not.
func (f *fitting) fallShort(n *need, available int64, missing value) {
	s := Shortfall{
		Need: n.public(), Wanted: fixed.Float(n.quantity()), Available: fixed.Float(available),
		MissingSpans: Resource{size: missing}.Spans(), MissingItems: slices.Clone(missing.items()),
	}
	for obstacle, amount := range f.outOfReach(n, available, missing) {
		if amount == 0 {
			continue
		} else if s.OutOfReach == nil {
			s.OutOfReach = map[Obstacle]float64{}
		}
		s.OutOfReach[obstacle] = fixed.Float(amount)
	}
	f.short = append(f.short, s)
}

func (f *fitting) outOfReach(n *need, available int64, missing value) map[Obstacle]int64 {
	amounts := map[Obstacle]int64{}
	blocked := map[Obstacle][]entry{} // members, which two entries may have in common
	for _, c := range f.group.ranked {
		e := f.left[c.index]
		if e.isEmpty() || n.disk.volume != "" && n.disk.volume != e.kind.volumeID().id {
			continue
		}
		switch obstacle := f.obstacle(n, c); {
		case obstacle == "":
			if n.oneDisk {
				amounts[ObstacleScattered] = fixed.Add(amounts[ObstacleScattered], e.total())
			}
		case e.members != nil && obstacle != ObstacleType:
			blocked[obstacle] = append(blocked[obstacle], e)
		default:
			amounts[obstacle] = fixed.Add(amounts[obstacle], e.total())
		}
	}
	if n.oneDisk {
		amounts[ObstacleScattered] = fixed.Sub(amounts[ObstacleScattered], available)
	}
	for obstacle, entries := range blocked {
		all := sum(entries).value
		if !missing.isEmpty() {
			all = all.without(all.without(missing))
		}
		amounts[obstacle] = all.quantity()
	}
	return amounts
}
