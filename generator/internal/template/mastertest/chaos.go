package mastertest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// A Fault is something that chaos does to the cluster.
type Fault string

// These are the faults. What one does to an agent is undone after a while.
const (
	// TaskFinishes is [Master.FinishTask].
	TaskFinishes Fault = "task-finishes"
	// TaskFails is [Master.FailTask].
	TaskFails Fault = "task-fails"
	// ExecutorExits is [Master.ExitExecutor].
	ExecutorExits Fault = "executor-exits"
	// AgentJoins adds an agent like one that is there, but with nothing reserved and
	// no volumes. It stays. The cluster grows to at most twice its size.
	AgentJoins Fault = "agent-joins"
	// AgentRestarts is [Master.DisconnectAgent], and later [Master.ReconnectAgent].
	AgentRestarts Fault = "agent-restarts"
	// AgentReboots is [Master.RebootAgent].
	AgentReboots Fault = "agent-reboots"
	// AgentIsLost is [Master.LoseAgent], and later [Master.ReconnectAgent].
	AgentIsLost Fault = "agent-is-lost"
	// AgentIsDrained is [Master.DrainAgent], and later [Master.ReactivateAgent].
	AgentIsDrained Fault = "agent-is-drained"
	// AgentIsMaintained schedules a window, takes the agent down at its start, and
	// brings it back at its end.
	AgentIsMaintained Fault = "agent-is-maintained"
)

// Chaos configures [Master.StartChaos].
type Chaos struct {
	// Seed decides what happens. In a property test, draw it.
	Seed uint64
	// Interval is the mean time between faults. If zero, it is 30 seconds.
	Interval time.Duration
	// Outage is the longest that an agent stays away. If zero, it is 3 minutes.
	Outage time.Duration
	// Faults lists those to choose from, and may repeat one to make it likelier. If
	// it is empty, all are equally likely.
	Faults []Fault
	// OnIncident, if not nil, is given each fault as it happens, and
	// [Master.Incidents] then keeps none. It must not call the master.
	OnIncident func(Incident)
}

// An Incident is a fault that has happened.
type Incident struct {
	// Time is when it began, by the master's clock.
	Time time.Time
	// Fault is what happened.
	Fault Fault
	// AgentID names the agent that it happened on.
	AgentID string
	// FrameworkID and ID name the task or the executor, if it happened to one.
	FrameworkID, ID string
}

// String returns the likes of `00:01:30.250 task-fails "t1" on "a1"`.
func (i Incident) String() string {
	when := i.Time.Format("15:04:05.000")
	if i.ID == "" {
		return fmt.Sprintf("%s %s %q", when, i.Fault, i.AgentID)
	}
	return fmt.Sprintf("%s %s %q on %q", when, i.Fault, i.ID, i.AgentID)
}

// The times in a Chaos have limits, so that drawing from them cannot overflow and
// an Advance ends.
const (
	shortestChaosTime = time.Millisecond
	longestChaosTime  = 365 * 24 * time.Hour
)

type chaos struct {
	Chaos
	master *Master
	random *rand.Rand
	next   *timer
	// outages holds what is yet to be undone, oldest first.
	outages []*outage
	joined  int
}

// StartChaos has faults happen at random during [Master.Advance], until
// [Master.StopChaos]. The same seed and the same calls give the same faults. It
// replaces any earlier chaos. It is an error if a fault is unknown, or if a time is
// not between a millisecond and a year.
func (m *Master) StartChaos(config Chaos) error {
	m.setUpIfZero()
	config.Interval = cmp.Or(config.Interval, 30*time.Second)
	config.Outage = cmp.Or(config.Outage, 3*time.Minute)
	for _, span := range []time.Duration{config.Interval, config.Outage} {
		if span < shortestChaosTime || span > longestChaosTime {
			return fmt.Errorf("start chaos: %v is not between a millisecond and a year", span)
		}
	}
	for _, fault := range config.Faults {
		if faults[fault] == nil {
			return fmt.Errorf("start chaos: there is no fault %.80q", fault)
		}
	}
	config.Faults = slices.Clone(config.Faults)
	if len(config.Faults) == 0 {
		config.Faults = slices.Sorted(maps.Keys(faults))
	}
	m.StopChaos()
	m.chaos = &chaos{Chaos: config, master: m, random: rand.New(rand.NewPCG(config.Seed, 0))}
	m.chaos.scheduleNext()
	return nil
}

// StopChaos ends the faults, and brings back at once every agent that they have
// taken away. A test can then let time pass, and check that its framework recovers.
func (m *Master) StopChaos() {
	if m.chaos == nil {
		return
	}
	m.chaos.next.stop()
	for _, o := range m.chaos.outages {
		m.chaos.end(o)
	}
	m.chaos = nil
}

// Incidents returns all that chaos has done, oldest first. Log it when a test fails.
func (m *Master) Incidents() []Incident { return slices.Clone(m.incidents) }

func (c *chaos) scheduleNext() {
	c.next = c.master.clock.after(c.upTo(2*c.Interval), func() {
		c.strike()
		c.scheduleNext()
	})
}

// upTo draws a whole number of milliseconds, from one to limit.
func (c *chaos) upTo(limit time.Duration) time.Duration {
	return time.Duration(1+c.random.Int64N(limit.Milliseconds())) * time.Millisecond
}

// strike does one fault to an agent that is in good health, if it finds a target.
func (c *chaos) strike() {
	m := c.master
	healthy := slices.DeleteFunc(m.agentsByAge(), func(a *agent) bool {
		return !a.isHeard() || a.deactivated || !a.unavailability.IsZero()
	})
	fault := c.Faults[c.random.IntN(len(c.Faults))]
	incident, happened := faults[fault](c, healthy)
	if !happened {
		return
	}
	incident.Time = m.Now()
	incident.Fault = fault
	if c.OnIncident != nil {
		c.OnIncident(incident)
	} else {
		m.incidents = append(m.incidents, incident)
	}
}

// An outage is a fault of an agent that is yet to be undone.
type outage struct {
	undo   func()
	timers []*timer
}

// undoAfter runs undo after a time, or when chaos stops, and stops the given timers then.
func (c *chaos) undoAfter(delay time.Duration, undo func(), timers ...*timer) {
	o := &outage{undo: undo, timers: timers}
	o.timers = append(o.timers, c.master.clock.after(delay, func() { c.end(o) }))
	c.outages = append(c.outages, o)
}

func (c *chaos) end(o *outage) {
	for _, t := range o.timers {
		t.stop()
	}
	c.outages = without(c.outages, o)
	o.undo()
}
