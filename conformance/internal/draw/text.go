package draw

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/model"
)

func number(t *rapid.T) string {
	return pick(t, "0", "1", "2", "0.1", "0.2", "0.3", "0.7", "0.8", "0.001", "2.5", "1.0004", "1.9996", "1e3", "1024", "5000000")
}

// amountsText draws "name:number" entries. Now and then one is not a valid amount.
func amountsText(t *rapid.T, mayRepeat bool) string {
	names := shuffled(t, subset(t, []string{"cpus", "mem", "disk", "ports"}))
	if oneIn(t, 4) {
		names = append(names, shuffled(t, oddNames)[:3]...)
	}
	if len(names) > 0 && mayRepeat {
		names = append(names, pick(t, names...))
	}
	var entries []string
	for _, name := range names {
		entries = append(entries, name+":"+number(t))
	}
	if oneIn(t, 25) {
		entries = append(entries, pick(t, "gpus:-1", "gpus:x", "gpus:[1-2]", "gpus:{a}", "gpus:nan", "gpus:"+pick(t, notNumbers...)))
	}
	return strings.Join(entries, pick(t, ";", "; "))
}

// amountsPair draws two texts, which are sometimes the same.
func amountsPair(t *rapid.T, repeatOneIn int) cases.Object {
	a, b := amountsText(t, oneIn(t, repeatOneIn)), amountsText(t, oneIn(t, repeatOneIn))
	if oneIn(t, 6) {
		b = a
	}
	return cases.Object{"a": cases.Encode(a), "b": cases.Encode(b)}
}

func quantitiesInput(t *rapid.T) cases.Object { return amountsPair(t, 2) }

func limitsInput(t *rapid.T) cases.Object {
	input := amountsPair(t, 20)
	input["quantities"] = cases.Encode(amountsText(t, oneIn(t, 2)))
	return input
}

// quantitiesOfInput asks for just what is held, or for a thousandth more or less.
func quantitiesOfInput(t *rapid.T) cases.Object {
	a := list(t, kinds(t))
	held := model.Of(a...).Scalars().Quantities()
	step := model.Amounts{pick(t, "cpus", "mem", "disk"): 1}
	text := strings.Trim(pick(t, held, held.Add(step), held.Sub(step)).String(), "{}")
	return cases.Object{"a": cases.Encode(a), "quantities": cases.Encode(text)}
}

func parseInput(t *rapid.T) cases.Object {
	var text string
	if oneIn(t, 4) {
		resources := list(t, kinds(t))
		for i, one := range resources {
			resources[i] = inAnyFormat(t, one)
		}
		text = string(cases.Encode(resources))
	} else {
		text = flagText(t)
	}
	return cases.Object{"text": cases.Encode(text), "default_role": cases.Encode(pick(t, "*", "*", "web"))}
}

func flagText(t *rapid.T) string {
	var entries []string
	for range between(t, 0, 4) {
		name := pick(t, "cpus", "cpus", "mem", "ports", "ports", "zones")
		role := pick(t, "", "", "", "(*)", "(db)", "(db/eu)", "(web)")
		entries = append(entries, name+role+pick(t, ":", ":", ": ", " : ")+flagValue(t, name))
	}
	if oneIn(t, 8) {
		entries = append(entries, pick(t, "cpus:-1", "cpus", "cpus:x", "ports:[5-1]", "ports:[1-2", "cpus(a/../b):1", "cpus:[1-2]", ""))
	}
	return strings.Join(entries, pick(t, ";", "; "))
}

func flagValue(t *rapid.T, name string) string {
	separator := pick(t, ",", ", ")
	switch name {
	case "ports":
		var list []string
		for _, span := range spans(t).Range {
			list = append(list, fmt.Sprintf("%d-%d", span.GetBegin(), span.GetEnd()))
		}
		return "[" + strings.Join(list, separator) + "]"
	case "zones":
		return "{" + strings.Join(items(t).Item, separator) + "}"
	default:
		return number(t)
	}
}

// capabilitiesInput mixes in repeats, and what a newer Mesos's capability looks like to an older reader.
func capabilitiesInput(t *rapid.T) cases.Object {
	owner := pick(t, "framework", "framework", "agent", "agent", "master")
	names := subset(t, cases.CapabilityNames(owner))
	if oneIn(t, 3) {
		names = append(names, subset(t, names)...)
	}
	if oneIn(t, 3) {
		names = append(names, pick(t, strangeCapabilities(owner)...))
	}
	return capabilitiesOf(owner, shuffled(t, names)...)
}
