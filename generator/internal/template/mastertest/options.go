package mastertest

import (
	"cmp"
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// Options configures a [Master]. The zero value is a master that was given no flags.
type Options struct {
	// Start is where the clock starts. If zero, that is the start of 2030 in UTC.
	Start time.Time
	// Domain is the master's region and zone. An agent in another region is
	// offered only to frameworks with the REGION_AWARE capability. A master that
	// has no region takes no agent that has a domain.
	Domain sdk.Domain
	// Allocator configures who is offered what. Its Now is not used, and the
	// region in Domain replaces its Region. An Interval of zero and a nil Minimum
	// are those of [allocator.MesosDefaults]; for no minimum, give an empty slice.
	Allocator allocator.Options
	// OfferTimeout is the time after which an offer is rescinded, like Mesos's
	// --offer_timeout. If zero, offers last until they are used.
	OfferTimeout time.Duration
	// AgentTimeout is the time after which a disconnected or hung agent becomes
	// unreachable. If zero, it is 75 seconds: five pings of 15 seconds.
	AgentTimeout time.Duration

	// RealTiming has tasks take their time, as on a real agent. A launched task is in
	// TASK_STAGING for a moment, and then reports TASK_STARTING and TASK_RUNNING. A
	// kill takes a moment too, and a task's resources stay in use until the master is
	// next sent one of its updates.
	RealTiming bool
	// OnLaunch, if not nil, is given each task that reaches its agent, and says what
	// its command does. It must not call the master.
	OnLaunch func(Launch) Behavior
	// ManualStart leaves a launched task in TASK_STAGING until the test calls
	// [Master.ReportTask]. Otherwise it reports TASK_RUNNING by itself.
	ManualStart bool
	// PassiveAgents gives the test control of every update. Agents answer KILL,
	// SHUTDOWN and operations, and otherwise send just what the test reports, at
	// once and one time. They start and check no task, repeat or hold back no update,
	// and end no task on a drain, at a time limit or when its executor exits.
	PassiveAgents bool

	// OnRefusal, if not nil, is given each refusal as it happens, and
	// [Master.Refusals] then keeps none. It must not call the master.
	OnRefusal func(Refusal)
}

// These times are Mesos's defaults.
const (
	heartbeatInterval   = 15 * time.Second
	defaultAgentTimeout = 75 * time.Second
	firstRetry          = 10 * time.Second
	longestRetry        = 10 * time.Minute
	// An agent finds a new leader within agentReturnDelay. One that has not within
	// agentReturnTimeout is unreachable.
	agentReturnDelay   = time.Second
	agentReturnTimeout = 10 * time.Minute

	defaultExecutorTimeout = time.Minute
	defaultGracePeriod     = 3 * time.Second
)

// These are about the times that idle agents took to start a task, to end one that
// obeys SIGTERM, and to run a check.
const (
	startLag              = 200 * time.Millisecond
	killLag               = 100 * time.Millisecond
	shortestCheckInterval = 100 * time.Millisecond
)

func (o Options) withDefaults() (Options, error) {
	if o.OfferTimeout < 0 {
		return o, fmt.Errorf("OfferTimeout is negative: %v", o.OfferTimeout)
	}
	if o.AgentTimeout < 0 {
		return o, fmt.Errorf("AgentTimeout is negative: %v", o.AgentTimeout)
	}
	if o.Start.IsZero() {
		o.Start = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	mesos := allocator.MesosDefaults()
	if o.Allocator.Minimum == nil {
		o.Allocator.Minimum = mesos.Minimum
	}
	o.Allocator.Interval = cmp.Or(o.Allocator.Interval, mesos.Interval)
	o.Domain.Region = cmp.Or(o.Domain.Region, o.Allocator.Region)
	o.Allocator.Region = o.Domain.Region
	o.AgentTimeout = cmp.Or(o.AgentTimeout, defaultAgentTimeout)
	return o, nil
}
