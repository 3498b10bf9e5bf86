package sdk

import (
	"maps"
	"slices"
	"strconv"

	"github.com/allot/allot/internal/syntax/suggest"
	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/value/fixed"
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
	// Suggestion is the name that was probably meant, such as "mem" for "memory",
	// if the offer has nothing of the need's name. See [SuggestName].
	Suggestion string
	// SearchLimit is true if the search for a way to arrange the task's disks
	// stopped at its limit, so that there may be one after all.
	SearchLimit bool
}

// An Obstacle is a reason why a need cannot use something that an offer holds.
// Where several apply, the one that is listed first is given.
type Obstacle string

// The obstacles. Each value reads after an amount, as in "2 revocable".
const (
	// ObstacleType is another type of value, such as ranges where the need names members of a set.
	ObstacleType Obstacle = "of another type"
	// ObstacleRole is what the offer's role may not use, or what is reserved for
	// neither that role nor the one that the need names.
	ObstacleRole Obstacle = "for another role"
	// ObstacleUnreserved is what is unreserved, where the need names a role.
	ObstacleUnreserved Obstacle = "unreserved"
	// ObstacleReserved is a reservation that the offer's role may use, where the
	// need asks for what is unreserved.
	ObstacleReserved Obstacle = "reserved"
	// ObstacleOwnRole is what is reserved for the offer's role, where the need names another.
	ObstacleOwnRole Obstacle = "reserved for the offer's role"
	// ObstacleLabels is what lacks one of [Need.Labels].
	ObstacleLabels Obstacle = "without those labels"
	// ObstacleRevocable is what is revocable, where the need is not.
	ObstacleRevocable Obstacle = "revocable"
	// ObstacleNotRevocable is what is not revocable, where the need is.
	ObstacleNotRevocable Obstacle = "not revocable"
	// ObstacleVolume is the persistent volumes that were not asked for.
	ObstacleVolume Obstacle = "in volumes"
	// ObstacleIndivisible is whole disks, where the need is room for the sandbox.
	ObstacleIndivisible Obstacle = "indivisible"
	// ObstacleDisk is disks of another type, root or profile.
	ObstacleDisk Obstacle = "on other disks"
	// ObstaclePolicy is what [Policy.Allow] refuses.
	ObstaclePolicy Obstacle = "refused by policy"
	// ObstacleScattered is the rest of what would do, where the need is for one disk.
	ObstacleScattered Obstacle = "in smaller pieces"
)

// SuggestName returns the resource that a name probably stands for: "cpus" for
// "cpu", and "mem" for "memory". It chooses among the known names and Mesos's
// own, which are cpus, mem, disk, gpus and ports. It returns "" if name is one of
// those itself, or is like none of them.
func SuggestName(name string, known ...string) string { return suggest.Name(name, known) }

// String returns the likes of "cpus: wanted 4, available 1 (out of reach: 8
// revocable)". It never holds a control character that came from an offer or a request.
func (s Shortfall) String() string { return string(appendShortfall(nil, s)) }

func appendShortfall(b []byte, s Shortfall) []byte {
	b = s.Need.selector().appendSelector(b)
	if s.Need.Volume != "" && s.Available == 0 {
		b = append(b, ": not available"...)
	} else {
		b = appendFloat(append(b, ": wanted "...), s.Wanted)
		b = appendFloat(append(b, ", available "...), s.Available)
	}
	missing, err := Need{Spans: s.MissingSpans, Items: s.MissingItems}.value()
	if err == nil && missing.members != nil {
		b = missing.members.append(append(b, ", missing "...))
	}
	if len(s.OutOfReach) > 0 {
		obstacles := slices.Sorted(maps.Keys(s.OutOfReach))
		b = append(b, " (out of reach: "...)
		b = text.AppendList(b, obstacles, ", ", func(b []byte, obstacle Obstacle) []byte {
			b = appendFloat(b, s.OutOfReach[obstacle])
			return append(append(b, ' '), obstacle...)
		})
		b = append(b, ')')
	}
	if s.Suggestion != "" {
		b = strconv.AppendQuote(append(b, " (did you mean "...), s.Suggestion)
		b = append(b, "?)"...)
	}
	if s.SearchLimit {
		b = append(b, " (the search for another arrangement stopped at its limit)"...)
	}
	return b
}

func appendFloat(b []byte, number float64) []byte { return strconv.AppendFloat(b, number, 'f', -1, 64) }

// fallShort notes that only so much is available for n. If n names members,
// missing has those that are not.
func (f *fitting) fallShort(n *need, available int64, missing value) {
	shortfall := Shortfall{
		Need:         n.public(),
		Wanted:       fixed.Float(n.quantity()),
		Available:    fixed.Float(available),
		MissingSpans: publicSpans(missing.spans()),
		MissingItems: slices.Clone(missing.items()),
	}
	for _, blocked := range f.outOfReach(n) {
		amount := blocked.quantity(available, missing)
		if amount == 0 {
			continue
		}
		if shortfall.OutOfReach == nil {
			shortfall.OutOfReach = map[Obstacle]float64{}
		}
		shortfall.OutOfReach[blocked.obstacle] = fixed.Float(amount)
	}
	if len(f.offered) == 0 && !suggest.IsStandard(n.name) {
		shortfall.Suggestion = suggest.Name(n.name, f.names())
	}
	f.shortfalls = append(f.shortfalls, shortfall)
}

// blockedEntries is the entries that one obstacle keeps from a need.
type blockedEntries struct {
	obstacle Obstacle
	entries  []entry
}

// outOfReach groups, by obstacle, what is left of n's name and does not meet n.
func (f *fitting) outOfReach(n *need) []blockedEntries {
	var groups []blockedEntries
	for _, c := range f.group.ranked {
		left := f.left[c.index]
		if left.isEmpty() || n.disk.volume != "" && n.disk.volume != left.resource().VolumeID() {
			continue
		}
		obstacle := f.obstacle(n, c)
		if obstacle == "" && n.oneDisk {
			obstacle = ObstacleScattered
		}
		if obstacle == "" {
			continue
		}
		i := slices.IndexFunc(groups, func(g blockedEntries) bool { return g.obstacle == obstacle })
		if i < 0 {
			i = len(groups)
			groups = append(groups, blockedEntries{obstacle: obstacle})
		}
		groups[i].entries = append(groups[i].entries, left)
	}
	return groups
}

// quantity returns the amount for [Shortfall.OutOfReach], given what the
// shortfall says is available and which named members are missing.
func (b blockedEntries) quantity(available int64, missing value) int64 {
	if b.entries[0].members != nil && b.obstacle != ObstacleType {
		// Two entries may have members in common, so they are united and then counted.
		members := sum(b.entries).value
		if !missing.isEmpty() {
			unwanted := members.without(missing)
			members = members.without(unwanted)
		}
		return members.quantity()
	}
	var total int64
	for _, e := range b.entries {
		total = fixed.Add(total, e.total())
	}
	if b.obstacle == ObstacleScattered {
		return fixed.Sub(total, available) // The largest piece counts as available.
	}
	return total
}
