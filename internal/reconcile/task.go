package reconcile

import (
	"slices"
	"time"
)

// A Spec is what the author wants of a task, with every default filled in.
type Spec struct {
	App, Gang string
	// Definition is a hash of all that a running task cannot change.
	Definition string
	// Class is equal for tasks that are alike: where one does not fit, none does.
	Class    string
	Priority int

	Once, Stateful bool
	// IgnoresWindows lets the task stay on an agent that is to be maintained.
	IgnoresWindows bool
	// CanSurge says that two launches of it may run at once.
	CanSurge bool

	Backoff, MaxBackoff            time.Duration
	Attempts                       int
	StartTimeout, UnreachableAfter time.Duration
	Rollout                        Rollout
}

// A Rollout is the policy by which an app's tasks are replaced.
type Rollout struct {
	// Floor is zero for the default, and negative for none.
	Floor, Surge int
	HealthyFor   time.Duration
	Revert       bool
}

// A Task is what is wanted and known of one task. Only this package changes it.
type Task struct {
	ID string
	// Spec is nil once the task has been removed.
	Spec *Spec
	Record

	// preemptedBy names the task that needs its room.
	preemptedBy string
	// roomUntil is how long there is known to be room for it away from its agent.
	roomUntil time.Time
	// misfits counts the offers of its reservation that it could not start on, since misfitSince.
	misfits     int
	misfitSince time.Time
	// doubt is the evidence against a claim that is not confirmed.
	doubt doubt

	filing
}

