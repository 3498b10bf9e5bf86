package placement

import (
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/show/printable"
)

// A Cause is why one agent does not take a task. Its text is stable, and suits a
// log field or a metric's label. Later releases may add causes.
type Cause string

// Where several causes apply to an agent, the one that is listed first is given.
const (
	CauseElsewhere   Cause = "elsewhere"   // The task has its reservation on another agent, or it is not in the offer.
	CauseRole        Cause = "role"        // The offer is made to another role than the task's.
	CauseNoRole      Cause = "no-role"     // The task is stateful, and the offer has no role to reserve for.
	CauseMaintenance Cause = "maintenance" // The agent is in or near its maintenance window.
	CauseRegion      Cause = "region"      // The agent is in another region.
	// CauseConstraint is for the constraint in the subject. One that counts other
	// tasks is blamed only on agents that have the resources.
	CauseConstraint  Cause = "constraint"
	CauseShort       Cause = "short"        // The offer has too little of the resource in the subject.
	CauseAllow       Cause = "allow"        // The task's Allow is false.
	CauseExecutor    Cause = "executor"     // The executor in the subject runs there, but is not described or cannot take the task.
	CauseVolume      Cause = "volume"       // The task's volume at the path in the subject is not in the offer.
	CauseFixedVolume Cause = "fixed-volume" // The volume at the path in the subject is too small, and cannot grow.
	CauseResizing    Cause = "resizing"     // The calls resize a volume, which comes back in a later offer.
	CauseRefused     Cause = "refused"      // A master would refuse the launch, for the reason in the subject.
)

// A Reason says why a task is left over, given what the placed tasks leave.
type Reason struct {
	// Agents is the number of agents in the offers.
	Agents int
	// Counts counts each of those agents once, under its cause. The largest comes first.
	Counts []Count
	// Nearest is the agent that came nearest to taking the task, or nil if none came
	// near. That is the one that lacks the smallest part of the request. Breaking a
	// rule weighs as much as lacking three quarters of one resource.
	Nearest *Miss
	// Home is the id of the agent that a stateful task waits for, if it has one.
	Home string
	// Gang is set for a task of a gang. The other fields are then about the first
	// of its tasks that found no room, once the others had taken theirs.
	Gang *GangMiss
	// Wait is set by a [Scheduler]. It says what holds the task back, other than the offers.
	Wait string
}

// A Count is the number of agents that have one cause.
type Count struct {
	// Cause is what they have in common.
	Cause Cause
	// Subject is the resource, the constraint or the like that the cause is about.
	Subject string
	// Agents is how many they are.
	Agents int
}

// A Miss is why one agent does not take a task.
type Miss struct {
	// Agent is the agent.
	Agent Agent
	// Cause and Subject are as in a [Count].
	Cause   Cause
	Subject string
	// Shortfalls says what its offer lacks, if anything.
	Shortfalls []sdk.Shortfall
}

// A GangMiss says how far a gang is from being placed.
type GangMiss struct {
	// Name is the gang's.
	Name string
	// Size is the number of its waiting tasks, and Fitted how many of them found room.
	Size, Fitted int
	// TaskID names the first task that found none.
	TaskID string
	// SearchLimit is true if the search for another arrangement stopped at its
	// limit, so that there may be one after all.
	SearchLimit bool
}

// String returns one line, such as
//
//	120 agents: 80 short of gpus, 38 fail rack:MAX_PER:2, 2 in maintenance; nearest: a7 (gpus: wanted 2, available 1)
//
// It never holds a control character that came from an offer or a task.
func (r Reason) String() string {
	var parts []string
	if r.Wait != "" {
		parts = append(parts, printable.Escape(r.Wait))
	}
	if r.Gang != nil {
		parts = append(parts, r.Gang.String())
	}
	if r.Home != "" {
		parts = append(parts, "its reservation is on "+printable.Name(r.Home))
	}
	if r.Wait == "" || r.Agents > 0 {
		parts = append(parts, r.sum())
	}
	if r.Nearest != nil {
		parts = append(parts, "nearest: "+r.Nearest.String())
	}
	return strings.Join(parts, "; ")
}

func (r Reason) sum() string {
	counts := make([]string, len(r.Counts))
	for i, count := range r.Counts {
		counts[i] = count.String()
	}
	switch r.Agents {
	case 0:
		return "no offers"
	case 1:
		return "1 agent: " + strings.Join(counts, ", ")
	}
	return strconv.Itoa(r.Agents) + " agents: " + strings.Join(counts, ", ")
}

// String returns the likes of "80 short of gpus".
func (c Count) String() string {
	return strconv.Itoa(c.Agents) + " " + c.Cause.phrase(c.Subject, c.Agents == 1)
}

// String returns the likes of "a7 (gpus: wanted 2, available 1)". It names the
// agent by its hostname, if it has one.
func (m Miss) String() string {
	var details []string
	if m.Cause != CauseShort || len(m.Shortfalls) == 0 {
		details = append(details, m.Cause.phrase(m.Subject, true))
	}
	for _, shortfall := range m.Shortfalls {
		details = append(details, shortfall.String())
	}
	return m.Agent.name() + " (" + strings.Join(details, "; ") + ")"
}

// String returns the likes of "gang train has room for 3 of 4 tasks".
func (g GangMiss) String() string {
	text := fmt.Sprintf("gang %s has room for %d of %d tasks", printable.Name(g.Name), g.Fitted, g.Size)
	if g.SearchLimit {
		text += " (the search for another arrangement stopped at its limit)"
	}
	return text
}

// phrase returns the words that follow a number of agents.
func (c Cause) phrase(subject string, singular bool) string {
	subject = printable.Name(subject)
	switch c {
	case CauseElsewhere:
		return "not offering its reservation"
	case CauseRole:
		return "offered to another role"
	case CauseNoRole:
		return "offered to no role that can reserve"
	case CauseMaintenance:
		return "in maintenance"
	case CauseRegion:
		return "in another region"
	case CauseConstraint:
		if singular {
			return "fails " + subject
		}
		return "fail " + subject
	case CauseShort:
		return "short of " + subject
	case CauseAllow:
		return "refused by Allow"
	case CauseExecutor:
		return "running an executor " + subject + " that is not described or cannot take it"
	case CauseVolume:
		return "not offering its volume " + subject
	case CauseFixedVolume:
		return "unable to grow its volume " + subject
	case CauseResizing:
		return "resizing its volume"
	case CauseRefused:
		return "refused: " + subject
	}
	return string(c)
}
