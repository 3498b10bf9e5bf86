package planner

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/allot/allot/internal/timeline"
)

// placeAny places the first alternative that fits. If none does, the refusal
// is that of the first one that could have fitted an empty plan.
func (s *search) placeAny(r *Request) ([]Run, *Refusal) {
	var first, hopeless *Refusal
	s.choices = slices.DeleteFunc(s.choices, func(st *stage) bool {
		refusal := s.config.checkGang(r, st.index)
		hopeless = cmp.Or(hopeless, refusal)
		return refusal != nil
	})
	if !s.config.ListedOrder {
		slices.SortStableFunc(s.choices, s.cheaper)
	}
	for i := range s.choices {
		switch runs, refusal := s.place(Any, s.choices[i:i+1]); {
		case refusal == nil:
			return runs, nil
		case refusal.Reason == WindowTooShort:
			hopeless = cmp.Or(hopeless, refusal)
		default:
			first = cmp.Or(first, refusal)
		}
	}
	return nil, cmp.Or(first, hopeless)
}

// weigh sets the dominant dimension and its share.
func (st *stage) weigh(capacity []int64) {
	st.dominant, st.share = 0, 0
	for d, amount := range st.gang {
		most := st.gang[st.dominant]
		if most == 0 || timeline.AreaOf(most, capacity[d]).Less(timeline.AreaOf(amount, capacity[st.dominant])) {
			st.dominant = d
		}
		st.share = float64(st.gang[st.dominant]) / float64(max(capacity[st.dominant], 1))
	}
}

// cheaper orders alternatives by their largest share of capacity times time.
func (s *search) cheaper(a, b *stage) int {
	x, y := a.share*float64(a.gangs)*float64(a.length), b.share*float64(b.gangs)*float64(b.length)
	if max(x, y) > min(x, y)*(1+1e-9) {
		return cmp.Compare(x, y)
	}
	// Rounding must not break a tie.
	cross := func(a, b *stage) *big.Int {
		n := big.NewInt(s.space.capacity[b.dominant])
		for _, factor := range []int64{a.gang[a.dominant], a.gangs, a.length} {
			n.Mul(n, big.NewInt(factor))
		}
		return n
	}
	return cross(a, b).Cmp(cross(b, a))
}
