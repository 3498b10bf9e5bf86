package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A Reason is what keeps a task or an offer from some of the agents.
type Reason struct {
	// Rule is one of the allocator's, or one of this package's.
	Rule allocator.Rule `json:"rule"`
	// Text says what is in the way on each of the agents.
	Text string `json:"text"`
	// Agents is how many agents it holds on, and Example is the name of the first.
	Agents  int    `json:"agents"`
	Example string `json:"example,omitempty"`
	// Remedy says what would lift the rule, where more than free room is needed.
	Remedy string `json:"remedy,omitempty"`
}

// These rules join those of the allocator.
const (
	// TooLarge says that the agent would not hold the task even if it were empty.
	TooLarge allocator.Rule = "too-large"
	// Short says that less is free than the task needs.
	Short allocator.Rule = "short"
	// NoFit says that the amounts are there, but not of the kind that the task
	// asks for, as when its port is taken.
	NoFit allocator.Rule = "no-fit"
	// Constrained says that one of [Query.Where] refuses the task.
	Constrained allocator.Rule = "constraint"
	// UseUnknown says that the dumps do not give the agent's use, or leave it in doubt.
	UseUnknown allocator.Rule = "use-unknown"
	// HoldsOffer says that the framework has an offer from the agent already.
	HoldsOffer allocator.Rule = "holds-offer"
	// OfferedToOthers says that offers that are not answered yet are in the way.
	OfferedToOthers allocator.Rule = "offered-to-others"
	// NotStarted says that a simulation ended before the workload's first round.
	NotStarted allocator.Rule = "not-started"
)

var useUnknown = Reason{Rule: UseUnknown, Text: "the dumps do not say what is used on the agent", Remedy: "give the master's /state or /slaves"}

var inDoubt = Reason{Rule: UseUnknown, Text: "the dumps leave in doubt whether the rest is free", Remedy: "fetch them together, as a principal that may see all roles"}

// reasonCounter adds up the agents that have the same reason. The zero value is empty.
type reasonCounter struct {
	reasons []Reason
	byText  map[string]int
}

func (c *reasonCounter) add(reason Reason, example string, agents int) {
	if at, found := c.byText[reason.Text]; found {
		c.reasons[at].Agents += agents
		return
	}
	if c.byText == nil {
		c.byText = map[string]int{}
	}
	c.byText[reason.Text] = len(c.reasons)
	reason.Agents, reason.Example = agents, example
	c.reasons = append(c.reasons, reason)
}

// sorted starts with what holds on the most agents, and is never nil.
func (c *reasonCounter) sorted() []Reason {
	reasons := append([]Reason{}, c.reasons...)
	slices.SortFunc(reasons, func(a, b Reason) int { return cmp.Or(b.Agents-a.Agents, strings.Compare(a.Text, b.Text)) })
	return reasons
}

// unknownNames returns a sentence for each of the names that no agent has as a resource.
func (c *Cluster) unknownNames(names []string) []string {
	known := map[string]bool{}
	for i := range c.Agents {
		for resource := range c.Agents[i].Total.All() {
			known[resource.Name()] = true
		}
	}
	var sentences []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if known[name] || len(sentences) > maxWarnings {
			continue
		}
		sentence := fmt.Sprintf("no agent has %.80q", name)
		isAttribute := slices.ContainsFunc(c.Agents, func(a Agent) bool {
			_, found := a.Fields().Field(name)
			return found
		})
		if isAttribute {
			sentence += " as a resource; it is an attribute, which takes a constraint"
		} else if suggestion := sdk.SuggestName(name, sortedKeys(known)...); suggestion != "" {
			sentence += fmt.Sprintf("; did you mean %q?", suggestion)
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

func namesAskedFor(task sdk.Request) []string {
	var names []string
	for _, need := range task.Needs() {
		names = append(names, need.Name)
	}
	return names
}
