package planner

import (
	"fmt"
	"time"
)

// The reasons for a refusal. The SDKs document them.
const (
	DeadlineNotFuture = "deadline_not_future"
	NoStages          = "no_stages"
	EmptyWindow       = "empty_window"
	WindowTooShort    = "window_too_short"
	GangTooBig        = "gang_too_big"
	BadStage          = "bad_stage"
	PeriodSyntax      = "period_syntax"
	PeriodNegative    = "period_negative"
	WindowOverPeriod  = "window_over_period"
	PeriodNotDivisor  = "period_not_divisor"
	BadDefinition     = "bad_definition"
	BadEnd            = "bad_end"
	NoRoom            = "no_room"
	UserPeak          = "user_peak"
	UserAverage       = "user_average"
	SearchLimit       = "search_limit"
)

// What is said when a user's limit is passed, wherever that is found.
const (
	peakText    = "the user would hold more of %q at once than the limit allows"
	averageText = "the user's average of %q over %s would pass the limit"
)

// A Refusal says why a request was not booked.
type Refusal struct {
	Reason   string
	Stage    int // Stage is -1 if no one stage is to blame.
	Resource string
	Detail   string
}

// Error returns the detail.
func (r *Refusal) Error() string { return r.Detail }

// isAboutRoom reports whether the request might be booked at another time.
func (r *Refusal) isAboutRoom() bool {
	return r.Reason == NoRoom || r.Reason == UserPeak || r.Reason == UserAverage || r.Reason == SearchLimit
}

// Refuse returns a refusal that blames no one stage or resource.
func Refuse(reason, format string, args ...any) *Refusal {
	return &Refusal{reason, -1, "", fmt.Sprintf(format, args...)}
}

// In blames a stage, or none if it is -1, and a resource, or none if it is "".
func (r *Refusal) In(stage int, resource string) *Refusal {
	r.Stage, r.Resource = stage, resource
	if stage >= 0 {
		r.Detail = fmt.Sprintf("stage %d: %s", stage, r.Detail)
	}
	return r
}

func timeText(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }

func lengthText(ms int64) string {
	if ms > MaxLength || ms < -MaxLength {
		return fmt.Sprintf("%d ms", ms)
	}
	return (time.Duration(ms) * time.Millisecond).String()
}
