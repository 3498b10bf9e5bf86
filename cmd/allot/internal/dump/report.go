// Package dump sums up what Mesos's HTTP endpoints and operator API say about a
// cluster's resources.
package dump

import sdk "github.com/allot/allot/sdk/v1"

// Quantities is an amount for each name. Ranges and sets count their members.
type Quantities = sdk.ResourceQuantities

// A Report is what one file says. Throughout, nil means that it does not say.
// The JSON is the output of "allot usage --json".
type Report struct {
	Kind            string `json:"kind"`
	Agents          int    `json:"agents"`
	RecoveredAgents int    `json:"recovered_agents"`
	EventsLeft      int    `json:"events_left"`
	Amounts
	ByAgent  []Agent  `json:"by_agent"`
	ByRole   []*Role  `json:"by_role"`
	Warnings []string `json:"warnings"`
}

// Amounts is the state of one agent, or the sum over all.
type Amounts struct {
	Total     *Quantities `json:"total"`
	Used      *Quantities `json:"used"`
	Free      *Quantities `json:"free"`    // total less used, on each agent
	Offered   *Quantities `json:"offered"` // a part of free
	LiveTasks *Quantities `json:"live_tasks"`
}

// An Agent is one row of the file.
type Agent struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	Active   bool   `json:"active"`
	Amounts
}

// A Role is what one role holds.
type Role struct {
	Name         string      `json:"name"`
	Weight       *float64    `json:"weight"`
	Used         *Quantities `json:"used"` // allocated to it, reserved or not
	LiveTasks    *Quantities `json:"live_tasks"`
	Reserved     *Quantities `json:"reserved"`
	ReservedFree *Quantities `json:"reserved_free"`
	Quota        *Quota      `json:"quota"`
}

// A Quota is a role's guarantee and limit, and what counts against them.
type Quota struct {
	Guarantee Quantities          `json:"guarantee"`
	Limit     sdk.ResourceLimits  `json:"limit"`
	Consumed  *Quantities         `json:"consumed"`
	Free      *sdk.ResourceLimits `json:"free"` // limit less consumed
}
