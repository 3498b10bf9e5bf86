package mastertest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// An Agent describes an agent to add. Only the ID is needed.
type Agent struct {
	// ID is the value of the agent's id.
	ID string
	// Hostname is the agent's host name. If empty, it is the ID.
	Hostname string
	// Resources is all that the agent has, in use or not. It may hold dynamic
	// reservations and volumes.
	Resources sdk.Resources
	// Attributes go into its offers, and are what offer constraints test.
	Attributes sdk.Attributes
	// Domain is its region and zone. It needs a region in [Options].Domain.
	Domain sdk.Domain
	// Capabilities is what it can handle. If nil, it has every capability.
	Capabilities *sdk.AgentCapabilities
	// Unavailability is its maintenance window.
	Unavailability sdk.Unavailability
	// Deactivated keeps it from being offered until [Master.ReactivateAgent].
	Deactivated bool

	// ExecutorTimeout is how long it waits for a new executor to come up, like
	// --executor_registration_timeout. If zero, that is a minute.
	ExecutorTimeout time.Duration
	// HTTPCommandExecutor is --http_command_executor. The executor of a command then
	// heeds the grace period in a KILL, and waits a minute for an agent that is down.
	HTTPCommandExecutor bool
	// DefaultIsolators leaves out volume/sandbox_path, as Mesos does unless it is told
	// otherwise. The members of a group then run without their volumes.
	DefaultIsolators bool

	// Tasks are those that it runs already. None has ended, and one that is staging
	// or starting goes on as if it had just been launched. Their frameworks need not
	// have been added: see [Master.AddFramework].
	Tasks []Task
	// Executors are those that it runs already. Each has a framework_id, and
	// resources that are allocated to a role.
	Executors []*pb.ExecutorInfo
}

// AddAgent has an agent join the cluster. It is offered at once.
func (m *Master) AddAgent(described Agent) error {
	if err := m.addAgent(described); err != nil {
		return fmt.Errorf("agent %.80q: %w", described.ID, err)
	}
	return nil
}

// MustAddAgent is [Master.AddAgent] for an agent that is given as the text of its
// flags, and panics on an error:
//
//	master.MustAddAgent("a1", "cpus:4; mem:4096; ports:[31000-32000]", "rack:r1")
func (m *Master) MustAddAgent(id, resources string, attributes ...string) {
	err := m.AddAgent(Agent{
		ID:         id,
		Resources:  sdk.MustParse(resources),
		Attributes: sdk.MustParseAttributes(strings.Join(attributes, ";")),
	})
	if err != nil {
		panic(err)
	}
}

func (m *Master) addAgent(described Agent) error {
	m.setUpIfZero()
	if m.agents[described.ID] != nil {
		return allocator.ErrExists
	}
	if described.ExecutorTimeout < 0 {
		return fmt.Errorf("ExecutorTimeout is negative: %v", described.ExecutorTimeout)
	}
	if err := m.checkMachineIsUp(cmp.Or(described.Hostname, described.ID)); err != nil {
		return err
	}
	if !described.Domain.IsZero() && m.options.Domain.Region == "" {
		return errors.New("it has a domain, so the master needs one too: set Options.Domain")
	}
	used := map[string]sdk.Resources{}
	if err := m.addUpTasks(described.Tasks, used); err != nil {
		return err
	}
	executorResources, err := m.addUpExecutors(described.Executors, used)
	if err != nil {
		return err
	}
	a := m.newAgent(described)
	if err := m.register(a, used); err != nil {
		return err
	}

	m.agents[a.id] = a
	m.updateActivation(a)
	m.setUnavailability(a, cmp.Or(described.Unavailability, m.windowOf(a.hostname)))
	for index, info := range described.Executors {
		m.addExecutor(m.knownFramework(info.FrameworkId.GetValue()), a, info, executorResources[index]).register()
	}
	for _, running := range described.Tasks {
		t := m.addTask(a, running)
		t.received = true
		t.running = t.state != pb.TaskState_TASK_STAGING && t.state != pb.TaskState_TASK_STARTING
		if !t.running {
			m.start(t)
		}
	}
	m.allocateFrom(a)
	return nil
}

