package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
	"github.com/allot/allot/internal/show/printable"
)

// A State says how far a [Scheduler] is with a task.
type State string

// The states of a task.
const (
	StateWaiting     State = "waiting"     // It has no launch.
	StateStarting    State = "starting"    // It has been launched, and has yet to report that it runs.
	StateRunning     State = "running"     // It runs.
	StateUnreachable State = "unreachable" // Its agent does not answer, and it is not started elsewhere.
	StateStopping    State = "stopping"    // It is being killed.
	StateFinished    State = "finished"    // It was to run once and has, or it was removed and has ended.
	StateFailed      State = "failed"      // It, or another of its gang, has used up its attempts.
)

// A Health is what a task's health checks say.
type Health string

// A group is healthy if all of its members that have a check are.
const (
	HealthUnknown Health = ""          // It has no check, or has yet to pass its first.
	HealthGood    Health = "healthy"   // It has passed its last check.
	HealthBad     Health = "unhealthy" // It has failed its last check.
)

// A Status is what a [Scheduler] knows of a task.
type Status struct {
	// ID and App are those of its [Task].
	ID, App string
	// State says how far it is, and Since from when.
	State State
	Since time.Time
	// Health is that of its launch.
	Health Health
	// OutOfDate says that it runs, or is to start, as an earlier version.
	OutOfDate bool
	// Removed says that it is no longer wanted.
	Removed bool
	// Note says why it is being stopped, or why it does not get the wanted version.
	Note string

	// Agent is where it runs or, if it is stateful, where it will.
	Agent Agent
	// Window is that agent's next time of maintenance, if one is known.
	Window sdk.Unavailability
	// Address is that of its container if the agent has reported one, and otherwise the
	// agent's hostname. It listens there on the Container number of each of its Ports.
	Address string
	Ports   []Endpoint
	// Resources is what it holds while it has been launched.
	Resources sdk.Resources
	// LaunchIDs has the ids that Mesos knows it by: one, or one for each member.
	LaunchIDs []string
	// Surge has the ids of its other launch, while a rollout has two. The other fields
	// are of the old launch until the new one is up.
	Surge []string

	// Reason says why it waits. It is nil in any other state, or without a subscription.
	Reason *Reason
	// Failures counts its failures since it was last healthy for ten minutes.
	Failures int
	// LastEnd describes the update that ended its last run, if any.
	LastEnd string
	// Last is the latest update that this scheduler has had of it, or nil.
	Last *pb.TaskStatus
}

// Status reports on the tasks, in the order in which they were given. After them come
// those that have been removed and have yet to end.
func (s *Scheduler) Status() []Status {
	if s.records == nil {
		return nil
	}
	now := s.config.Now()
	statuses := make([]Status, 0, len(s.records.roster.entries))
	for _, e := range s.records.roster.inOrder() {
		if e.isListed() {
			statuses = append(statuses, reporterOf(s).statusOf(e, now))
		}
	}
	return statuses
}

// StatusOf reports on one task, if [Scheduler.Status] lists it.
func (s *Scheduler) StatusOf(taskID string) (Status, bool) {
	if s.records == nil || s.records.roster.entries[taskID] == nil || !s.records.roster.entries[taskID].isListed() {
		return Status{}, false
	}
	return reporterOf(s).statusOf(s.records.roster.entries[taskID], s.config.Now()), true
}

func (e *entry) isListed() bool {
	return e.task != nil || e.record.Run != nil || e.record.Outgoing != nil
}

// A reporter says how the tasks stand.
type reporter struct {
	*records
	offers *dispatcher
}

func reporterOf(s *Scheduler) *reporter { return &reporter{s.records, s.offers} }