// A Record is the part of a task that is stored. Its owner stores the fields that JSON
// leaves out, along with what it knows of their agents.
type Record struct {
	// Run is the task's launch. During a surge, Outgoing is the one that Run replaces.
	Run      *Run `json:"-"`
	Outgoing *Run `json:"-"`
	// Lost is a launch that was given up, and of which news would still matter.
	Lost *Run `json:"-"`

	Claim *Claim `json:"-"`
	// Unconfirmed says that the call that was to make Claim may have been lost.
	// Confirmed is then the part of it that is sure to exist.
	Unconfirmed bool   `json:"unconfirmed,omitempty"`
	Confirmed   *Claim `json:"-"`
	// MayHaveData says that the task may have a reservation whose claim was lost.
	MayHaveData bool `json:"may_have_data,omitempty"`

	// Finished is the definition under which the task has run once, if it has.
	Finished string `json:"finished,omitempty"`
	// HasRun says that it has been launched at some time.
	HasRun bool      `json:"has_run,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	Versions
	History
}

// Versions says which definition a task runs, and which it can go back to.
type Versions struct {
	// Version is the definition that it starts with, until a rollout gives it another.
	// If it is empty, that is the wanted one.
	Version string `json:"version,omitempty"`
	// Good is the last definition with which its whole app came up.
	Good string `json:"good,omitempty"`
	// Rejected is a definition that did not work, for the reason in Why.
	Rejected string `json:"rejected,omitempty"`
	Why      string `json:"why,omitempty"`
	// Replacing is when a rollout took the task, until its new launch is up.
	Replacing time.Time `json:"replacing,omitzero"`
}

// History is what a task's earlier launches mean for its next.
type History struct {
	// Ends counts the early ends in a row, and Failures those that were its own fault.
	Ends     int `json:"ends,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Tries counts the launches that may have run.
	Tries     int       `json:"tries,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// FailedOn has the agents of its latest failures, the latest last.
	FailedOn []string `json:"failed_on,omitempty"`
	LastEnd  string   `json:"last_end,omitempty"`
}

// A Run is one launch of a task, which is several Mesos tasks if it is a group.
type Run struct {
	Attempt    int64  `json:"attempt"`
	Definition string `json:"definition"`
	App        string `json:"app"`
	Gang       string `json:"gang,omitempty"`
	AgentID    string `json:"-"`
	ExecutorID string `json:"executor_id,omitempty"`

	// LaunchIDs has the Mesos tasks that have not ended. Pending has those that have yet
	// to run, Unchecked those that have yet to pass their first health check, and
	// Unhealthy those that have failed their last.
	LaunchIDs []string `json:"launch_ids"`
	Pending   []string `json:"pending,omitempty"`
	Unchecked []string `json:"unchecked,omitempty"`
	Unhealthy []string `json:"unhealthy,omitempty"`
	// Checked says that a health check has passed.
	Checked bool `json:"checked,omitempty"`

	Launched time.Time `json:"launched,omitzero"`
	// Started says that its agent has had it.
	Started bool `json:"started,omitempty"`
	// Serving and Unreachable say since when that has been so, if it is.
	Serving     time.Time `json:"serving,omitzero"`
	Unreachable time.Time `json:"unreachable,omitzero"`
	// Broken says that one of its Mesos tasks has ended badly.
	Broken bool `json:"broken,omitempty"`
	// Stopping says that it is being killed, for the reason in Cause.
	Stopping bool  `json:"stopping,omitempty"`
	Cause    Cause `json:"cause,omitempty"`

	// Offers has those that launched it, until the master shows that it got the call.
	Offers []string `json:"-"`
	// doubted says that it predates the subscription, and has not been heard of since.
	doubted bool
	// unheard says that the master owes an answer about it.
	unheard bool
	// dying says that its agent is killing it.
	dying bool
	ask   retry
}

// A Cause is why a launch is stopped.
type Cause string

// The causes. They are stored, and read well after "stopping".
const (
	CauseRemoved   Cause = "since it was removed"
	CauseUninstall Cause = "to uninstall"
	CauseRestart   Cause = "to be restarted"
	CauseMember    Cause = "since a member of its group ended"
	CauseGang      Cause = "with its gang"
	CauseTimeout   Cause = "since it did not start in time"
	CauseRollout   Cause = "for a rollout"
	CauseWindow    Cause = "ahead of maintenance"
	CausePreempted Cause = "for a more important task"
)

// IsLive reports whether there is a launch, and it is not being stopped.
func (r *Run) IsLive() bool { return r != nil && !r.Stopping }

// IsDoubted reports whether the launch predates the subscription, and has not been
// heard of since. It may never have been sent.
func (r *Run) IsDoubted() bool { return r.doubted }

func (r *Run) isUnreachable() bool { return r != nil && !r.Unreachable.IsZero() }

// serves reports whether the launch is known to run, and to be healthy.
func (r *Run) serves() bool { return r.IsLive() && !r.Serving.IsZero() && !r.doubted }

// mayServe reports whether the launch runs, and is not known to be unhealthy.
func (r *Run) mayServe() bool {
	return r.IsLive() && len(r.Pending)+len(r.Unhealthy) == 0 && !r.dying && !r.isUnreachable()
}

// hasServedFor reports whether the launch has served for some time without a break.
func (r *Run) hasServedFor(length time.Duration, now time.Time) bool {
	return r.serves() && !now.Before(r.Serving.Add(length))
}

// A Phase says how far a task is.
type Phase string

// The phases.
const (
	Waiting     Phase = "waiting"
	Starting    Phase = "starting"
	Running     Phase = "running"
	Unreachable Phase = "unreachable"
	Stopping    Phase = "stopping"
	Finished    Phase = "finished"
	Failed      Phase = "failed"
)

// Shown returns the launch that stands for the task, and during a surge the other one.
func (t *Task) Shown() (shown, other *Run) {
	if t.Outgoing.IsLive() || t.Run == nil && t.Spec == nil {
		return t.Outgoing, t.Run
	}
	return t.Run, t.Outgoing
}

// Phase says how far the task is.
func (t *Task) Phase() Phase {
	run, _ := t.Shown()
	switch {
	case run == nil && t.Finished != "":
		return Finished
	case run == nil && (t.isExhausted() || t.gang != nil && t.gang.count(exhausted) > 0):
		return Failed
	case run == nil:
		return Waiting
	case run.Stopping:
		return Stopping
	case run.isUnreachable():
		return Unreachable
	case len(run.Pending) > 0:
		return Starting
	}
	return Running
}

// Runs returns the task's launches, without any that was given up.
func (t *Task) Runs() []*Run {
	return slices.DeleteFunc([]*Run{t.Run, t.Outgoing}, func(run *Run) bool { return run == nil })
}

// IsRejected reports whether the wanted definition has been found not to work.
func (t *Task) IsRejected() bool { return t.Spec != nil && t.Rejected == t.Spec.Definition }

// target returns the definition that the task is to end up with.
func (t *Task) target() string {
	if t.IsRejected() && t.Good != "" {
		return t.Good
	}
	return t.Spec.Definition
}

// NextDefinition returns the definition that a wanted task starts with.
func (t *Task) NextDefinition() string {
	if t.Version != "" {
		return t.Version
	}
	return t.target()
}

// isStale reports whether a rollout has yet to take a wanted task.
func (t *Task) isStale() bool {
	return t.Finished == "" && (t.NextDefinition() != t.target() || t.Run.IsLive() && t.Run.Definition != t.target())
}

// IsOutOfDate reports whether the task runs, or is to start, as other than it is wanted.
func (t *Task) IsOutOfDate() bool {
	if t.Spec == nil || t.Finished != "" {
		return false
	}
	if t.IsRejected() && t.Good != t.Spec.Definition {
		return true
	}
	if run, _ := t.Shown(); run != nil {
		return run.Definition != t.Spec.Definition
	}
	return t.NextDefinition() != t.Spec.Definition
}

// isOnTrial reports whether a wanted task has a new definition, which has yet to
// come up throughout its app.
func (t *Task) isOnTrial() bool {
	return t.Good != "" && t.Good != t.target() && !t.isStale() && t.Finished == ""
}

// isOnLastAttempt reports whether a job would not be started again if it were stopped.
func (t *Task) isOnLastAttempt() bool {
	return t.Spec.Once && t.Spec.Attempts > 0 && t.Tries >= t.Spec.Attempts
}

// isExhausted reports whether the task has used up its attempts.
func (t *Task) isExhausted() bool {
	switch {
	case t.Spec == nil || t.Spec.Attempts == 0 || t.Run != nil || t.Finished != "":
		return false
	case t.Spec.Once:
		return t.isOnLastAttempt()
	}
	return t.Failures >= t.Spec.Attempts
}

// KeepsClaim reports whether the task's claim, if it has one, is no orphan.
func (t *Task) KeepsClaim() bool { return t.Spec != nil && t.Spec.Stateful }

// IsBlank reports whether there is nothing to store of the task.
func (t *Task) IsBlank() bool {
	return !t.HasRun && t.Run == nil && t.Outgoing == nil && t.Lost == nil && t.Claim == nil && t.Finished == "" && !t.MayHaveData
}
