// Package simulation plays frameworks against the allocator, round by round, to
// show who would end up with what.
package simulation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

// Limits on a scenario. A run that reaches one of the last two stops there.
const (
	MaxAgents     = 200_000
	MaxFrameworks = 20_000
	MaxRounds     = 100_000
	MaxTasks      = 10_000_000
)

// A Scenario is what a user's file says.
type Scenario struct {
	Agents     []AgentGroup `json:"agents" scenario:"required"`
	Roles      []Role       `json:"roles"`
	Frameworks []Framework  `json:"frameworks" scenario:"required"`

	Rounds          *int     `json:"rounds"`
	AllAtOnce       bool     `json:"all_at_once"`
	Seed            *uint64  `json:"seed"`
	FairnessExclude []string `json:"fairness_exclude"`
}

// An AgentGroup is some agents that are alike.
type AgentGroup struct {
	Name      string    `json:"name"` // only for the reader, and for errors
	Count     *int      `json:"count"`
	Resources Resources `json:"resources" scenario:"required"`
}

// A Role is the weight and quota of one role.
type Role struct {
	Name       string                 `json:"name" scenario:"required"`
	Weight     *float64               `json:"weight"`
	Guarantees sdk.ResourceQuantities `json:"guarantees"`
	Limits     sdk.ResourceLimits     `json:"limits"`
}

// A Framework is one or more frameworks that are alike.
type Framework struct {
	Name          string   `json:"name" scenario:"required"`
	Count         *int     `json:"count"`
	Role          string   `json:"role"`
	Task          Task     `json:"task" scenario:"required"`
	Tasks         *int     `json:"tasks"`
	TasksPerOffer *int     `json:"tasks_per_offer"`
	Start         *int     `json:"start"`
	Duration      *int     `json:"duration"`
	Capabilities  []string `json:"capabilities"`
}

// Resources are written as text, as a list of messages, or as a mapping from
// names to values.
type Resources struct{ sdk.Resources }

// UnmarshalJSON reads any of the three.
func (r *Resources) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return r.Resources.UnmarshalJSON(data)
	}
	text, err := asText(data)
	if err == nil {
		r.Resources, err = sdk.Parse(text)
	}
	return err
}

// A Task is written as text, or as a mapping from names to values.
type Task struct{ sdk.Request }

// UnmarshalJSON reads either.
func (t *Task) UnmarshalJSON(data []byte) error {
	text, err := asText(data)
	if err == nil {
		t.Request, err = sdk.ParseRequest(text)
	}
	return err
}

// asText returns a string's content, or a mapping as "name:value; ...".
func asText(data []byte) (string, error) {
	var (
		text    string
		entries map[string]json.RawMessage
	)
	if json.Unmarshal(data, &text) == nil {
		return text, nil
	} else if json.Unmarshal(data, &entries) != nil {
		return "", errors.New("want text such as cpus:2; mem:1024, or a mapping from names to values")
	}
	var parts []string
	for name, value := range entries {
		if text = string(value); text == "null" {
			return "", fmt.Errorf("%.80q has no value; in braces, YAML needs a space after the colon", name)
		}
		_ = json.Unmarshal(value, &text) // a string loses its quotes
		parts = append(parts, name+":"+text)
	}
	slices.Sort(parts)
	return strings.Join(parts, "; "), nil
}

// or returns an optional value, or else its default.
func or[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

func between(key string, value *int, least, most int) error {
	if value != nil && (*value < least || *value > most) {
		return fmt.Errorf("%s is %d, but must be from %d to %d", key, *value, least, most)
	}
	return nil
}

// within says which item of a list err, which may be nil, is about.
func within(list string, i int, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case name == "":
		return fmt.Errorf("%s[%d]: %w", list, i, err)
	}
	return fmt.Errorf("%s[%d] (%.80s): %w", list, i, name, err)
}

// check finds the faults that the allocator would not, before anything large is built.
func (s *Scenario) check() error {
	agents, frameworks := 0, 0
	for i, g := range s.Agents {
		if err := within("agents", i, g.Name, between("count", g.Count, 0, MaxAgents)); err != nil {
			return err
		}
		agents = min(agents+or(g.Count, 1), MaxAgents+1)
	}
	for i, f := range s.Frameworks {
		if err := within("frameworks", i, f.Name, f.check(s.Rounds != nil)); err != nil {
			return err
		}
		frameworks = min(frameworks+or(f.Count, 1), MaxFrameworks+1)
	}
	switch {
	case agents == 0:
		return errors.New("there are no agents")
	case frameworks == 0:
		return errors.New("there are no frameworks")
	case agents > MaxAgents || frameworks > MaxFrameworks:
		return fmt.Errorf("it is past the limit of %d agents or %d frameworks", MaxAgents, MaxFrameworks)
	}
	return between("rounds", s.Rounds, 1, MaxRounds)
}

func (f *Framework) check(roundsGiven bool) error {
	switch {
	case f.Name == "":
		return errors.New("the name is empty")
	case f.Task.IsEmpty():
		return errors.New("the task asks for nothing")
	case slices.ContainsFunc(f.Task.Needs(), func(n sdk.Need) bool { return n.Volume != "" }):
		return errors.New("a simulated task cannot ask for a volume")
	case f.Duration != nil && f.Tasks == nil && !roundsGiven:
		return errors.New("its tasks end but never run out, so nor would the run; set its tasks, or rounds")
	}
	return cmp.Or(
		between("count", f.Count, 0, MaxFrameworks), between("tasks", f.Tasks, 0, MaxTasks),
		between("tasks_per_offer", f.TasksPerOffer, 1, MaxTasks),
		between("start", f.Start, 1, MaxRounds), between("duration", f.Duration, 1, MaxRounds),
	)
}
