package agenda

import (
	"fmt"
	"math/big"
	"time"

	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/sdk/v1/reservation"
)

// neededInStage has the keys that a stage cannot do without, and what they are for.
var neededInStage = []struct{ key, meaning string }{
	{"min-concurrency", "how many of its containers must start together, from 1 up to num-containers"},
	{"num-containers", "how many containers it needs"},
	{"duration", "how long each container is held, such as 90m"},
	{"capability", "the resources of one container"},
}

// reword returns the detail of a refusal in the terms of the file. The plan sees
// a zero where the file left out a key, and knows no key by name.
func (d *definition) reword(refusal *reservation.Refusal, read reservation.Definition, maxPeriod time.Duration) string {
	switch refusal.Reason {
	case reservation.BadStage:
		for _, needed := range neededInStage {
			if refusal.Stage >= 0 && !d.givenStages[refusal.Stage].Has(needed.key) {
				return fmt.Sprintf("stage %d: %s is missing; give %s", refusal.Stage, needed.key, needed.meaning)
			}
		}
	case reservation.DeadlineNotFuture, reservation.EmptyWindow:
		if !d.given.Has("deadline") && !read.Earliest {
			return "deadline is missing; give the time by which it must have ended, or earliest: true"
		}
	case reservation.PeriodNotDivisor:
		return refusal.Detail + "; " + maxPeriodAdvice(read.Period, maxPeriod)
	}
	return refusal.Detail
}

// maxPeriodAdvice gives the least maximum that suits period, and also every
// period that maxPeriod suits.
func maxPeriodAdvice(period, maxPeriod time.Duration) string {
	const advice = "set max_period_ms to a multiple of every period"
	wanted, current := period.Milliseconds(), maxPeriod.Milliseconds()
	if wanted <= 0 {
		return advice
	}
	factor := wanted / new(big.Int).GCD(nil, nil, big.NewInt(wanted), big.NewInt(current)).Int64()
	if factor > planner.MaxLength/current {
		return advice
	}
	return advice + ", such as " + units.FormatLength(time.Duration(factor*current)*time.Millisecond)
}
