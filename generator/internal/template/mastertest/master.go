package mastertest

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// ErrNotFound is wrapped by the error for an agent, framework, task or executor
// that the master does not have. It is the same error as [allocator.ErrNotFound].
var ErrNotFound = allocator.ErrNotFound

// A Master is a Mesos master and its agents, in memory. The zero Master is what [New]
// returns for the zero [Options]. A Master must not be copied once it is used.
//
// It is not safe for concurrent use, and neither are its streams. A method that
// returns an error has changed nothing but the list of [Master.Refusals].
type Master struct {
	options Options
	clock   clock
	// The allocator has exactly the agents that are registered. It holds what is in
	// offers as offered, and what tasks and executors are charged as launched.
	allocator *allocator.Allocator

	agents     map[string]*agent
	frameworks map[string]*framework
	offers     map[string]*offer
	// streams holds the open streams, and ready those that have events for a handler.
	streams []*Stream
	ready   []*Stream
	// inHandler says that the handler of some stream is running.
	inHandler bool
	// awaitedAgents counts the agents that may yet return to a new leader.
	awaitedAgents int
	elected       time.Time
	// maintenance is the schedule, and scheduled the agents that have a window.
	maintenance map[machineID]*maintenance
	scheduled   []*agent
	// loses picks the calls that never arrive. It may be nil.
	loses func(*pb.Call) bool

	refusals  []Refusal
	chaos     *chaos
	incidents []Incident
	issued    counters
}

// counters say how many of each kind of id the master has made.
type counters struct {
	leaders, frameworks, streams, offers, uuids uint64
	// serials numbers agents, frameworks, tasks and operations, to put them in order of age.
	serials uint64
}

// New returns a master with no agents or frameworks. A negative time in options
// is an error.
func New(options Options) (*Master, error) {
	m := &Master{}
	if err := m.setUp(options); err != nil {
		return nil, fmt.Errorf("new master: %w", err)
	}
	return m, nil
}

func (m *Master) setUp(options Options) error {
	options, err := options.withDefaults()
	if err != nil {
		return err
	}
	m.options = options
	m.clock.now = options.Start
	m.elected = options.Start
	m.agents = map[string]*agent{}
	m.frameworks = map[string]*framework{}
	m.offers = map[string]*offer{}
	m.maintenance = map[machineID]*maintenance{}
	m.issued.leaders = 1
	options.Allocator.Now = m.Now
	m.allocator, err = allocator.New(options.Allocator)
	if err != nil {
		return err
	}
	m.clock.every(options.Allocator.Interval, m.Allocate)
	return nil
}

// setUpIfZero is the first step of each method that needs no agent or framework to act.
func (m *Master) setUpIfZero() {
	if m.allocator == nil {
		m.expect(m.setUp(Options{}))
	}
}

// MustNew is [New] for options known to be good. It panics on an error.
func MustNew(options Options) *Master {
	m, err := New(options)
	if err != nil {
		panic(err)
	}
	return m
}

// Explain says why a framework gets no offer from an agent under one role, as
// [allocator.Allocator.Explain] does. The rule is [allocator.Maintenance] for an
// agent that is down, and [allocator.AgentInactive] for one that is unreachable,
// removed or gone.
func (m *Master) Explain(frameworkID, role, agentID string) (allocator.Explanation, error) {
	a, f := m.agents[agentID], m.frameworks[frameworkID]
	switch {
	case f == nil || f.removed:
		return allocator.Explanation{}, notFound("framework", frameworkID)
	case a == nil || a.isRegistered():
		return m.allocator.Explain(frameworkID, role, agentID)
	case a.state == AgentDown:
		return allocator.Explanation{Rule: allocator.Maintenance, Unavailability: a.unavailability}, nil
	}
	return allocator.Explanation{Rule: allocator.AgentInactive}, nil
}

// info describes the master to a framework that subscribes. It does not claim
// QUOTA_V2, which is about the operator API, and which mesos-go cannot read in JSON.
func (m *Master) info() *pb.MasterInfo {
	const packedLoopback = 0x0100007f // This is 127.0.0.1 in the byte order that Mesos sends.
	return &pb.MasterInfo{
		Id:           proto.String(numbered("master", m.issued.leaders)),
		Ip:           proto.Uint32(packedLoopback),
		Port:         proto.Uint32(5050),
		Pid:          proto.String("master@127.0.0.1:5050"),
		Hostname:     proto.String("localhost"),
		Version:      proto.String("1.12.0"),
		Address:      loopbackAddress("localhost", 5050),
		Domain:       m.options.Domain.Proto(),
		Capabilities: sdk.MasterCapabilities{AgentUpdate: true, AgentDraining: true}.Proto(),
	}
}

// Every master, agent and task has the address loopback, and every agent the port agentPort.
const (
	loopback  = "127.0.0.1"
	agentPort = 5051
)

func loopbackAddress(hostname string, port int32) *pb.Address {
	return &pb.Address{Hostname: &hostname, Ip: proto.String(loopback), Port: &port}
}

func timeInfo(t time.Time) *pb.TimeInfo { return &pb.TimeInfo{Nanoseconds: proto.Int64(t.UnixNano())} }

func numbered(kind string, number uint64) string {
	return kind + "-" + strconv.FormatUint(number, 10)
}

func (m *Master) nextSerial() uint64 {
	m.issued.serials++
	return m.issued.serials
}

func notFound(kind, id string) error { return fmt.Errorf("%s %.80q: %w", kind, id, ErrNotFound) }

// without returns list without item, and leaves list alone, so that a loop over
// list may remove items as it goes.
func without[T comparable](list []T, item T) []T {
	index := slices.Index(list, item)
	if index < 0 {
		return list
	}
	return slices.Concat(list[:index], list[index+1:])
}
