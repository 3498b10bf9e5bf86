package placement

import (
	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
)

// fewPools is a number of pools that are quicker to go through than to search among.
const fewPools = 64

// A subset is some of the pools, such as those of one rack. A nil subset is all of them.
type subset struct {
	members []int
	// large has the members too, if they are so many that an index finds them sooner.
	large *packing.Set
}

// newSubset takes over some pools in rising order.
func (p *poolSet) newSubset(members []int) *subset {
	s := &subset{members: members}
	if len(members) > max(fewPools, len(p.list)/fewPools) {
		s.large = packing.SetOf(len(p.list), members)
	}
	return s
}

func (p *poolSet) membersOf(within *subset) []int {
	if within == nil {
		return p.all
	}
	return within.members
}

// isSmall reports whether it is best to look at each pool of a subset.
func (p *poolSet) isSmall(within *subset) bool {
	if within == nil {
		return len(p.all) <= fewPools
	}
	return within.large == nil
}

type columnValue struct {
	column *constraint.Column
	code   int
}

// withValue returns the pools that have one value in a column.
func (p *poolSet) withValue(column *constraint.Column, code int) *subset {
	if p.byValue == nil {
		p.byValue = map[columnValue]*subset{}
	}
	key := columnValue{column, code}
	if p.byValue[key] == nil {
		p.byValue[key] = p.newSubset(column.AgentsWith(code))
	}
	return p.byValue[key]
}

// settledFor returns the pools that have a value which a shape's tasks have to share
// with an earlier task. It is nil if there is no such value.
func (p *poolSet) settledFor(s *shape) *subset {
	for _, counter := range s.counters {
		if code, settled := counter.Settled(); settled {
			return p.withValue(counter.Column, code)
		}
	}
	return nil
}
