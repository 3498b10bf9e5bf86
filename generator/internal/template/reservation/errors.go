package reservation

import (
	"errors"
	"fmt"

	"github.com/allot/allot/internal/booking/planner"
)

// Errors about an id, for [errors.Is].
var (
	// ErrUnknownID is the cause when a plan holds no booking with an id.
	ErrUnknownID = planner.ErrUnknownID
	// ErrIDInUse is the cause when an id is submitted again with another definition.
	ErrIDInUse = planner.ErrIDInUse
	// ErrUnknownOutage is the cause when a plan holds no outage with an id.
	ErrUnknownOutage = planner.ErrUnknownOutage
)

// A Reason says why a definition was refused. Its text never changes.
type Reason string

// Reasons that lie in the definition, whatever else is booked.
const (
	// DeadlineNotFuture means that the deadline is now or has passed.
	DeadlineNotFuture Reason = planner.DeadlineNotFuture
	// NoStages means that nothing was asked for.
	NoStages Reason = planner.NoStages
	// BadStage means that a stage breaks a rule of [Stage], or passes [Config.MaxContainer].
	BadStage Reason = planner.BadStage
	// EmptyWindow means that the arrival is not before the deadline.
	EmptyWindow Reason = planner.EmptyWindow
	// WindowTooShort means that the durations, rounded up to the step, are longer
	// than what is left of the window.
	WindowTooShort Reason = planner.WindowTooShort
	// GangTooBig means that one gang is more than the whole capacity.
	GangTooBig Reason = planner.GangTooBig
	// PeriodSyntax means that a message's recurrence expression is not a decimal integer.
	PeriodSyntax Reason = planner.PeriodSyntax
	// PeriodNegative means that the period is below zero.
	PeriodNegative Reason = planner.PeriodNegative
	// WindowOverPeriod means that the window is longer than the period, or that
	// one occurrence would run into the next.
	WindowOverPeriod Reason = planner.WindowOverPeriod
	// PeriodNotDivisor means that the period does not divide [Config.MaxPeriod].
	PeriodNotDivisor Reason = planner.PeriodNotDivisor
	// BadDefinition is any other fault: more than 1,000 stages, an unknown
	// interpreter, an end of recurrence with no period or before the deadline,
	// a period that goes into the maximum more than 100,000 times, or one that does
	// not suit the zone or the days.
	BadDefinition Reason = planner.BadDefinition
	// BadEnd means that [Plan.SetEnd] was given a booking that has ended, or an end
	// that is not after the start or lies past the start of the next occurrence.
	BadEnd Reason = planner.BadEnd
)

// Reasons that are about room. [Plan.SuggestDeadline] may find a way.
const (
	// NoRoom means that too little capacity is free within the window.
	NoRoom Reason = planner.NoRoom
	// UserPeak means that there is room, but not within [Config.UserPeakPercent].
	UserPeak Reason = planner.UserPeak
	// UserAverage means that there is room, but not within [Config.UserAveragePercent].
	UserAverage Reason = planner.UserAverage
	// SearchLimit means that the search used up its budget with no answer.
	SearchLimit Reason = planner.SearchLimit
)

// A Refusal is the error for a definition that was not booked. If every
// alternative of [AnyOf] was refused, it is about the most preferred one that
// is neither too big for the capacity nor too long for the window.
type Refusal struct {
	Reason Reason
	// Stage is the index of the stage at fault, or -1 if no one stage is.
	Stage int
	// Resource names the resource that ran out or is at fault, if one did or is.
	Resource string
	// Detail says it all in a sentence, whose words may change.
	Detail string
}

// Error returns the detail.
func (r *Refusal) Error() string { return "reservation refused: " + r.Detail }

// explain turns the planner's error about id into this package's.
func explain(id ID, err error) error {
	if err == nil {
		return nil
	}
	var refusal *planner.Refusal
	if errors.As(err, &refusal) {
		return refused(refusal)
	}
	return fmt.Errorf("%v: %w", id, err)
}

func refused(r *planner.Refusal) error {
	return &Refusal{Reason(r.Reason), r.Stage, r.Resource, r.Detail}
}
