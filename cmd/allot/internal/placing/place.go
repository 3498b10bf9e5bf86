package placing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/layout"
	"github.com/allot/allot/cmd/allot/internal/output"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// ReadOffers returns offers from a file as if all were made to one framework.
func ReadOffers(messages []*pb.Offer) ([]sdk.Offer, error) {
	offers := make([]sdk.Offer, len(messages))
	seen := map[string]bool{}
	for i, message := range messages {
		offer, err := sdk.OfferFromProto(message)
		if err != nil {
			return nil, err
		}
		info := offer.Info()
		info.AgentID = cmp.Or(info.AgentID, info.Hostname)
		switch {
		case info.AgentID == "":
			return nil, fmt.Errorf("offer %d names no agent", i+1)
		case info.ID != "" && seen[info.ID]:
			return nil, fmt.Errorf("offer %.80q is there twice", info.ID)
		}
		seen[info.ID] = true
		// An offer without an id of its own cannot clash with one of the file's agents.
		info.ID, info.FrameworkID = "", ""
		offers[i], err = info.Offer(offer.Resources())
		if err != nil {
			return nil, err
		}
	}
	return offers, nil
}

// Place places a scenario's tasks on its own agents, and on those of a cluster or of
// some offers. Of the options it uses only the times.
func Place(ctx context.Context, s *Scenario, from *cluster.Cluster, offers []sdk.Offer, options placement.Options) (*Report, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if len(s.Agents)+len(from.Agents)+len(offers) == 0 {
		return nil, errors.New("there are no agents; list some under agents, or give --offers or --from")
	}
	if len(from.Agents) == 0 {
		// Agents of one name would be told apart by a suffix, and the answer would not match the file.
		if _, err := layout.Agents(s.Agents); err != nil {
			return nil, err
		}
	}
	c, err := layout.Apply(from, s.Agents, nil, s.Lose)
	if err != nil {
		return nil, err
	}
	options.Strategy, options.Region = s.strategy(), s.Region
	c.Domain.Region = cmp.Or(s.Region, c.Domain.Region)
	tasks, instances := s.waiting()

	var placed *cluster.Layout
	placing := cluster.Placing{Tasks: tasks, Framework: s.Framework, Options: options}
	switch {
	case len(from.Agents) > 0:
		placed, err = c.Place(ctx, placing)
	case len(offers) == 0 && len(s.Roles()) > 1:
		// The roles share the file's agents. No master keeps any from them, and no dump has gaps.
		c.Options.OfferGPUsToAll = true
		placed, err = c.Place(ctx, placing)
		if err == nil {
			placed.Gaps = nil
		}
	default:
		placed, err = s.placeOnOffers(c, placement.Problem{Offers: offers, Waiting: tasks, Options: options})
	}
	if err != nil {
		return nil, err
	}
	report, err := newReport(s, placed, instances)
	if err != nil {
		return nil, err
	}
	report.Notes = s.notes(c, placed)
	return report, nil
}

// placeOnOffers places where there is no master to decide what is offered: on the
// problem's offers, and on all of the file's own agents.
func (s *Scenario) placeOnOffers(c *cluster.Cluster, problem placement.Problem) (*cluster.Layout, error) {
	offered := map[string]bool{}
	for _, offer := range problem.Offers {
		offered[offer.AgentID()] = true
	}
	problem.Offers = slices.Grow(problem.Offers, len(c.Agents))
	for _, agent := range c.Agents {
		if offered[agent.ID] {
			return nil, fmt.Errorf("the agent %.80q is also among the offers", agent.ID)
		}
		offer, err := agent.Offer(s.Role)
		if err != nil {
			return nil, fmt.Errorf("role: %w", err)
		}
		problem.Offers = append(problem.Offers, offer)
	}
	agents := make([]placement.Agent, len(problem.Offers))
	for i, offer := range problem.Offers {
		agents[i] = placement.AgentOf(offer)
	}
	constraints := make([]placement.Constraints, len(s.Tasks))
	for i, task := range s.Tasks {
		constraints[i] = task.Constraints
	}
	if err := cluster.CheckFields(slices.Values(agents), constraints...); err != nil {
		return nil, err
	}

	result, err := placement.Place(problem)
	placed := &cluster.Layout{Placed: result.Placed, Offers: problem.Offers, Unplaced: make([]cluster.Unplaced, 0, len(result.Unplaced))}
	for _, left := range result.Unplaced {
		placed.Unplaced = append(placed.Unplaced, cluster.Unplaced{Unplaced: left})
	}
	return placed, err
}

// notes says what the dumps leave open, which agents were left out, and which running tasks count.
func (s *Scenario) notes(c *cluster.Cluster, placed *cluster.Layout) []string {
	var notes []string
	for _, gap := range placed.Gaps {
		notes = append(notes, gap.Text)
	}
	inactive := 0
	running := map[string]int{}
	for _, agent := range c.Agents {
		if !agent.IsActive() {
			inactive++
		}
		for _, task := range agent.Tasks {
			running[task.Name]++
		}
	}
	if inactive > 0 {
		notes = append(notes, "left out: "+output.Count(inactive, "inactive agent"))
	}
	for _, reason := range placed.LeftOut {
		if reason.Rule != allocator.AgentInactive && reason.Rule != allocator.Maintenance {
			notes = append(notes, fmt.Sprintf("left out: %s, such as %s, since %s", output.Count(reason.Agents, "agent"), reason.Example, reason.Text))
		}
	}
	for _, task := range s.Tasks {
		if count := running[task.appName()]; count > 0 && len(task.Constraints) > 0 {
			notes = append(notes, fmt.Sprintf("the constraints of %s also count %s of that name", task.Name, output.Count(count, "running task")))
		}
	}
	return notes
}
