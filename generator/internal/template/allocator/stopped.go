package allocator

import "github.com/allot/allot/internal/quantity"

// stopped is the seats that a limit has kept from an offer. They are out of the
// queue unlimited, and one sum can rule them all out for an agent.
type stopped struct {
	seats   []*seat
	ceiling quantity.Limits // none of them has more left of its limits
	floor   minimum         // none of them accepts less
}

func (st *stopped) add(s *seat, left quantity.Limits) {
	if len(st.seats) == 0 {
		st.ceiling = left
	}
	st.seats, st.ceiling = append(st.seats, s), st.ceiling.Widen(left)
	st.floor.include(s.minimum)
	s.stopped, s.account.stopped = true, true
	s.enqueue(unlimited)
}

// covers reports whether the ceiling still holds for an account.
func (st *stopped) covers(acc *account) bool {
	return !acc.stopped || st.ceiling.Contains(acc.limits.Sub(&acc.running))
}

func (st *stopped) reset() {
	for _, s := range st.seats {
		if s.stopped, s.account.stopped = false, false; s.node != nil {
			s.enqueue(unlimited)
		}
	}
	*st = stopped{}
}

func (st *stopped) mightTake(free *view, plain *quantity.Vector) bool {
	allowed := st.ceiling.Cap(plain)
	return st.floor.acceptsCut(free, &allowed)
}
