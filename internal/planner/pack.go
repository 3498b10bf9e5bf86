package planner

import (
	"math"
	"slices"

	"github.com/allot/allot/internal/timeline"
)

// A stage is a Stage as the search sees it.
type stage struct {
	index         int     // in the request
	gang          []int64 // the size of one gang
	gangs, length int64
	dominant      int     // the dimension in which a gang takes the largest share of capacity
	share         float64 // that share
	// lanes is how many gangs fit side by side at each time, in the room last
	// given to measure. mirror is the same with time negated.
	lanes, mirror timeline.Steps
}

// measure sets the lanes from the room.
func (st *stage) measure(room *timeline.Steps) {
	l := &st.lanes
	l.Reset(1, room.Times[0])
	for i := range room.Len() {
		n := st.gangs
		for d, free := range room.Value(i) {
			if g := st.gang[d]; g > 0 && free < times(g, n) {
				n = free / g
			}
		}
		if last := l.Len() - 1; last >= 0 && l.Values[last] == n {
			l.Times[last+1] = room.Times[i+1]
		} else {
			l.Times, l.Values = append(l.Times, room.Times[i+1]), append(l.Values, n)
		}
	}
	st.mirror.Times = st.mirror.Times[:0]
}

// A direction says which way time runs for a packing. Going backward, every
// time is negated until the runs are turned.
type direction int64

const (
	forward  direction = 1
	backward direction = -1
)

var directions = []direction{forward, backward}

func (st *stage) lanesFor(dir direction) *timeline.Steps {
	if dir == forward {
		return &st.lanes
	}
	if m := &st.mirror; len(m.Times) == 0 {
		m.Set(&st.lanes)
		slices.Reverse(m.Values)
		slices.Reverse(m.Times)
		for i := range m.Times {
			m.Times[i] = -m.Times[i]
		}
	}
	return &st.mirror
}

// turn puts runs that were packed in direction dir into real time.
func (st *stage) turn(runs []Run, dir direction) {
	for i := 0; dir == backward && i < len(runs); i++ {
		runs[i].Start = -runs[i].Start - runs[i].Waves*st.length
	}
}

// A packing asks for gangs of a stage between two times.
type packing struct {
	lanes    *timeline.Steps
	gangs    int64
	from, to int64
	width    int64 // the most gangs side by side
	solid    bool  // some gang must run from the very start until the last ends
}

// packing asks for all of st, as wide as it fits, at or after from.
func (st *stage) packing(dir direction, from int64) packing {
	lanes := st.lanesFor(dir)
	return packing{lanes: lanes, gangs: st.gangs, from: from, to: lanes.End(), width: math.MaxInt64}
}

// A wave is gangs under way: the last wave of one run.
type wave struct {
	end, gangs int64
	run        int
}

// pack appends to s.runs a placement that starts each gang as early as it can,
// and returns its end. No placement within the lanes ends sooner, so if this
// one fails there is none. Then nothing is appended.
func (s *search) pack(st *stage, p packing) (end int64, ok bool) {
	mark, t, left := len(s.runs), p.from, p.gangs
	step := timeline.Index(p.lanes.Times, t)
	waves, busy := s.waves[:0], int64(0) // waves[done:] are under way, and busy is their gangs
	for done := 0; t+st.length <= p.to && s.budget.Spend(1); {
		for p.lanes.Times[step+1] <= t {
			step++
		}
		ended := wave{run: -1}
		for ; done < len(waves) && waves[done].end <= t; done++ {
			ended, busy = waves[done], busy-waves[done].gangs
		}
		n, retry := s.opening(&p, step, t, st.length, waves[done:], busy)
		if n = min(n, left); n > 0 {
			if ended.end == t && ended.gangs == n {
				s.runs[ended.run].Waves++
			} else {
				ended.run, s.runs = len(s.runs), append(s.runs, Run{st.index, t, n, 1})
			}
			waves, busy, left = append(waves, wave{t + st.length, n, ended.run}), busy+n, left-n
			if left >= busy && busy == min(p.lanes.Values[step], p.width) {
				// Full, so each wave is followed by its like while the step lasts.
				k := min((min(p.lanes.Times[step+1], p.to)-t)/st.length-1, left/busy)
				if k > 0 {
					s.prolong(waves[done:], k, st.length)
					t, retry, left = t+k*st.length, waves[done].end, left-k*busy
				}
			}
			if left == 0 {
				s.waves = waves
				return t + st.length, true
			}
			retry = min(retry, t+st.length)
		}
		if p.solid && (busy == 0 || retry > waves[len(waves)-1].end) {
			break
		}
		t = retry
	}
	s.runs, s.waves = s.runs[:mark], waves
	return 0, false
}

// opening returns how many gangs can start at t, which lies in the given step.
// Once those have, no more can before retry, unless they have ended.
func (s *search) opening(p *packing, step int, t, length int64, waves []wave, busy int64) (n, retry int64) {
	first := step
	n = math.MaxInt64
	for at := t; at < t+length; at = p.lanes.Times[step] {
		for ; len(waves) > 0 && waves[0].end <= at; waves = waves[1:] {
			busy -= waves[0].gangs
		}
		lanes := min(p.lanes.Values[step], p.width)
		if step++; lanes-busy <= n {
			n, retry = lanes-busy, p.lanes.Times[step]
			if len(waves) > 0 {
				retry = min(retry, waves[0].end)
			}
		}
	}
	s.budget.Spend((step - first) / 4)
	return n, retry
}

// prolong adds k more waves to the runs under way.
func (s *search) prolong(waves []wave, k, length int64) {
	for i := range waves {
		waves[i].end += k * length
		s.runs[waves[i].run].Waves += k
	}
}
