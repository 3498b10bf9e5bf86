package cluster

import (
	"errors"
	"fmt"
	"math"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
)

// maxSingleFits limits the tasks of one query that are fitted one by one.
const maxSingleFits = 20_000_000

// A taskCounter fits as many tasks of one kind as will go on an agent.
//
// Where n tasks ask for just what one task of n times the size asks for, it
// searches for the largest n, so a tiny task costs no more than a large one.
// Tasks that each need a disk of their own or name a port are fitted one by one.
type taskCounter struct {
	*demand
	needs []sdk.Need
	// scales says that several tasks can be fitted as one, and multiples has those requests.
	scales     bool
	multiples  memo[int, sdk.Request]
	singleFits int
	// isWhole says that every amount is a whole number.
	isWhole bool
}

func newTaskCounter(d *demand) *taskCounter {
	needs := d.task.Needs()
	standsAlone := func(n sdk.Need) bool {
		return n.Amount == 0 || n.Disk != "" || n.Root != "" || n.Profile != "" || n.Volume != ""
	}
	isFraction := func(n sdk.Need) bool { return n.Amount != math.Trunc(n.Amount) }
	return &taskCounter{demand: d, needs: needs, scales: !slices.ContainsFunc(needs, standsAlone), isWhole: !slices.ContainsFunc(needs, isFraction)}
}

// A filling is what comes of fitting tasks to what is free on an agent.
type filling struct {
	tasks int
	taken sdk.Resources
	// before and after are what the role may use, and outOfReach is the rest. They
	// have only the names that the task asks for.
	before, after, outOfReach sdk.ResourceQuantities
}

func (t *taskCounter) asksFor(resource sdk.Resource) bool {
	return slices.ContainsFunc(t.needs, func(n sdk.Need) bool { return n.Name == resource.Name() && n.Revocable == resource.IsRevocable() })
}

// fill fits at most so many tasks to free.
func (t *taskCounter) fill(free sdk.Resources, most int) (filling, error) {
	free = free.Filter(t.asksFor)
	usable := t.usable(free)
	offer := sdk.Offer{}.WithResources(usable)
	if !t.named.IsEmpty() {
		most = min(most, 1)
	}
	tasks := 0
	if t.scales && usable.Quantities().Contains(t.amounts) {
		// One task is tried first, as a multiple can hide a fault such as half a port.
		if t.isWhole || fits(offer, t.task) {
			tasks, offer = t.fitAsOne(offer, most)
		}
	}
	for tasks < most && offer.Resources().Quantities().Contains(t.amounts) {
		fit, err := offer.Fit(t.task)
		if errors.As(err, new(*sdk.FitError)) {
			break
		}
		t.singleFits++
		switch {
		case err != nil:
			return filling{}, err
		case fit.Taken.NonShared().IsEmpty():
			return filling{}, errors.New("the task asks only for a shared volume, so any number fits")
		case t.singleFits > maxSingleFits:
			return filling{}, fmt.Errorf("more than %d such tasks fit, which is past the limit for counting them one by one", maxSingleFits)
		}
		offer = fit.Remaining
		tasks++
	}
	left := offer.Resources()
	return filling{
		tasks: tasks, taken: usable.Sub(left),
		before: Count(usable), after: Count(left), outOfReach: Count(free.Sub(usable)),
	}, nil
}

func fits(offer sdk.Offer, task sdk.Request) bool {
	_, err := offer.Fit(task)
	return err == nil
}

// fitAsOne fits the largest multiple of the task that will go, and returns what is left.
func (t *taskCounter) fitAsOne(offer sdk.Offer, most int) (int, sdk.Offer) {
	amounts := offer.Resources().Quantities()
	for name := range t.amounts.All() {
		most = int(min(int64(most), amounts.Thousandths(name)/t.amounts.Thousandths(name)))
	}
	// The amounts alone nearly always decide, so their bound is tried first.
	fitted, left := 0, offer
	for tried := most; fitted < most; tried = most - (most-fitted)/2 {
		remaining, isFitted := t.fitMultiple(offer, tried)
		if isFitted {
			fitted, left = tried, remaining
		} else {
			most = tried - 1
		}
	}
	return fitted, left
}

func (t *taskCounter) fitMultiple(offer sdk.Offer, tasks int) (sdk.Offer, bool) {
	request, known := t.multiples[tasks]
	if !known {
		needs := slices.Clone(t.needs)
		for i := range needs {
			needs[i].Amount = fixed.Float(int64(math.Round(needs[i].Amount*1000)) * int64(tasks))
		}
		var err error
		request, err = sdk.NewRequest(needs...)
		if err != nil {
			return offer, false
		}
		t.multiples.remember(tasks, request)
	}
	fit, err := offer.Fit(request)
	return fit.Remaining, err == nil
}
