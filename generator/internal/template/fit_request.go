package sdk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// maxNeeds bounds a request, since each need may look at all of an offer.
const maxNeeds = 1000

var errTooManyNeeds = fmt.Errorf("the request is past the limit of %d needs", maxNeeds)

// A Request is what a task asks of an offer: amounts, exact ports or members,
// disks and volumes. Get one from [ParseRequest] or [NewRequest], and pass it
// to [Offer.Fit].
//
// The zero Request asks for nothing, and fits any offer. Values are immutable
// and safe to share between goroutines. Compare with [Request.Equal], not with
// [reflect.DeepEqual].
type Request struct {
	// needs is in the order of compareNeeds, which is the order in which they
	// are met. None asks for nothing, and only disks repeat.
	needs []need
}

// NewRequest returns the request for all the needs together. Amounts of the same
// thing add up, but each need for one disk stays apart.
//
// It is an error to ask for what a master refuses in a task: part of a GPU, one
// volume twice, or one name both revocable and not. So is a request of more
// than 1,000 needs.
func NewRequest(needs ...Need) (Request, error) {
	if len(needs) > maxNeeds {
		return Request{}, errTooManyNeeds
	}
	list := make([]need, len(needs))
	for i, n := range needs {
		exact, err := n.exact()
		if err != nil {
			return Request{}, fmt.Errorf("needs[%d], for %.80q: %w", i, n.Name, err)
		}
		list[i] = exact
	}
	return newRequest(list)
}

// newRequest takes over a list of valid needs.
func newRequest(needs []need) (Request, error) {
	needs = slices.DeleteFunc(needs, func(n need) bool { return n.isEmpty() && n.disk.volume == "" })
	slices.SortStableFunc(needs, compareNeeds)
	if err := checkNames(needs); err != nil {
		return Request{}, err
	}
	var gpus int64
	volumes := map[string]bool{}
	for _, n := range needs {
		if n.disk.volume != "" && volumes[n.disk.volume] {
			return Request{}, fmt.Errorf("volume %.80q is asked for twice", n.disk.volume)
		}
		volumes[n.disk.volume] = true
		if n.name == "gpus" {
			gpus = fixed.Add(gpus, n.n)
		}
	}
	if err := checkGPUs(gpus); err != nil {
		return Request{}, err
	}
	return Request{mergeNeeds(needs)}, nil
}

func checkGPUs(n int64) error {
	if n%fixed.One != 0 {
		return fmt.Errorf("gpus must be a whole number, not %s", fixed.String(n))
	}
	return nil
}

// compareNeeds orders by name, and within a name from the least choice to the
// most, so that no need takes what only a later one could use. Needs for one
// disk compare equal, and keep the caller's order.
func compareNeeds(a, b need) int {
	if a.name != b.name {
		return strings.Compare(a.name, b.name)
	}
	if a.oneDisk && b.oneDisk {
		return 0
	}
	return cmp.Or(
		trueFirst(a.oneDisk, b.oneDisk),
		trueFirst(a.members != nil, b.members != nil),
		cmp.Compare(len(b.labels), len(a.labels)),
		trueFirst(a.role != "", b.role != ""),
		strings.Compare(a.role, b.role),
		compareWantedLabels(a.labels, b.labels),
	)
}

// trueFirst is a comparison by which true sorts before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// checkNames reports a name that sorted needs ask for in ways that exclude each other.
func checkNames(needs []need) error {
	for i := 1; i < len(needs); i++ {
		previous, next := &needs[i-1], &needs[i]
		if previous.name != next.name {
			continue
		}
		if previous.revocable != next.revocable {
			return fmt.Errorf("%.80q is asked for both revocable and not, which a master refuses", next.name)
		}
		// Needs of a known type sort first, so if next has one then previous has too.
		previousType, _ := previous.valueType()
		nextType, known := next.valueType()
		if known && previousType != nextType {
			return fmt.Errorf("%.80q is asked for both as %v and as %v", next.name, previousType, nextType)
		}
	}
	return nil
}

// mergeNeeds adds up the sorted needs that ask for the same thing.
func mergeNeeds(needs []need) []need {
	var merged []need
	for len(needs) > 0 {
		first := needs[0]
		alike := []entry{{noKind, first.value}}
		for !first.oneDisk && len(alike) < len(needs) && compareNeeds(first, needs[len(alike)]) == 0 {
			alike = append(alike, entry{noKind, needs[len(alike)].value})
		}
		first.value = sum(alike).value
		merged = append(merged, first)
		needs = needs[len(alike):]
	}
	return merged
}

// Add returns the request for all that r and other ask for, with r's disks
// first. It fails as [NewRequest] does. A port or member that both name is
// asked for once.
func (r Request) Add(other Request) (Request, error) {
	total, err := newRequest(slices.Concat(r.needs, other.needs))
	if len(total.needs) > maxNeeds {
		return Request{}, errTooManyNeeds
	}
	return total, err
}

// WithLabels returns r with the given labels added to [Need.Labels] of every
// need, so that it takes only from reservations that have them. It is an error
// if a need asks for what is unreserved.
func (r Request) WithLabels(labels map[string]string) (Request, error) {
	needs := slices.Clone(r.needs)
	for i := range needs {
		all := map[string]string{}
		maps.Copy(all, needs[i].labels.public())
		maps.Copy(all, labels)
		needs[i].labels = newWantedLabels(all)
		if err := needs[i].validate(); err != nil {
			return Request{}, fmt.Errorf("add labels to the need for %.80q: %w", needs[i].name, err)
		}
	}
	return newRequest(needs)
}

// Quantities returns how much r asks for of each name, exactly. Ports and members
// of sets are counted. A fit can take more than this, since a volume or a disk
// that cannot be divided is taken whole, however little is asked of it.
func (r Request) Quantities() ResourceQuantities {
	var total quantity.Builder
	for i := range r.needs {
		total.Add(r.needs[i].name, r.needs[i].quantity())
	}
	return ResourceQuantities(total.Vector())
}

// IsAmountsOnly reports whether each need of r has only a Name and an Amount, so
// that [Request.Quantities] says all there is to say. See [Offer.Available].
func (r Request) IsAmountsOnly() bool {
	for i := range r.needs {
		if !r.needs[i].isAmountOnly() {
			return false
		}
	}
	return true
}

// Needs returns the needs of r, sorted by name. Those for one disk keep the
// order in which they were given.
func (r Request) Needs() []Need {
	list := make([]Need, len(r.needs))
	for i := range r.needs {
		list[i] = r.needs[i].public()
	}
	return list
}

// IsEmpty reports whether r asks for nothing.
func (r Request) IsEmpty() bool { return len(r.needs) == 0 }

// Equal reports whether r and o ask for the same, with their disks in the same order.
func (r Request) Equal(o Request) bool {
	return slices.EqualFunc(r.needs, o.needs, func(a, b need) bool {
		return a.sameSelector(&b.selector) && a.equal(b.value)
	})
}
