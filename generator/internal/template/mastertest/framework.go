package mastertest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

type framework struct {
	id     string
	serial uint64
	// info is nil while the framework is known only by its tasks.
	info         *pb.FrameworkInfo
	capabilities sdk.FrameworkCapabilities
	// suppressed and constraints are copies of what the allocator goes by, to show an operator.
	suppressed  map[string]bool
	constraints *pb.OfferConstraints
	// stream is nil while the framework is disconnected.
	stream   *Stream
	failover *timer
	removed  bool
	// These times are zero until that has happened.
	registered, reregistered, unregistered time.Time
	// isRecovered says that it has yet to subscribe to the current leader.
	isRecovered bool

	offers        map[string]*offer
	inverseOffers map[string]*notice
	// tasks holds every task whose id is in use, on unreachable agents too.
	tasks map[string]*task
	// completed holds the latest tasks that have ended and been acknowledged.
	completed []*task
	// operations holds, by the uuid of their update, those that await an acknowledgement.
	operations map[string]*operation
	// abandoned is the offers that the framework held when its stream last ended.
	abandoned []*offer
}

// knownFramework returns the framework with an id, which it adds if it is new.
func (m *Master) knownFramework(id string) *framework {
	if m.frameworks[id] == nil {
		m.frameworks[id] = &framework{
			id:            id,
			serial:        m.nextSerial(),
			isRecovered:   true,
			inverseOffers: map[string]*notice{},
			offers:        map[string]*offer{},
			tasks:         map[string]*task{},
			operations:    map[string]*operation{},
		}
	}
	return m.frameworks[id]
}

func (f *framework) describe(info *pb.FrameworkInfo) {
	f.info = info
	f.capabilities = sdk.FrameworkCapabilitiesFromProto(info.Capabilities...)
}

func (f *framework) idMessage() *pb.FrameworkID { return &pb.FrameworkID{Value: proto.String(f.id)} }

// send drops the event if the framework is disconnected, as a master does.
func (f *framework) send(event *pb.Event) {
	if f.stream != nil {
		f.stream.push(event)
	}
}

func (f *framework) tasksByAge() []*task {
	return slices.SortedFunc(maps.Values(f.tasks), func(a, b *task) int { return cmp.Compare(a.serial, b.serial) })
}

func (f *framework) operationsByAge() []*operation {
	return slices.SortedFunc(maps.Values(f.operations), func(a, b *operation) int { return cmp.Compare(a.serial, b.serial) })
}

func (m *Master) suppress(f *framework, call *pb.Call) {
	if err := m.allocator.Suppress(f.id, call.Suppress.GetRoles()...); err != nil {
		m.refuse(call, &Refusal{Status: statusAccepted, Cause: CauseForeignRole, Err: err})
		return
	}
	for _, role := range f.rolesOrAll(call.Suppress.GetRoles()) {
		f.suppressed[role] = true
	}
}

func (f *framework) rolesOrAll(named []string) []string {
	if len(named) == 0 {
		return rolesOf(f.info)
	}
	return named
}

func (m *Master) revive(f *framework, call *pb.Call) {
	if err := m.allocator.Revive(f.id, call.Revive.GetRoles()...); err != nil {
		m.refuse(call, &Refusal{Status: statusAccepted, Cause: CauseForeignRole, Err: err})
		return
	}
	for _, role := range f.rolesOrAll(call.Revive.GetRoles()) {
		delete(f.suppressed, role)
	}
	m.dropInverseFilters(f)
	m.Allocate()
}

// disconnectFramework ends a framework's stream, and drops its offers and filters.
func (m *Master) disconnectFramework(f *framework) {
	f.stream.end()
	f.abandoned = oldestFirst(f.offers)
	m.voidOffers(f)
	m.dropInverseFilters(f)
	m.expect(m.allocator.DeactivateFramework(f.id))
}

// awaitFailover removes a disconnected framework unless it returns in time.
func (m *Master) awaitFailover(f *framework) {
	timeout := durationOf(f.info.GetFailoverTimeout())
	if timeout <= 0 {
		m.removeFramework(f)
		return
	}
	f.failover = m.clock.after(timeout, func() { m.removeFramework(f) })
}

// removeFramework retires a framework's id, and ends its tasks and executors
// without an update.
func (m *Master) removeFramework(f *framework) {
	if f.stream != nil {
		m.disconnectFramework(f)
	}
	for _, t := range f.tasksByAge() {
		m.forgetTask(t, pb.TaskState_TASK_KILLED)
	}
	for _, op := range f.operationsByAge() {
		m.forgetOperation(op)
	}
	for _, a := range m.agents {
		for _, e := range a.executors {
			if e.framework == f {
				m.forgetExecutor(e)
			}
		}
	}
	m.expect(m.allocator.RemoveFramework(f.id))
	f.removed = true
	f.unregistered = m.Now()
	f.failover.stop()
	for _, a := range m.agentsByAge() {
		m.finishDrain(a)
	}
}

// FailOver replaces the master with a new leader, which knows no offers or filters.
// Every stream closes, and each framework has to subscribe again, with no time
// limit. Connected agents return after a second. Until an agent has, nothing is
// offered from it, and a question about its tasks gets no answer.
// If it never does, it is lost after ten minutes, with FAILURE but with no update.
func (m *Master) FailOver() {
	m.elected = m.Now()
	m.issued.leaders++
	for _, stream := range m.streams {
		m.disconnectFramework(stream.framework)
	}
	for _, f := range m.frameworks {
		f.failover.stop()
		f.isRecovered = true
	}
	for _, a := range m.agentsByAge() {
		a.unreported = true
		a.forgetAnswers()
		for _, t := range a.tasks {
			t.killRequested = false
		}
		if a.isRegistered() {
			m.setAgentState(a, AgentAwaited)
		}
	}
}

const longestDuration time.Duration = math.MaxInt64

// durationOf converts seconds without overflow. NaN counts as negative.
func durationOf(seconds float64) time.Duration {
	switch {
	case seconds >= longestDuration.Seconds():
		return longestDuration
	case seconds >= 0:
		return time.Duration(math.Round(seconds * float64(time.Second)))
	}
	return -time.Second
}
