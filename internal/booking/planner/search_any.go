package planner

import (
	"cmp"
	"math/big"
	"slices"
)

// placeAny places the most preferred alternative that fits or, if the request
// asks for that, the one that starts earliest. If none fits, the refusal is that
// of the first one that could have fitted an empty plan.
func (s *search) placeAny(request *Request) ([]Run, *Refusal) {
	var noRoom, neverFits *Refusal
	s.choices = slices.DeleteFunc(s.choices, func(st *stage) bool {
		refusal := s.config.checkGang(request, st.index)
		neverFits = cmp.Or(neverFits, refusal)
		return refusal != nil
	})
	if !s.config.ListedOrder {
		slices.SortStableFunc(s.choices, s.compareCost)
	}
	var best []Run
	for i := range s.choices {
		runs, refusal := s.placeAll(Any, s.choices[i:i+1])
		switch {
		case refusal != nil && refusal.Reason == WindowTooShort:
			neverFits = cmp.Or(neverFits, refusal)
		case refusal != nil:
			noRoom = cmp.Or(noRoom, refusal)
		case !request.Earliest || runs[0].Start == s.draft.job.window.Start:
			return runs, nil
		case best == nil || runs[0].Start < best[0].Start:
			best = runs
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, cmp.Or(noRoom, neverFits)
}

// compareCost orders alternatives by their largest share of capacity times time.
func (s *search) compareCost(a, b *stage) int {
	costA := a.share * float64(a.gangs) * float64(a.length)
	costB := b.share * float64(b.gangs) * float64(b.length)
	if max(costA, costB) > min(costA, costB)*(1+1e-9) {
		return cmp.Compare(costA, costB)
	}
	// Rounding must not break a tie, so the fractions are cross-multiplied.
	exact := func(st, other *stage) *big.Int {
		product := big.NewInt(s.space.capacity[other.dominant])
		for _, factor := range []int64{st.gang[st.dominant], st.gangs, st.length} {
			product.Mul(product, big.NewInt(factor))
		}
		return product
	}
	return exact(a, b).Cmp(exact(b, a))
}
