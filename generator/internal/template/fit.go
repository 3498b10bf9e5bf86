package sdk

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/quantity"
)

// A Fit is how one task fits an offer.
type Fit struct {
	// Taken is the task's resources. Each keeps its reservations, source and
	// allocation role, so Taken.Proto() is ready for a TaskInfo.
	Taken Resources
	// Disks has the disk or volume for each [Need] that asks for one, in the
	// order of the request. They are part of Taken.
	Disks []Resource
	// Executor is the resources of the executor given to [Offer.FitWithExecutor].
	// They are the same for each of its tasks from one offer, as a master
	// demands, and empty if it ran before the offer was made.
	Executor Resources
	// NewExecutor is true if this fit was charged for Executor.
	NewExecutor bool
	// Remaining is the offer for the next task. A shared volume stays in it.
	Remaining Offer

	request Request
}

// Picked returns the numbers that were chosen for a need such as "ports:3", in
// rising order. It leaves out those that the request named. For all of them, or
// for members of a set, see [Resources.Spans] and [Resources.Items].
func (f Fit) Picked(name string) []uint64 {
	picked := f.Taken.united(name, pb.Value_RANGES).size.spans()
	askedByCount := false
	for i := range f.request.needs {
		n := &f.request.needs[i]
		switch {
		case n.name != name:
		case n.members == nil:
			askedByCount = true
		default:
			picked = picked.Minus(n.spans())
		}
	}
	if !askedByCount {
		return nil
	}
	var numbers []uint64
	for _, span := range picked {
		for i := range span.End - span.Begin + 1 {
			numbers = append(numbers, span.Begin+i)
		}
	}
	return numbers
}

// Fit takes what task asks for from o, out of as many reservations as it needs.
// It uses only what is allocatable to o's role, and what is revocable or a
// volume only on request. [Policy] describes the order. Among disks that are
// preferred alike it takes the smallest that is large enough, and it rearranges
// the task's disks if they do not fit at first, for up to a million steps.
//
// Needs of one name are met from the narrowest to the widest. Where their labels
// admit some reservations in common, each takes first what the fewest of the
// others could use. With three or more needs that overlap only in part, or with
// such needs for the sandbox beside one for a root disk, that can miss a fit.
//
// Under the default policy, a run of requests for bare amounts costs only what they
// take, however large o is. Any other request takes time in proportion to o.
//
// If o is not enough, the error is a [*FitError] that lists every shortfall.
// Any other error means that task asks for a fraction of a port or member, or
// for more than 1,000,000 to be picked. With an error, the Fit has taken nothing
// and its Remaining is o.
func (o Offer) Fit(task Request) (Fit, error) {
	if taken, left, ok := o.fitQuickly(task.needs); ok {
		return Fit{Taken: Resources{base: taken}, Remaining: Offer{left, o.terms}, request: task}, nil
	}
	if fit, ok := o.fitInOrder(task.needs); ok {
		fit.request = task
		return fit, nil
	}
	fit, err := o.fit(task.needs)
	fit.request = task
	return fit, err
}

// An Executor is a process that runs tasks, and needs resources of its own.
type Executor struct {
	// ID is the value of its ExecutorID.
	ID string
	// Request is what it needs apart from its tasks.
	Request Request
}

// FitWithExecutor is [Offer.Fit] for a task that runs under an executor. The
// executor is fitted along with the task, unless the offer lists it as running
// or an earlier fit has been charged for it. Shortfalls count both together.
//
// It is also an error if the executor has no ID, or if one name is revocable
// for just one of the two, which a master refuses.
func (o Offer) FitWithExecutor(task Request, executor Executor) (Fit, error) {
	if executor.ID == "" {
		return Fit{Remaining: o}, errors.New("fit: the executor has no ID")
	}
	both := slices.Concat(executor.Request.needs, task.needs)
	for i := range executor.Request.needs {
		both[i].owner = forExecutor
	}
	slices.SortStableFunc(both, compareNeeds)
	if err := checkNames(both); err != nil {
		return Fit{Remaining: o}, fmt.Errorf("fit with executor %.80q: %w", executor.ID, err)
	}

	executors := o.given().executors
	position, running := o.given().findExecutor(executor.ID)
	if running {
		fit, err := o.Fit(task)
		if err == nil {
			fit.Executor = executors[position].resources
		}
		return fit, err
	}

	fit, err := o.fit(both)
	if err != nil {
		// Merged needs give shortfalls that count both together. They fit only if
		// the two ask for the very same port or member, and then err says so.
		if _, errTogether := o.fit(mergeNeeds(both)); errTogether != nil {
			err = errTogether
		}
		return fit, err
	}
	charged := *fit.Remaining.given()
	charged.executors = slices.Insert(slices.Clip(executors), position, runningExecutor{executor.ID, fit.Executor})
	fit.Remaining.terms = &charged
	fit.NewExecutor = true
	fit.request = task
	return fit, nil
}

// Available returns the most of each name that a need with only a Name and an
// Amount could take from o, under its [Policy]. A request that is
// [Request.IsAmountsOnly], with whole numbers of ports and members, fits if
// Available contains its [Request.Quantities], and otherwise does not.
func (o Offer) Available() ResourceQuantities {
	o = o.settled()
	var total quantity.Builder
	f := fitting{terms: o.given()}
	for i := range f.groups {
		f.selectGroup(&f.groups[i], o.entries, o.entries)
		amountOnly := need{selector: selector{name: f.group.name}}
		f.chooseType(&amountOnly)
		total.Add(f.group.name, f.distinctReachable(&amountOnly))
	}
	return ResourceQuantities(total.Vector())
}
