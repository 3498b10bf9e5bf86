package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// A Reason is why a framework's next task is not placed on some of the agents.
type Reason struct {
	// Rule is one of the allocator's, or else notStarted or noFit.
	Rule   allocator.Rule `json:"rule"`
	Text   string         `json:"text"`
	Agents int            `json:"agents"`
}

const (
	notStarted allocator.Rule = "not-started"
	noFit      allocator.Rule = "no-fit"
)

// A class is agents with the same total and the same free, of which one can speak for all.
type class struct {
	speaker     string
	agents      int
	total, free sdk.ResourceQuantities // of them all
}

func (s *Simulation) classify() ([]*class, error) {
	var classes []*class
	byState := map[[2]string]*class{}
	for _, id := range s.agents {
		status, err := s.allocator.Agent(id)
		if err != nil {
			return nil, err
		}
		state := [2]string{status.Total.String(), status.Free.String()}
		c := byState[state]
		if c == nil {
			c = &class{speaker: id}
			classes, byState[state] = append(classes, c), c
		}
		c.agents, c.total, c.free = c.agents+1, c.total.Add(status.Total.Quantities()), c.free.Add(status.Free.Quantities())
	}
	return classes, nil
}

// reasons returns why p waits, starting with what holds on the most agents.
func (s *Simulation) reasons(p *player, classes []*class) ([]Reason, error) {
	if !p.started {
		return []Reason{{notStarted, fmt.Sprintf("it starts in round %d", or(p.Start, 1)), len(s.agents)}}, nil
	}
	s.progress(Progress{s.round, s.launched})
	role, err := s.allocator.Role(p.role)
	if err != nil {
		return nil, err
	}
	atLimit := !role.Limits.Sub(role.Consumed).Allows(p.size)
	var reasons []Reason
	for _, c := range classes {
		e, err := s.allocator.Explain(p.name, p.role, c.speaker)
		if err != nil {
			return nil, err
		}
		rule, text := p.describe(e)
		if rule == allocator.Limit || atLimit && rule != allocator.Eligible { // then more room would not help
			rule, text = allocator.Limit, fmt.Sprintf("another task would pass the limits of %s (%v)", p.role, role.Limits)
		}
		if i := slices.IndexFunc(reasons, func(r Reason) bool { return r.Text == text }); i >= 0 {
			reasons[i].Agents += c.agents
		} else {
			reasons = append(reasons, Reason{rule, text, c.agents})
		}
	}
	slices.SortFunc(reasons, func(a, b Reason) int { return cmp.Or(b.Agents-a.Agents, strings.Compare(a.Text, b.Text)) })
	return reasons, nil
}

// describe puts an explanation in terms of p's task, without the amounts that
// would tell agents apart.
func (p *player) describe(e allocator.Explanation) (allocator.Rule, string) {
	switch e.Rule {
	case allocator.Minimum:
		return e.Rule, "not enough " + namesIn(p.size.Sub(e.Resources.Quantities())) + " free"
	case allocator.Reserved:
		return e.Rule, "what is free is reserved for other roles"
	case allocator.Filter, allocator.Eligible:
		return p.describeFit(e.Resources)
	}
	return e.Rule, e.String()
}

func (p *player) describeFit(offered sdk.Resources) (allocator.Rule, string) {
	offer, _ := sdk.NewOffer(offered) // they name no role, let alone two
	var short *sdk.FitError
	if _, err := offer.Fit(p.Task.Request); !errors.As(err, &short) {
		return allocator.Eligible, "there is room, but the run ended first"
	}
	var names []string
	for _, shortfall := range short.Shortfalls {
		names = append(names, shortfall.Need.Name)
	}
	return noFit, "what is free has no " + either(slices.Compact(names)) + " of the kind that the task asks for"
}

func namesIn(q sdk.ResourceQuantities) string {
	var names []string
	for name := range q.All() {
		names = append(names, name)
	}
	return either(names)
}

// either returns the likes of "a, b or c".
func either(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
