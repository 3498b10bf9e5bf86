package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/value/quantity"
)

// A demand is a task under a role, with what can be known of it in advance.
type demand struct {
	task sdk.Request
	role string
	// amounts leaves out the ports and members that the task names, and named is those.
	amounts sdk.ResourceQuantities
	named   sdk.Resources
}

func newDemand(task sdk.Request, role string) (*demand, error) {
	d := &demand{task: task, role: role}
	amounts := map[string]float64{}
	for _, need := range task.Needs() {
		amounts[need.Name] += need.Amount
		if need.Revocable || len(need.Spans)+len(need.Items) == 0 {
			continue
		}
		builder := sdk.Set(need.Name, need.Items...)
		if len(need.Spans) > 0 {
			builder = sdk.Ranges(need.Name, need.Spans...)
		}
		members, err := builder.Build()
		if err != nil {
			return nil, err
		}
		d.named = d.named.Add(sdk.Of(members))
	}
	var err error
	d.amounts, err = sdk.QuantitiesFromMap(amounts)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// shortfalls is empty if the task fits the resources, whoever they are reserved for.
func (d *demand) shortfalls(resources sdk.Resources) []sdk.Shortfall {
	if d.plainlyFits(resources) {
		return nil
	}
	_, err := sdk.Offer{}.WithResources(resources).Fit(d.task)
	var short *sdk.FitError
	if errors.As(err, &short) {
		return short.Shortfalls
	}
	return nil
}

// plainlyFits is true only if the task fits. It spares the fit of a task that asks for
// nothing but amounts, where those are all in scalars that any such task may take.
func (d *demand) plainlyFits(resources sdk.Resources) bool {
	const fewResources = 16
	if !d.task.IsAmountsOnly() || resources.Len() > fewResources {
		return false
	}
	for name, amount := range quantity.Vector(d.amounts).All() {
		for resource := range resources.Counts() {
			if resource.Name() == name && name != "disk" && resource.Type() == pb.Value_SCALAR && !resource.IsRevocable() {
				amount -= resource.Thousandths()
			}
		}
		if amount > 0 {
			return false
		}
	}
	return true
}

// A room is some resources that many kinds of task are tried on.
type room struct {
	resources sdk.Resources
	amounts   sdk.ResourceQuantities
	// plain is the resources without reservations or a role. It is made on first use.
	plain sdk.Resources
}

func newRoom(resources sdk.Resources) room {
	return room{resources: resources, amounts: resources.Quantities()}
}

// mayFit is false only if the task does not fit. It spares most of the fits that
// would fail, which are slow because they say why.
func (d *demand) mayFit(r *room) bool {
	if !r.amounts.Contains(d.amounts) {
		return false
	}
	if d.named.IsEmpty() {
		return true
	}
	if r.plain.IsEmpty() {
		r.plain = r.resources.Unallocate().ToUnreserved()
	}
	return r.plain.Contains(d.named)
}

// fits reports whether the task fits resources that are allocated to no role.
func (d *demand) fits(r *room) bool {
	return d.mayFit(r) && len(d.shortfalls(d.usable(r.resources))) == 0
}

// usable returns the part of some resources that is not reserved for other roles or other tasks.
func (d *demand) usable(resources sdk.Resources) sdk.Resources {
	return resources.AllocatableTo(d.role).Filter(d.task.MayTake)
}

// obstacle says why the task does not fit what is free of an agent's total. It
// gives the cause that lasts longest: first the size of the agent, then its
// reservations, and then its use. Its Rule is empty if the task fits.
func (d *demand) obstacle(total, free sdk.Resources) Reason {
	if reason := d.mismatch(total); reason.Rule != "" {
		return reason
	}
	usable := d.usable(free)
	if own := free.AllocatableTo(d.role); !own.Equal(usable) && len(d.shortfalls(own)) == 0 {
		if short := d.shortfalls(usable); len(short) > 0 {
			return Reason{
				Rule:   allocator.Reserved,
				Text:   "what is left of " + namesOfNeeds(short, "and") + " is in reservations with labels, which are other tasks' own",
				Remedy: "name those labels in the need, or unreserve what is idle",
			}
		}
	}
	if !total.Reserved().IsEmpty() {
		if short := d.shortfalls(total.AllocatableTo(d.role)); len(short) > 0 {
			return Reason{Rule: allocator.Reserved, Text: "too much of the agent's " + namesOfNeeds(short, "and") + " is reserved for other roles"}
		}
		if free.Quantities().Contains(d.amounts) && len(d.shortfalls(free)) == 0 {
			if short := d.shortfalls(usable); len(short) > 0 {
				return Reason{Rule: allocator.Reserved, Text: "what is left of " + namesOfNeeds(short, "and") + " is reserved for other roles"}
			}
		}
	}
	if lacking := d.amounts.Sub(usable.Quantities()); !lacking.IsEmpty() {
		if free.IsEmpty() {
			return Reason{Rule: allocator.NothingFree, Text: "nothing is free on the agent"}
		}
		return Reason{Rule: Short, Text: "not enough " + joined(namesIn(lacking), "or") + " free"}
	}
	short := d.shortfalls(usable)
	if len(short) == 0 {
		return Reason{}
	}
	if need := short[0].Need; need.Amount == 0 || need.Volume != "" {
		return Reason{Rule: NoFit, Text: needText(need) + " is in use"}
	}
	return Reason{Rule: NoFit, Text: "what is free has too little " + namesOfNeeds(short, "or") + " of the kind that the task asks for" + obstaclesOf(short)}
}

// mismatch says why the task would not fit the agent if it were empty. Its Rule is empty if it would.
func (d *demand) mismatch(total sdk.Resources) Reason {
	amounts := total.Quantities()
	if lacking := namesIn(d.amounts.Sub(amounts)); len(lacking) > 0 {
		absent := slices.DeleteFunc(slices.Clone(lacking), func(name string) bool { return amounts.Thousandths(name) > 0 })
		if len(absent) > 0 {
			return Reason{Rule: TooLarge, Text: "the agent has no " + joined(absent, "or")}
		}
		return Reason{Rule: TooLarge, Text: "the task is larger than the whole agent in " + joined(lacking, "and")}
	}
	short := d.shortfalls(total)
	if len(short) == 0 {
		return Reason{}
	}
	return Reason{Rule: NoFit, Text: "even when empty, the agent lacks " + needText(short[0].Need) + obstaclesOf(short[:1])}
}

func needText(need sdk.Need) string {
	// The need comes from a request, so it makes a valid one.
	request, _ := sdk.NewRequest(need)
	return fmt.Sprintf("%.200s", request)
}

// obstaclesOf returns the likes of " (the rest is revocable or in volumes)", or "".
func obstaclesOf(shortfalls []sdk.Shortfall) string {
	var words []string
	for _, shortfall := range shortfalls {
		for obstacle := range shortfall.OutOfReach {
			words = append(words, strings.Replace(string(obstacle), "the offer's", "its", 1))
		}
	}
	if len(words) == 0 {
		return ""
	}
	slices.Sort(words)
	return " (the rest is " + joined(slices.Compact(words), "or") + ")"
}

func namesOfNeeds(shortfalls []sdk.Shortfall, conjunction string) string {
	var names []string
	for _, shortfall := range shortfalls {
		names = append(names, shortfall.Need.Name)
	}
	return joined(slices.Compact(names), conjunction)
}

func namesIn(amounts sdk.ResourceQuantities) []string {
	var names []string
	for name := range amounts.All() {
		names = append(names, name)
	}
	return names
}