func (r *reporter) statusOf(e *entry, now time.Time) Status {
	t := e.record
	status := Status{
		ID:        t.ID,
		App:       cmp.Or(e.counted.app, e.told.app),
		State:     State(t.Phase()),
		Since:     t.Since,
		OutOfDate: t.IsOutOfDate(),
		Removed:   e.task == nil,
		Note:      noteOf(t),
		Failures:  t.Failures,
		LastEnd:   t.LastEnd,
		Last:      proto.CloneOf(e.last),
	}
	if t.Claim != nil && t.KeepsClaim() {
		status.Agent = *r.machines.agent(t.Claim.AgentID)
	}
	run, other := t.Shown()
	if run != nil {
		l := e.launchOf(run)
		status.Agent = *r.machines.agent(run.AgentID)
		status.Address = cmp.Or(l.address, status.Agent.Hostname)
		status.Health = healthOf(run)
		status.Ports = slices.Clone(l.endpoints)
		status.Resources = l.resources
		status.LaunchIDs = slices.Clone(run.LaunchIDs)
	}
	if other != nil {
		status.Surge = slices.Clone(other.LaunchIDs)
	}
	status.Window = sdk.Unavailability(r.state.Window(status.Agent.ID))
	switch {
	case !e.isListed():
		status.State = StateFinished
	case !r.state.IsSubscribed():
	case status.State == StateWaiting:
		status.Reason = r.reasonOf(e, now)
	case run != nil && t.Run == nil && e.task != nil && status.Note == "":
		status.Note = "its next launch waits: " + r.reasonOf(e, now).String()
	}
	return status
}

func healthOf(run *reconcile.Run) Health {
	switch {
	case len(run.Unhealthy) > 0:
		return HealthBad
	case run.Checked && len(run.Unchecked) == 0:
		return HealthGood
	}
	return HealthUnknown
}

func noteOf(t *reconcile.Task) string {
	run, _ := t.Shown()
	switch {
	case run != nil && run.Stopping:
		return string(run.Cause)
	case t.IsRejected():
		return "the wanted version was given up: " + t.Why
	case t.IsOutOfDate() && t.Progress().IsStopped:
		return "the rollout has stopped: " + t.Progress().Reason
	}
	return ""
}

// reasonOf says why a wanted task has no launch.
func (r *reporter) reasonOf(e *entry, now time.Time) *Reason {
	t := e.record
	var reason Reason
	note := r.offers.classes[t.Class()]
	switch {
	case note != nil && note.reason != nil:
		reason = *note.reason
	case e.reason != nil:
		reason = *e.reason
	case t.Claim != nil && t.KeepsClaim():
		reason.Home = t.Claim.AgentID
		if t.IsHomebound() && r.offers.agents > 0 {
			reason.Agents = r.offers.agents
			reason.Counts = []Count{{Cause: CauseElsewhere, Agents: reason.Agents}}
		}
	}
	waits := []string{r.holdupOf(e, now), e.refusal}
	reason.Wait = strings.Join(slices.DeleteFunc(waits, func(text string) bool { return text == "" }), "; ")
	return &reason
}

func (r *reporter) holdupOf(e *entry, now time.Time) string {
	t, room := e.record, &r.offers.room
	if r.state.Framework.Recovering {
		return "the scheduler is learning which tasks run"
	}
	if holdup := t.Holdup(now); holdup != "" {
		return holdup
	}
	if t.Claim != nil && t.KeepsClaim() {
		if err := r.checkClaim(e.task, e); err != nil {
			return err.Error()
		}
		return ""
	}
	keptFor := r.state.Task(room.taskID)
	switch {
	case r.census.isBlind(e.task):
		return "its constraints count an adopted task whose agent has made no offer: Restart that task to learn where it is"
	case keptFor != nil && keptFor.Class() == room.class && room.binds(t.Class()):
		first := slices.Min(slices.Collect(maps.Keys(room.kept)))
		return fmt.Sprintf("room is kept for %.80q on %s", room.taskID, r.machines.agent(first).name())
	}
	return ""
}

