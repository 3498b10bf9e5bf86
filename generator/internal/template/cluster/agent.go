package cluster

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// An AgentStatus says whether an agent's resources are offered.
type AgentStatus string

// The statuses. Only an active agent is offered.
const (
	Active       AgentStatus = "active"
	Disconnected AgentStatus = "disconnected" // The master has lost touch with it.
	Deactivated  AgentStatus = "deactivated"  // An operator has stopped its offers.
	Draining     AgentStatus = "draining"     // It is deactivated, and its tasks are being killed.
	Drained      AgentStatus = "drained"      // It is deactivated, and its tasks are gone.
	Down         AgentStatus = "down"         // Its machine is down for maintenance.
)

// HiddenRole stands for the roles of reservations that the dumps hide or garble. An
// agent's total then has more than its parts, and the difference is reserved for this role.
const HiddenRole = "(hidden)"

// An Agent is one machine, with all that it has and all that runs on it.
type Agent struct {
	ID, Hostname string
	Attributes   sdk.Attributes
	Domain       sdk.Domain
	// Unavailability is its maintenance window, if one is known.
	Unavailability sdk.Unavailability
	// Scheduled says that the maintenance status lists its machine as draining, which
	// means that it has a window, known or not. It is still offered.
	Scheduled bool
	// Capabilities is nil if they are not known. The agent then counts as having all.
	Capabilities *sdk.AgentCapabilities
	// Status counts as [Active] if it is empty.
	Status AgentStatus

	// Total is all of its resources, with their reservations and volumes.
	Total sdk.Resources
	// Tasks are those that have not ended.
	Tasks []Task
	// Executors are the processes that run tasks and have resources of their own.
	Executors []Holder
	// Offers are those that frameworks have not answered yet.
	Offers []Holder
	// Unattributed is what is used beyond the Tasks and Executors that the dumps
	// list. It is allocated to a role where they say which.
	Unattributed sdk.Resources

	// InDoubt is the part of Unattributed that may be free after all, since the dumps
	// disagree about it or leave it out. No answer counts on it.
	InDoubt sdk.Resources
	// UseUnknown says that the dumps give neither the agent's use nor all of its tasks.
	// All that no listed task holds is then in doubt.
	UseUnknown bool
	// DetailsUnknown says that the dumps give Total only as amounts, without volumes,
	// labels or principals. Its reservations then look static.
	DetailsUnknown bool
	// ReservationsInUseUnknown says that the dumps give how much is used, but not
	// from which reservations. Tasks and executors are then charged to the
	// reservations of their roles first. [Agent.Offer] and [Cluster.Capacity] do
	// not rely on that.
	ReservationsInUseUnknown bool

	// mayBeGone says that InDoubt is not used, but that the agent itself may be gone.
	mayBeGone bool
}

// A Holder is a task, an executor or an offer: something that holds resources of an agent.
type Holder struct {
	ID string
	// Framework is its framework's ID.
	Framework string
	// Role is empty if the dumps do not say.
	Role string
	// Resources are allocated to Role, unless that is empty.
	Resources sdk.Resources
}

// A Task is a task that has not ended.
type Task struct {
	Holder
	Name string
	// Executor is the ID of its executor, or empty if it is a plain command.
	Executor string
	State    pb.TaskState
}

// IsActive reports whether the agent's resources are offered.
func (a Agent) IsActive() bool { return a.Status == Active || a.Status == "" }

// Name returns the agent's hostname, or else its ID.
func (a Agent) Name() string { return cmp.Or(a.Hostname, a.ID) }

// Fields returns what constraints know of the agent.
func (a Agent) Fields() placement.Agent {
	return placement.Agent{ID: a.ID, Hostname: a.Hostname, Attributes: a.Attributes, Domain: a.Domain}
}

// Info returns the agent as a new message, whose resources are its Total.
func (a Agent) Info() *sdk.AgentInfo {
	return &sdk.AgentInfo{
		Id:         &sdk.AgentID{Value: proto.String(a.ID)},
		Hostname:   proto.String(a.Hostname),
		Resources:  a.Total.Proto(),
		Attributes: a.Attributes.Proto(),
		Domain:     a.Domain.Proto(),
	}
}

// users yields all that uses resources of the agent. What is unattributed has no framework.
func (a *Agent) users() iter.Seq[Holder] {
	return func(yield func(Holder) bool) {
		for i := range a.Tasks {
			if !yield(a.Tasks[i].Holder) {
				return
			}
		}
		for _, holder := range slices.Concat(a.Executors, a.unattributed()) {
			if !yield(holder) {
				return
			}
		}
	}
}

// unattributed divides a.Unattributed by role.
func (a *Agent) unattributed() []Holder {
	if a.Unattributed.IsEmpty() {
		return nil
	}
	var holders []Holder
	byRole := a.Unattributed.ByAllocationRole()
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		holders = append(holders, Holder{Role: role, Resources: byRole[role]})
	}
	return holders
}

// Used returns what tasks and executors hold, allocated to no role. A shared volume counts once.
func (a Agent) Used() sdk.Resources {
	var all sum
	for holder := range a.users() {
		all.add(holder.Resources)
	}
	used := all.total().Unallocate()
	if used.Shared().IsEmpty() {
		return used
	}
	return used.NonShared().Add(within(a.Total.Shared(), used))
}

// Free returns what no task or executor uses, whether or not it is on offer. A
// shared volume is always free.
func (a Agent) Free() sdk.Resources { return a.Total.Sub(a.Used().NonShared()) }

// Offer returns what is free for a role as an offer, whose ID is the agent's. It
// has what is unreserved, and what is reserved for the role or one above it. An
// empty role means "*", which has only what is unreserved.
//
// If the dumps do not say which reservations are in use, the offer has the least
// that may be free for the role.
func (a Agent) Offer(role string) (sdk.Offer, error) {
	role = cmp.Or(role, "*")
	return a.offer(a.worstFor(role).Free().AllocatableTo(role), role)
}

// offer returns an offer of some resources from the agent.
func (a *Agent) offer(resources sdk.Resources, role string) (sdk.Offer, error) {
	return sdk.OfferInfo{
		ID: a.ID, AgentID: a.ID, Hostname: a.Hostname, Role: role,
		Attributes: a.Attributes, Domain: a.Domain, Unavailability: a.Unavailability,
	}.Offer(resources)
}

// within returns as much of wanted as pool has.
func within(wanted, pool sdk.Resources) sdk.Resources {
	if pool.Contains(wanted) {
		return wanted
	}
	return wanted.Sub(wanted.Sub(pool))
}
