package reservation

import (
	"slices"
	"strconv"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/value/quantity"
)

// A Stage asks for containers of one size, each held for the same time. It is
// YARN's ReservationRequest.
type Stage struct {
	// Size is the size of each container. It must not be empty.
	Size sdk.ResourceQuantities
	// Containers is an amount of work, not a width: its gangs may run side by
	// side, overlap or follow each other. It must be a multiple of Gang.
	Containers int
	// Gang is how many containers must start together: at least 1. YARN calls
	// it the concurrency.
	Gang int
	// Duration is how long each container is held. The plan rounds it up to its step.
	Duration time.Duration
}

// An Interpreter says how stages combine. The values are YARN's.
type Interpreter int

// The interpreters, and the functions that use them.
const (
	Any     Interpreter = iota // [AnyOf]; YARN's R_ANY
	All                        // [AllOf]; R_ALL
	Ordered                    // [InOrder]; R_ORDER
	NoGap                      // [BackToBack]; R_ORDER_NO_GAP
)

// String returns "any", "all", "ordered" or "no gap".
func (i Interpreter) String() string {
	if i < Any || i > NoGap {
		return "Interpreter(" + strconv.Itoa(int(i)) + ")"
	}
	return [...]string{"any", "all", "ordered", "no gap"}[i]
}

// Stages is a list of stages and how they combine: YARN's ReservationRequests.
// Values are immutable. The zero value has no stages, which a plan refuses.
type Stages struct {
	interpreter planner.Interpreter
	list        []planner.Stage
}

// AnyOf asks for exactly one of the stages. A plan books the cheapest that fits,
// unless [Config.ListedOrder] is set.
func AnyOf(stages ...Stage) Stages { return combine(Any, stages) }

// AllOf asks for every stage, each wherever it fits.
func AllOf(stages ...Stage) Stages { return combine(All, stages) }

// InOrder asks for every stage, each starting once the one before has ended.
func InOrder(stages ...Stage) Stages { return combine(Ordered, stages) }

// BackToBack is [InOrder] with no idle moment, between the stages or within one.
func BackToBack(stages ...Stage) Stages { return combine(NoGap, stages) }

func combine(interpreter Interpreter, stages []Stage) Stages {
	list := make([]planner.Stage, len(stages))
	for i, s := range stages {
		list[i] = planner.Stage{Size: quantity.Vector(s.Size), Containers: int64(s.Containers), Gang: int64(s.Gang), Duration: millis(s.Duration)}
	}
	return Stages{planner.Interpreter(interpreter), list}
}

// Interpreter says how the stages combine.
func (s Stages) Interpreter() Interpreter { return Interpreter(s.interpreter) }

// List returns a copy of the stages.
func (s Stages) List() []Stage {
	list := make([]Stage, len(s.list))
	for i, st := range s.list {
		list[i] = Stage{sdk.ResourceQuantities(st.Size), int(st.Containers), int(st.Gang), duration(st.Duration)}
	}
	return list
}

// Equal reports whether s and o have the same stages in the same order, and
// combine them alike.
func (s Stages) Equal(o Stages) bool {
	return s.interpreter == o.interpreter && slices.EqualFunc(s.list, o.list, planner.Stage.Equal)
}
