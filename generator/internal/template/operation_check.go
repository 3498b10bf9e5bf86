package sdk

import (
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

// A Checker holds what a master knows when it judges operations, beyond the
// offers. A master drops an operation that it refuses, and often tells only its
// own log, so check first: with [Checker.Check] while building operations, or
// with [Checker.CheckAccept] for a finished call.
//
// What is left empty is taken not to be there. A Checker knows nothing of a
// master's access control lists, or of what only an agent finds out, such as
// whether it can fetch a file or pull an image.
type Checker struct {
	// Principal is the one in the framework's FrameworkInfo. If it is empty, any
	// principal may stand in a reservation or a volume.
	Principal string
	// Roles are the framework's. If there are none, the offer's role counts as one.
	Roles []string
	// Framework is what the framework subscribed with.
	Framework FrameworkCapabilities
	// Agent is what the offer's agent can do. Offers do not say; the master's
	// GET_AGENTS call does.
	Agent AgentCapabilities
	// Volumes are the volumes known to be on the agent. Their ids are in use, as
	// are those in the offer. Other resources are ignored, so the agent's total will do.
	Volumes Resources

	// FrameworkID is the framework's id. If it is empty, the offer's is taken.
	FrameworkID string
	// Tasks are the tasks of any framework that hold resources on the agent.
	Tasks []RunningTask
	// Executors are the executors of any framework that run on the agent. If it
	// is nil, those that the offers list are taken to run, however they are described.
	Executors []*pb.ExecutorInfo
	// TaskIDInUse, if set, reports whether the framework has a task with that id
	// besides those in Tasks: on another agent, unreachable, or ended with its
	// last update not yet acknowledged.
	TaskIDInUse func(id string) bool
}

// A RunningTask is what a master's rules need to know of a task that has been launched.
type RunningTask struct {
	// FrameworkID names the task's framework. If it is empty, that is the
	// framework whose call is checked.
	FrameworkID string
	// ID is the value of its TaskID.
	ID string
	// ExecutorID names its executor. It is empty for a task with a command.
	ExecutorID string
	// Resources is what it holds, apart from its executor's.
	Resources Resources
	// OwnCgroups is true if it was launched with share_cgroups set to false.
	OwnCgroups bool
}

// NewChecker returns a Checker for a framework, as it subscribed, and an agent
// with the given capabilities. Set the other fields to what is known of the agent.
func NewChecker(framework *pb.FrameworkInfo, agent AgentCapabilities) Checker {
	c := Checker{
		Principal:   framework.GetPrincipal(),
		Roles:       []string{framework.GetRole()},
		Framework:   FrameworkCapabilitiesFromProto(framework.GetCapabilities()...),
		Agent:       agent,
		FrameworkID: framework.GetId().GetValue(),
	}
	if c.Framework.MultiRole {
		c.Roles = slices.Clone(framework.GetRoles())
	}
	return c
}

// An OperationError says why a master would refuse an operation.
type OperationError struct {
	// Index is the operation's place among those that were checked, from 0.
	Index int
	// Type is the operation's type.
	Type pb.Offer_Operation_Type
	// Err says what is wrong. It wraps a [*MissingError] if the offer lacks what
	// the operation consumes, and [ErrInvalid] if a resource is malformed.
	Err error
	// Cause names the rule that was broken.
	Cause Cause
}

func operationError(index int, outcome OperationOutcome) *OperationError {
	return &OperationError{Index: index, Type: outcome.Operation.GetType(), Err: outcome.Err, Cause: outcome.Cause}
}

// Error names the operation and says what is wrong.
func (e *OperationError) Error() string {
	return fmt.Sprintf("operations[%d], %v: %v", e.Index, e.Type, e.Err)
}

// Unwrap returns Err.
func (e *OperationError) Unwrap() error { return e.Err }

// Check returns an [*OperationError] for the first operation that a master would
// refuse, wholly or in one of its tasks, if they were all sent in one ACCEPT
// call. Pass the offer as it came, not what remains after fitting. Each
// operation sees what the earlier ones leave, and a resource without an
// allocation role gets the offer's.
//
// It has the rules of [Checker.CheckAccept], but takes tasks and executors as
// drafts, which the caller may finish in another binding. So it passes one that
// lacks its command, its type or a required field, but not one that has them wrong. And
// while Agent is the zero value, it does not hold an operation's id, a task's
// limits or a provider's disk against the agent.
func (c Checker) Check(offer Offer, operations ...*pb.Offer_Operation) error {
	call := c.begin(offer)
	call.drafts = true
	for i, op := range operations {
		if outcome := call.judge(op); outcome.Err != nil {
			return operationError(i, outcome)
		}
	}
	return nil
}
