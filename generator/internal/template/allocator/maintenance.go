package allocator

import (
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

// SetUnavailability gives an agent a maintenance window, or with the zero window
// takes it away. [Allocator.Agent] and [Allocator.Explain] report it.
//
// As in Mesos, a window changes no decision: the agent is still offered, even after
// the window opens, and each framework judges whether its tasks will end in time.
// Only [Allocator.StartMaintenance] stops the offers. It is an error if the window
// ends before it starts.
func (a *Allocator) SetUnavailability(agentID string, window sdk.Unavailability) error {
	agent, err := a.agent(agentID)
	if err != nil {
		return err
	}
	if !window.End.IsZero() && window.End.Before(window.Start) {
		return fmt.Errorf("set unavailability of agent %.80q: the window ends at %s, before its start at %s",
			agentID, window.End.Format(time.RFC3339Nano), window.Start.Format(time.RFC3339Nano))
	}
	agent.window = nil
	if !window.IsZero() {
		agent.window = new(sdk.Unavailability)
		*agent.window = window
	}
	return nil
}

// StartMaintenance marks an agent as down, which stops its offers with the rule
// [Maintenance]. Like an inactive agent, it still counts in the total, and what is
// held on it stays until it is given back. For an agent that is gone along with
// its tasks, call [Allocator.RemoveAgent].
func (a *Allocator) StartMaintenance(agentID string) error {
	agent, err := a.agent(agentID)
	if err != nil {
		return err
	}
	agent.down = true
	return nil
}

// StopMaintenance undoes [Allocator.StartMaintenance], and takes the agent's window
// away. An inactive agent stays inactive.
func (a *Allocator) StopMaintenance(agentID string) error {
	agent, err := a.agent(agentID)
	if err != nil {
		return err
	}
	agent.down = false
	agent.window = nil
	return nil
}

func (a *agent) unavailability() sdk.Unavailability {
	if a.window == nil {
		return sdk.Unavailability{}
	}
	return *a.window
}
