package mastertest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// An AgentView is what GET_AGENTS says of an agent.
type AgentView struct {
	AgentStatus
	// Info has the resources that the agent was added with.
	Info *sdk.AgentInfo
	// Capabilities is what it can handle.
	Capabilities sdk.AgentCapabilities
	// Drain is nil unless it is draining or drained.
	Drain *pb.DrainInfo
	// These times are zero until that has happened.
	Registered, Reregistered, DrainStarted time.Time
}

// A FrameworkView is what GET_FRAMEWORKS and GET_TASKS say of a framework.
type FrameworkView struct {
	// Info has the framework's id. It has little else if the framework is known only
	// by its tasks.
	Info *pb.FrameworkInfo
	// Connected says that it has a stream, Recovered that it has yet to subscribe to
	// the current leader, and Removed that it is torn down or has timed out.
	Connected, Recovered, Removed bool
	// These times are zero until that has happened.
	Registered, Reregistered, Unregistered time.Time
	// Suppressed lists the roles for which it wants no offers, in order of name, and
	// OfferConstraints is nil unless it has given some.
	Suppressed       []string
	OfferConstraints *pb.OfferConstraints
	// Offers and InverseOffers are those that are outstanding.
	Offers        []*pb.Offer
	InverseOffers []*pb.InverseOffer
	// Used is what its tasks and executors hold on registered agents, and Offered is
	// what is in its offers. Both are allocated to roles.
	Used, Offered sdk.Resources
	// Tasks are on agents that the leader has heard from, and include those whose end
	// is not yet acknowledged. CompletedTasks are the latest 1,000. All are oldest first.
	Tasks, UnreachableTasks, CompletedTasks []*pb.Task
}

// Info describes the current leader, which has a new id after [Master.FailOver].
func (o *Operator) Info() *pb.MasterInfo { return o.master().info() }

// Elected returns when the current leader took over.
func (o *Operator) Elected() time.Time { return o.master().elected }

// Options returns the master's options, with the defaults filled in.
func (o *Operator) Options() Options {
	options := o.master().options
	options.Allocator.Minimum = slices.Clone(options.Allocator.Minimum)
	options.Allocator.FairnessExclude = slices.Clone(options.Allocator.FairnessExclude)
	return options
}

// Agents returns every agent, in whatever state, in the order in which they were added.
// Mesos lists those that are connected or disconnected, and as recovered those that
// are awaited.
func (o *Operator) Agents() []AgentView {
	var views []AgentView
	for _, a := range o.master().agentsByAge() {
		view := AgentView{
			AgentStatus:  a.status(),
			Info:         a.info(a.flags.Resources),
			Capabilities: a.capabilities,
			Registered:   a.registered,
			Reregistered: a.reregistered,
		}
		if a.drain != nil {
			view.Drain = &pb.DrainInfo{State: pb.DrainState_DRAINING.Enum(), Config: proto.CloneOf(a.drain.config)}
			view.DrainStarted = a.drain.since
			if a.drain.finished {
				view.Drain.State = pb.DrainState_DRAINED.Enum()
			}
		}
		views = append(views, view)
	}
	return views
}

// Frameworks returns every framework that the master has known, oldest first.
func (o *Operator) Frameworks() []FrameworkView {
	m := o.master()
	used := map[string]sdk.Resources{}
	for _, a := range m.agentsByAge() {
		if a.hasReported() {
			for id, resources := range a.usedByFramework() {
				used[id] = used[id].Add(resources)
			}
		}
	}
	var views []FrameworkView
	for _, f := range slices.SortedFunc(maps.Values(m.frameworks), func(a, b *framework) int { return cmp.Compare(a.serial, b.serial) }) {
		view := m.viewOf(f)
		view.Used = used[f.id]
		views = append(views, view)
	}
	return views
}

func (m *Master) viewOf(f *framework) FrameworkView {
	view := FrameworkView{
		Info:             proto.CloneOf(f.info),
		Connected:        f.stream != nil,
		Recovered:        f.isRecovered && !f.removed,
		Removed:          f.removed,
		Suppressed:       slices.Sorted(maps.Keys(f.suppressed)),
		OfferConstraints: proto.CloneOf(f.constraints),
		Registered:       f.registered,
		Reregistered:     f.reregistered,
		Unregistered:     f.unregistered,
	}
	if f.info == nil {
		view.Info = &pb.FrameworkInfo{Id: f.idMessage(), Name: proto.String(""), User: proto.String("")}
	}
	for _, o := range oldestFirst(f.offers) {
		view.Offers = append(view.Offers, m.offerMessage(o))
		view.Offered = view.Offered.Add(o.resources)
	}
	for _, n := range f.inverseOffersByAgent() {
		view.InverseOffers = append(view.InverseOffers, n.message())
	}
	for _, t := range f.tasksByAge() {
		switch {
		case t.agent.unreported:
		case t.agent.state == AgentUnreachable:
			view.UnreachableTasks = append(view.UnreachableTasks, t.message(f.orLost(pb.TaskState_TASK_UNREACHABLE)))
		default:
			view.Tasks = append(view.Tasks, t.message(t.state))
		}
	}
	for _, t := range f.completed {
		view.CompletedTasks = append(view.CompletedTasks, t.message(t.state))
	}
	return view
}

func (t *task) message(state pb.TaskState) *pb.Task {
	message := &pb.Task{
		Name:        proto.String(cmp.Or(t.info.GetName(), t.id)),
		TaskId:      &pb.TaskID{Value: &t.id},
		FrameworkId: t.framework.idMessage(),
		AgentId:     t.agent.idMessage(),
		State:       &state,
		Resources:   t.resources.Proto(),
		Statuses:    t.statuses,
		Labels:      t.info.GetLabels(),
		Discovery:   t.info.GetDiscovery(),
		Container:   t.info.GetContainer(),
		HealthCheck: t.info.GetHealthCheck(),
		KillPolicy:  t.info.GetKillPolicy(),
		Limits:      t.info.GetLimits(),
	}
	if t.executorID != "" {
		message.ExecutorId = &pb.ExecutorID{Value: &t.executorID}
	}
	if command := t.info.GetCommand(); command != nil {
		message.User = command.User
	}
	if last := t.updates.last.GetUpdate().GetStatus(); last != nil {
		message.StatusUpdateState = last.State
		message.StatusUpdateUuid = last.Uuid
	}
	return proto.CloneOf(message)
}

// Roles reports on the roles, as [allocator.Allocator.Roles] does.
func (o *Operator) Roles() []allocator.RoleStatus { return o.master().allocator.Roles() }

// Quota returns the quota of each role that has any, in order of name.
func (o *Operator) Quota() []*pb.QuotaConfig {
	var configs []*pb.QuotaConfig
	for _, role := range o.Roles() {
		if !role.Guarantees.IsEmpty() || !role.Limits.IsUnlimited() {
			configs = append(configs, &pb.QuotaConfig{Role: &role.Role, Guarantees: role.Guarantees.Proto(), Limits: role.Limits.Proto()})
		}
	}
	return configs
}

// Weights returns the weight of each role for which that is not 1, in order of name.
func (o *Operator) Weights() []*pb.WeightInfo {
	var weights []*pb.WeightInfo
	for _, role := range o.Roles() {
		if role.Weight != 1 {
			weights = append(weights, &pb.WeightInfo{Role: &role.Role, Weight: &role.Weight})
		}
	}
	return weights
}
