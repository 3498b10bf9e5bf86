package mastertest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// These are the causes of refusals other than those of [sdk.Checker].
const (
	// CauseMalformedCall is for a call that lacks a field, or has a bad one.
	CauseMalformedCall sdk.Cause = "malformed-call"
	// CauseUnknownFramework is for a framework id that is not subscribed to this master.
	CauseUnknownFramework sdk.Cause = "unknown-framework"
	// CauseNotSubscribed is for a call from a framework that has no open stream.
	CauseNotSubscribed sdk.Cause = "not-subscribed"
	// CauseStreamID is for a stream id that is missing or stale.
	CauseStreamID sdk.Cause = "wrong-stream-id"
	// CauseBadFramework is for roles, suppressed roles, offer filters or a failover
	// timeout that a framework cannot have.
	CauseBadFramework sdk.Cause = "bad-framework"
	// CauseBadConstraints is for offer constraints that a framework cannot have.
	CauseBadConstraints sdk.Cause = "bad-constraints"
	// CauseImmutableField is for a change of principal, user or checkpoint.
	CauseImmutableField sdk.Cause = "immutable-field"
	// CauseFrameworkRemoved is for subscribing with the id of a removed framework.
	CauseFrameworkRemoved sdk.Cause = "framework-removed"
	// CauseForeignRole is for a SUPPRESS or REVIVE of a role that is not the framework's.
	CauseForeignRole sdk.Cause = "foreign-role"
	// CauseUnknownExecutor is for a SHUTDOWN of an executor that cannot be reached.
	CauseUnknownExecutor sdk.Cause = "unknown-executor"
	// CauseUnknownUpdate is for acknowledging an update that was never sent.
	CauseUnknownUpdate sdk.Cause = "unknown-update"
	// CauseUnsupported is for a call that this master does not act on.
	CauseUnsupported sdk.Cause = "unsupported"
	// CauseInternal says that this package and the allocator disagree, which is a
	// bug in one of them.
	CauseInternal sdk.Cause = "internal"
)

// A Refusal says why the master refused or ignored a call, an operation or a task.
// A real master writes most of these only to its log.
type Refusal struct {
	// Time is when it happened, by the master's clock.
	Time time.Time
	// FrameworkID names the sender. It is empty if the call named none.
	FrameworkID string
	// Call is the type of the call.
	Call pb.Call_Type
	// Operation counts from 1 through the operations of an ACCEPT. It is 0 if the
	// refusal is not about one.
	Operation int
	// OperationType is the type of that operation.
	OperationType pb.Offer_Operation_Type
	// Task counts from 1 through the tasks of that operation. It is 0 if the refusal
	// is not about one of them.
	Task int
	// TaskID names the task that the refusal is about, if any.
	TaskID string
	// Status is the HTTP status with which Mesos answers the call. It is 202 if the
	// sender learns nothing from the answer, and 200 for a SUBSCRIBE whose stream
	// then carries an ERROR event.
	Status int
	// Cause is the rule that was broken.
	Cause sdk.Cause
	// Err has the details.
	Err error
}

// These are the HTTP statuses that Mesos answers with.
const (
	statusOK             = 200
	statusAccepted       = 202
	statusBadRequest     = 400
	statusForbidden      = 403
	statusNotFound       = 404
	statusConflict       = 409
	statusNotImplemented = 501
)

// Error returns the likes of `ACCEPT from "framework-1", operation 1 (RESERVE):
// not-offered: ...`.
func (r Refusal) Error() string {
	var text strings.Builder
	text.WriteString(r.Call.String())
	if r.FrameworkID != "" {
		fmt.Fprintf(&text, " from %.80q", r.FrameworkID)
	}
	if r.Operation > 0 {
		fmt.Fprintf(&text, ", operation %d (%v)", r.Operation, r.OperationType)
	}
	if r.TaskID != "" {
		fmt.Fprintf(&text, ", task %.80q", r.TaskID)
	}
	fmt.Fprintf(&text, ": %s: %v", r.Cause, r.Err)
	return text.String()
}

// Unwrap returns r.Err.
func (r Refusal) Unwrap() error { return r.Err }

// Refusals returns all that the master has refused or ignored, oldest first. A
// scheduler that is right has none, unless an offer was rescinded under it.
func (m *Master) Refusals() []Refusal { return slices.Clone(m.refusals) }

func refusalf(status int, cause sdk.Cause, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Cause: cause, Err: fmt.Errorf(format, args...)}
}

// refuse completes a refusal of a call, and reports it.
func (m *Master) refuse(call *pb.Call, refusal *Refusal) {
	refusal.Time = m.Now()
	refusal.Call = call.GetType()
	refusal.FrameworkID = call.GetFrameworkId().GetValue()
	if m.options.OnRefusal != nil {
		m.options.OnRefusal(*refusal)
	} else {
		m.refusals = append(m.refusals, *refusal)
	}
}

// expect takes the error of a step that cannot fail while the master's books agree
// with the allocator's. If it does fail, the test hears of it.
func (m *Master) expect(err error) {
	if err != nil {
		m.refuse(nil, &Refusal{Status: statusAccepted, Cause: CauseInternal, Err: err})
	}
}
