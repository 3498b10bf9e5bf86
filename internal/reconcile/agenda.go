package reconcile

import (
	"container/heap"
	"fmt"
	"hash/fnv"
	"time"
)

// An agenda has the things that are to be looked at now, and when the others are.
type agenda[T any] struct {
	due   list[T]
	later appointments[T]
}

// An appointment is the place of one thing in an agenda.
type appointment[T any] struct {
	node[T]
	at time.Time
	// position is its place in the heap plus one, or zero.
	position int
}

// markDue has a thing looked at now.
func (a *agenda[T]) markDue(entry *appointment[T]) { entry.moveTo(&a.due) }

// postpone has a thing looked at next at a time. The zero time means never.
func (a *agenda[T]) postpone(entry *appointment[T], until time.Time) {
	entry.moveTo(nil)
	if entry.position > 0 {
		heap.Remove(&a.later, entry.position-1)
	}
	entry.at = until
	if !until.IsZero() {
		heap.Push(&a.later, entry)
	}
}

// advance makes due all whose time has come, and tells of each.
func (a *agenda[T]) advance(now time.Time, isDue func(T)) {
	for len(a.later) > 0 && !now.Before(a.later[0].at) {
		entry := a.later[0]
		heap.Pop(&a.later)
		a.markDue(entry)
		if isDue != nil {
			isDue(entry.value)
		}
	}
}

func (a *agenda[T]) next() time.Time {
	if len(a.later) == 0 {
		return time.Time{}
	}
	return a.later[0].at
}

type appointments[T any] []*appointment[T]

func (h appointments[T]) Len() int { return len(h) }

func (h appointments[T]) Less(i, j int) bool { return h[i].at.Before(h[j].at) }

func (h appointments[T]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].position, h[j].position = i+1, j+1
}

func (h *appointments[T]) Push(value any) {
	entry := value.(*appointment[T])
	*h = append(*h, entry)
	entry.position = len(*h)
}

func (h *appointments[T]) Pop() any {
	last := len(*h) - 1
	entry := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	entry.position = 0
	return entry
}

// earliest returns the first of some times that is after now, or the zero time.
func earliest(now time.Time, times ...time.Time) (first time.Time) {
	for _, t := range times {
		if t.After(now) && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

// A call that has shown no effect is repeated after a wait that doubles within these bounds.
const (
	firstRetry = 5 * time.Second
	lastRetry  = 2 * time.Minute
)

// A retry says when to ask again. The zero retry is due.
type retry struct {
	at    time.Time
	count int
}

func (r retry) isDue(now time.Time) bool { return !now.Before(r.at) }

// sent notes that the call has gone out.
func (r *retry) sent(now time.Time, seed string) {
	r.at = now.Add(jittered(doubled(firstRetry, r.count, lastRetry), seed, r.count))
	r.count++
}

// doubled returns a wait that has been doubled some times, up to a limit.
func doubled(wait time.Duration, times int, limit time.Duration) time.Duration {
	for ; times > 0 && wait < limit; times-- {
		if wait > limit/2 {
			return limit
		}
		wait *= 2
	}
	return min(wait, limit)
}

// jittered lengthens a wait by up to a half. The same seed and round give the same
// result, so that a test repeats itself while frameworks fall out of step.
func jittered(wait time.Duration, seed string, round int) time.Duration {
	const steps = 1009
	hash := fnv.New64a()
	fmt.Fprint(hash, seed, round)
	return wait + wait/2/steps*time.Duration(hash.Sum64()%steps)
}