// String returns the likes of "db running on a1", or "web-0 running on a1, unhealthy, out of date".
func (s Status) String() string {
	text := printable.Name(s.ID) + " " + string(s.State)
	switch {
	case s.Removed && s.State == StateFinished:
		return printable.Name(s.ID) + " removed"
	case s.Reason != nil:
		reason := *s.Reason
		if reason.Home != "" && reason.Home == s.Agent.ID {
			reason.Home = cmp.Or(s.Agent.Hostname, s.Agent.ID)
		}
		return text + ": " + reason.String()
	case s.Agent.ID != "" && s.State == StateWaiting:
		text += " for " + s.Agent.name()
	case s.Agent.ID != "":
		text += " on " + s.Agent.name()
	}
	if s.Health != HealthUnknown {
		text += ", " + string(s.Health)
	}
	if s.OutOfDate {
		text += ", out of date"
	}
	switch {
	case s.Note != "":
		text += ": " + printable.Escape(s.Note)
	case s.State == StateFailed && s.LastEnd != "":
		text += ": " + printable.Escape(s.LastEnd)
	}
	return text
}

// A summary is the part of a status whose change is worth telling.
type summary struct {
	app, note, launchID string
	state               State
	health              Health
	cause               Cause
	outOfDate, removed  bool
	failures, surge     int
	window              int64
}

func summaryOf(status Status) summary {
	told := summary{
		app: status.App, note: status.Note, state: status.State, health: status.Health, outOfDate: status.OutOfDate,
		removed: status.Removed, failures: status.Failures, surge: len(status.Surge), window: status.Window.Start.Unix(),
	}
	if len(status.LaunchIDs) > 0 {
		told.launchID = status.LaunchIDs[0]
	}
	if status.Reason != nil && len(status.Reason.Counts) > 0 {
		told.cause = status.Reason.Counts[0].Cause
	}
	return told
}

// tell calls OnChange for each task whose status has changed.
func (r *reporter) tell(now time.Time) {
	untold := r.roster.untold
	r.roster.untold = nil
	for _, e := range untold {
		e.isUntold = false
		status := r.statusOf(e, now)
		wasListed := e.told != summary{}
		if told := summaryOf(status); told != e.told && (e.isListed() || wasListed) {
			e.told = told
			r.config.OnChange(status)
		}
	}
}

// A RolloutState says how a rollout is going.
type RolloutState string

// The states of a rollout.
const (
	RolloutRolling  RolloutState = "rolling"  // Tasks are being replaced.
	RolloutStopped  RolloutState = "stopped"  // The new version fails, so no more tasks get it.
	RolloutReverted RolloutState = "reverted" // The new version has been given up, until it is changed.
)

// A Rollout is the progress of a change to the tasks of one app.
type Rollout struct {
	// App names the app.
	App string
	// State says how it is going.
	State RolloutState
	// Updated counts the tasks that have come up as they are wanted, of Total.
	Updated, Total int
	// Reason says why it has stopped or been reverted, or what it is waiting for.
	Reason string
}

// String returns the likes of "web rolling, 1 of 3 updated".
func (r Rollout) String() string {
	text := fmt.Sprintf("%s %s, %d of %d updated", printable.Name(r.App), r.State, r.Updated, r.Total)
	if r.Reason != "" {
		text += ": " + printable.Escape(r.Reason)
	}
	return text
}

// Rollouts reports on each app that has tasks that are out of date or have yet to come
// up in their new version, sorted by name. A rollout that has succeeded is not listed.
func (s *Scheduler) Rollouts() []Rollout {
	if s.records == nil {
		return nil
	}
	var rollouts []Rollout
	for _, progress := range s.records.state.Rollouts() {
		rollout := Rollout{App: progress.App, State: RolloutRolling, Updated: progress.Updated, Total: progress.Total, Reason: progress.Reason}
		switch {
		case progress.IsStopped:
			rollout.State = RolloutStopped
		case progress.IsReverted:
			rollout.State = RolloutReverted
		}
		rollouts = append(rollouts, rollout)
	}
	slices.SortFunc(rollouts, func(a, b Rollout) int { return cmp.Compare(a.App, b.App) })
	return rollouts
}