func (m *Master) newAgent(described Agent) *agent {
	a := &agent{
		id:           described.ID,
		hostname:     cmp.Or(described.Hostname, described.ID),
		serial:       m.nextSerial(),
		capabilities: everyCapability,
		total:        described.Resources,
		applied:      described.Resources,
		registered:   m.Now(),
		state:        AgentConnected,
		deactivated:  described.Deactivated,
		offers:       map[string]*offer{},
	}
	if described.Capabilities != nil {
		a.capabilities = *described.Capabilities
	}
	a.flags = Agent{
		Hostname:            a.hostname,
		Resources:           described.Resources,
		Attributes:          described.Attributes,
		Domain:              described.Domain,
		Capabilities:        &a.capabilities,
		ExecutorTimeout:     cmp.Or(described.ExecutorTimeout, defaultExecutorTimeout),
		HTTPCommandExecutor: described.HTTPCommandExecutor,
		DefaultIsolators:    described.DefaultIsolators,
	}
	return a
}

// everyCapability follows the protocol, so that it gains any that are added.
var everyCapability = func() sdk.AgentCapabilities {
	var all []*sdk.AgentCapability
	field := new(sdk.AgentCapability).ProtoReflect().Descriptor().Fields().ByName("type")
	values := field.Enum().Values()
	for index := range values.Len() {
		capability := &sdk.AgentCapability{}
		capability.ProtoReflect().Set(field, protoreflect.ValueOfEnum(values.Get(index).Number()))
		all = append(all, capability)
	}
	return sdk.AgentCapabilitiesFromProto(all...)
}()

// A scopedID is the id of a task or an executor, which is unique in its framework.
type scopedID struct{ frameworkID, id string }

// addUpTasks checks the tasks of a new agent, and adds their resources to used.
func (m *Master) addUpTasks(tasks []Task, used map[string]sdk.Resources) error {
	seen := map[scopedID]bool{}
	for _, running := range tasks {
		if err := m.checkRunning(scopedID{running.FrameworkID, running.ID}, running.Resources, seen); err != nil {
			return fmt.Errorf("task %.80q: %w", running.ID, err)
		}
		if _, err := m.task(running.FrameworkID, running.ID); err == nil {
			return fmt.Errorf("task %.80q: %w", running.ID, allocator.ErrExists)
		}
		if isTerminal(running.State) {
			return fmt.Errorf("task %.80q has ended, with %v", running.ID, running.State)
		}
		used[running.FrameworkID] = used[running.FrameworkID].Add(running.Resources)
	}
	return nil
}

// addUpExecutors is addUpTasks for executors. It returns the resources of each.
func (m *Master) addUpExecutors(executors []*pb.ExecutorInfo, used map[string]sdk.Resources) ([]sdk.Resources, error) {
	var each []sdk.Resources
	seen := map[scopedID]bool{}
	for _, info := range executors {
		name := scopedID{info.GetFrameworkId().GetValue(), info.GetExecutorId().GetValue()}
		resources, err := sdk.FromProto(info.GetResources()...)
		if err == nil {
			err = m.checkRunning(name, resources, seen)
		}
		if err != nil {
			return nil, fmt.Errorf("executor %.80q: %w", name.id, err)
		}
		each = append(each, resources)
		used[name.frameworkID] = used[name.frameworkID].Add(resources)
	}
	return each, nil
}

// checkRunning checks a task or an executor of a new agent, and adds it to seen.
func (m *Master) checkRunning(name scopedID, resources sdk.Resources, seen map[scopedID]bool) error {
	f := m.frameworks[name.frameworkID]
	switch {
	case name.frameworkID == "" || name.id == "":
		return errors.New("it needs an id of its own and that of its framework")
	case seen[name]:
		return errors.New("it is listed twice")
	case f != nil && f.removed:
		return fmt.Errorf("framework %.80q has been removed", f.id)
	case len(resources.ByAllocationRole()) > 1:
		return errors.New("its resources are not all allocated to one role")
	}
	seen[name] = true
	return nil
}
