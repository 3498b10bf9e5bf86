package sdk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/internal/fixed"
)

// maxNeeds bounds a request, since each need may look at all of an offer.
const maxNeeds = 1000

var errTooManyNeeds = fmt.Errorf("the request is past the limit of %d needs", maxNeeds)

// A Request is what a task asks of an offer: amounts, exact ports or members,
// disks and volumes. Get one from [ParseRequest] or [NewRequest], and pass it
// to [Offer.Fit].
//
// The zero Request asks for nothing, and fits any offer. Values are immutable
// and safe to share between goroutines. Compare with [Request.Equal].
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
		var err error
		if list[i], err = n.exact(); err != nil {
			return Request{}, fmt.Errorf("needs[%d], for %.80q: %w", i, n.Name, err)
		}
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
	} else if a.oneDisk && b.oneDisk {
		return 0
	}
	return cmp.Or(a.latitude()-b.latitude(), strings.Compare(a.role, b.role))
}

// latitude ranks one disk, then named members, then amounts; and a role before none.
func (n *need) latitude() int {
	if n.oneDisk {
		return 0
	}
	latitude := 1
	if n.members == nil {
		latitude += 2
	}
	if n.role == "" {
		latitude++
	}
	return latitude
}

// checkNames reports a name that sorted needs ask for in ways that exclude each other.
func checkNames(needs []need) error {
	for i := 1; i < len(needs); i++ {
		a, b := &needs[i-1], &needs[i]
		typeA, _ := a.valueType()
		switch typeB, known := b.valueType(); { // needs of a known type sort first
		case a.name != b.name:
		case a.revocable != b.revocable:
			return fmt.Errorf("%.80q is asked for both revocable and not, which a master refuses", a.name)
		case known && typeA != typeB:
			return fmt.Errorf("%.80q is asked for both as %v and as %v", a.name, typeA, typeB)
		}
	}
	return nil
}

// mergeNeeds adds up the sorted needs that ask for the same thing.
func mergeNeeds(needs []need) []need {
	var merged []need
	for adder := (&kind{most: fixed.Max}); len(needs) > 0; {
		first := needs[0]
		run := []entry{{adder, first.value}}
		for !first.oneDisk && len(run) < len(needs) && compareNeeds(first, needs[len(run)]) == 0 {
			run = append(run, entry{adder, needs[len(run)].value})
		}
		first.value = sum(run).value
		merged, needs = append(merged, first), needs[len(run):]
	}
	return merged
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
	return slices.EqualFunc(r.needs, o.needs, func(a, b need) bool { return a.selector == b.selector && a.equal(b.value) })
}
