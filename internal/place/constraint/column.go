package constraint

import (
	"cmp"
	"math"
	"slices"
)

// Unlimited is the room that a rule leaves where it sets no bound.
const Unlimited = math.MaxInt

// Missing is the code of the value of an agent that lacks the field.
const Missing = 0

// A Column holds one field of many agents, with a small number for each
// distinct value, so that counting needs no text.
type Column struct {
	// Codes has the code of each agent's value.
	Codes []int
	// Values has the value for each code. The first is that for Missing.
	Values []Value

	codes map[Value]int
	// agents has the agents of each code, once AgentsWith has been called.
	agents [][]int
	// sums is working memory for Counter.Bound, by code. It is all zero between calls.
	sums []int
}

// NewColumn returns the column of the agents numbered from 0 to agents-1.
func NewColumn(agents int, valueOf func(agent int) Value) *Column {
	column := &Column{Codes: make([]int, agents), Values: []Value{{}}, codes: map[Value]int{{}: Missing}}
	for agent := range agents {
		column.Codes[agent] = column.Code(valueOf(agent))
	}
	return column
}

// Code returns the code of a value, which need not be that of any agent.
func (c *Column) Code(value Value) int {
	code, known := c.codes[value]
	if !known {
		code = len(c.Values)
		c.codes[value] = code
		c.Values = append(c.Values, value)
	}
	return code
}

// Matching applies [Rule.Matches] once to each value, and returns the answers by code.
func (c *Column) Matching(rule *Rule) []bool {
	matches := make([]bool, len(c.Values))
	for code, value := range c.Values {
		matches[code] = rule.Matches(value)
	}
	return matches
}

// AgentsWith returns the agents whose value has a code, in rising order. The caller
// must not change them.
func (c *Column) AgentsWith(code int) []int {
	if c.agents == nil {
		c.agents = make([][]int, len(c.Values))
		for agent, code := range c.Codes {
			c.agents[code] = append(c.agents[code], agent)
		}
	}
	if code >= len(c.agents) {
		return nil
	}
	return c.agents[code]
}

// Named returns the agents that match a rule which names its values, as IS does, in
// rising order. It reports false for any other rule, and if they are more than limit.
func (c *Column) Named(rule *Rule, limit int) (agents []int, found bool) {
	if rule.named == nil {
		return nil, false
	}
	for _, text := range rule.named {
		code, known := c.codes[Value{Text: text, Present: true}]
		if !known {
			continue
		}
		if len(agents)+len(c.AgentsWith(code)) > limit {
			return nil, false
		}
		agents = append(agents, c.AgentsWith(code)...)
	}
	slices.Sort(agents)
	return slices.Compact(agents), true
}

// CodesOf returns the distinct codes of some agents, in rising order.
func (c *Column) CodesOf(agents []int) []int {
	codes := make([]int, len(agents))
	for i, agent := range agents {
		codes[i] = c.Codes[agent]
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// Split returns the agents that share each value, in the order of the codes.
func (c *Column) Split(agents []int) [][]int {
	sorted := slices.Clone(agents)
	slices.SortFunc(sorted, func(a, b int) int { return cmp.Or(c.Codes[a]-c.Codes[b], a-b) })
	var parts [][]int
	begin := 0
	for i, agent := range sorted {
		if i+1 == len(sorted) || c.Codes[sorted[i+1]] != c.Codes[agent] {
			parts = append(parts, sorted[begin:i+1])
			begin = i + 1
		}
	}
	return parts
}
