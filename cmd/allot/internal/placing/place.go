package placing

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/allot/allot/cmd/allot/internal/layout"
	"github.com/allot/allot/cmd/allot/internal/output"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// othersApp is the app of all else that runs on an agent. No file would name a task so.
const othersApp = "\x00others"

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

// Place places a scenario's tasks on its own agents, those of a cluster, and some
// offers. Of the options it uses only the times.
func Place(s *Scenario, from *cluster.Cluster, offers []sdk.Offer, options placement.Options) (*Report, error) {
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

	options.Strategy = s.strategy()
	options.Region = cmp.Or(s.Region, c.Domain.Region)
	problem := placement.Problem{Offers: offers, Options: options}
	notes, err := s.addCluster(&problem, c)
	if err != nil {
		return nil, err
	}
	var instances []instance
	problem.Waiting, instances = s.waiting()
	result, err := placement.Place(problem)
	if err != nil {
		return nil, err
	}
	report := newReport(s, problem, result, instances)
	report.Notes = notes
	return report, nil
}

// addCluster adds what is free on each active agent as an offer, and what runs there.
func (s *Scenario) addCluster(problem *placement.Problem, c *cluster.Cluster) (notes []string, err error) {
	offered := map[string]bool{}
	for _, offer := range problem.Offers {
		offered[offer.AgentID()] = true
	}
	namesakes := map[string]int{}
	for _, task := range s.Tasks {
		namesakes[task.Name] = 0
	}
	addRunning := func(task placement.Running) {
		task.ID = "running-" + strconv.Itoa(len(problem.Running))
		problem.Running = append(problem.Running, task)
	}

	inactive := 0
	for _, agent := range c.Agents {
		for _, task := range agent.Tasks {
			if _, listed := namesakes[task.Name]; listed {
				namesakes[task.Name]++
				addRunning(placement.Running{App: task.Name, Agent: agent.Fields()})
			}
		}
		if !agent.IsActive() {
			inactive++
			continue
		}
		if offered[agent.ID] {
			return nil, fmt.Errorf("the agent %.80q is also among the offers", agent.ID)
		}
		offer, err := agent.Offer(s.Role)
		if err != nil {
			return nil, fmt.Errorf("role: %w", err)
		}
		problem.Offers = append(problem.Offers, offer)
		if used := agent.Used(); !used.IsEmpty() {
			addRunning(placement.Running{App: othersApp, Agent: agent.Fields(), Resources: used})
		}
	}

	if inactive > 0 {
		notes = append(notes, "left out: "+output.Count(inactive, "inactive agent"))
	}
	for _, task := range s.Tasks {
		if count := namesakes[task.Name]; count > 0 && len(task.Constraints) > 0 {
			notes = append(notes, fmt.Sprintf("the constraints of %s also count %s of that name", task.Name, output.Count(count, "running task")))
		}
	}
	return notes, nil
}
