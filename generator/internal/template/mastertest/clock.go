package mastertest

import (
	"cmp"
	"container/heap"
	"time"
)

// maxRounds bounds the exchanges with handlers at one instant, so that time still
// passes for a scheduler that answers every event with a call that causes another.
const maxRounds = 100

// Now returns the time on the master's clock.
func (m *Master) Now() time.Time {
	m.setUpIfZero()
	return m.clock.now
}

// AfterFunc has [Master.Advance] run action once the clock has moved on by delay, as
// [time.AfterFunc] does in real time. It suits a scheduler's own timers. Calling stop
// before then keeps action from running.
func (m *Master) AfterFunc(delay time.Duration, action func()) (stop func()) {
	m.setUpIfZero()
	return m.clock.after(delay, action).stop
}

// Advance moves the clock on, and does all that falls due on the way, in order:
// allocation cycles, heartbeats, retries, timeouts and chaos. Each event goes to
// the handler from [Stream.OnEvent], if there is one, at the time it is sent.
//
// With a duration of zero or less, Advance only runs the handlers. Called from
// within a handler, it runs none, as if that scheduler were busy meanwhile.
func (m *Master) Advance(duration time.Duration) {
	end := m.Now().Add(duration)
	m.runHandlers()
	for m.clock.runNext(end) {
		m.runHandlers()
	}
	if end.After(m.clock.now) {
		m.clock.now = end
	}
}

func (m *Master) runHandlers() {
	if m.inHandler {
		return
	}
	m.inHandler = true
	defer func() { m.inHandler = false }()
	for round := 0; round < maxRounds && len(m.ready) > 0; round++ {
		ready := m.ready
		m.ready = nil
		for _, stream := range ready {
			stream.runHandler()
		}
	}
}

// A clock keeps the time and what is to happen later.
type clock struct {
	now     time.Time
	timers  timerHeap
	started uint64
}

type timer struct {
	due time.Time
	// serial orders timers that are due at the same time.
	serial uint64
	// action is nil once the timer is stopped.
	action func()
}

// stop keeps t from running. It does nothing if t is nil or has run.
func (t *timer) stop() {
	if t != nil {
		t.action = nil
	}
}

func (c *clock) after(delay time.Duration, action func()) *timer {
	t := &timer{action: action}
	c.start(t, delay)
	return t
}

// every runs action after each interval, until the timer is stopped.
func (c *clock) every(interval time.Duration, action func()) *timer {
	t := &timer{}
	t.action = func() {
		c.start(t, interval)
		action()
	}
	c.start(t, interval)
	return t
}

func (c *clock) start(t *timer, delay time.Duration) {
	c.started++
	t.serial = c.started
	t.due = c.now.Add(max(0, delay))
	heap.Push(&c.timers, t)
}

// runNext moves to the next timer that is due by end and runs it. It reports
// whether there was one.
func (c *clock) runNext(end time.Time) bool {
	for len(c.timers) > 0 && !c.timers[0].due.After(end) {
		t := heap.Pop(&c.timers).(*timer)
		if t.action != nil {
			c.now = t.due
			t.action()
			return true
		}
	}
	return false
}

type timerHeap []*timer

func (h timerHeap) Len() int      { return len(h) }
func (h timerHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timerHeap) Push(t any)   { *h = append(*h, t.(*timer)) }

func (h timerHeap) Less(i, j int) bool {
	return cmp.Or(h[i].due.Compare(h[j].due), cmp.Compare(h[i].serial, h[j].serial)) < 0
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return t
}
