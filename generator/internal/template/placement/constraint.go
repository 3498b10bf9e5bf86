package placement

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/internal/place/constraint"
)

// A Constraint limits the agents that a task may run on, by one field of the
// agent: "hostname", "@region", "@zone", or the name of an attribute.
//
//	hostname:UNIQUE      no other task of the app has the agent's value
//	rack:MAX_PER:2       fewer than 2 tasks of the app have it
//	rack:GROUP_BY        it is unused, or has the fewest tasks among the values in use
//	rack:GROUP_BY:3      the same, and no value is used twice until 3 are in use
//	rack:MAX_SKEW:2      it will have at most 2 more tasks than the emptiest value
//	rack:MAX_SKEW:2:3    the same, and the emptiest has none while fewer than 3 are in use
//	rack:CLUSTER         it is the value that the app's first task has
//	rack:CLUSTER:r1      it is r1
//	rack:IS:r1           it is r1; a number is compared as a number
//	rack:LIKE:r[1-3]     the regular expression matches all of it
//	rack:UNLIKE:r[1-3]   it does not, or the agent lacks the field
//
// An agent that lacks the field fails all but UNLIKE. The operators are
// Marathon's, apart from MAX_SKEW, which is Kubernetes's topology spread. They may
// be written in lower case.
// Regular expressions have Go's syntax, which lacks Java's lookaround and
// backreferences.
//
// The zero Constraint allows every agent. Values are immutable and safe to share
// between goroutines. Compare with [Constraint.Equal].
type Constraint struct{ rule *constraint.Rule }

// NewConstraint returns a constraint from its parts, which need no escaping. An
// empty value is the same as none.
func NewConstraint(field, operator, value string) (Constraint, error) {
	rule, err := constraint.New(field, constraint.Operator(operator), value)
	if err != nil {
		return Constraint{}, fmt.Errorf("constraint on %.80q: %w", field, err)
	}
	return Constraint{rule}, nil
}

// ParseConstraint reads exactly one constraint, in any form that [ParseConstraints] reads.
func ParseConstraint(text string) (Constraint, error) {
	rule, err := constraint.ParseOne(text)
	return Constraint{rule}, err
}

// Field returns the name of the field that c looks at.
func (c Constraint) Field() string {
	if c.rule == nil {
		return ""
	}
	return c.rule.Field
}

// Counts reports whether c depends on where other tasks are, as UNIQUE does and
// LIKE does not.
func (c Constraint) Counts() bool { return c.rule != nil && c.rule.Counts() }

// Allows reports whether a task may go on agent, when the other tasks of its app
// are on the placed agents, oldest first. For MAX_SKEW it knows only the values
// that these agents have; [Place] also knows those of the offers.
func (c Constraint) Allows(agent Agent, placed ...Agent) bool {
	if c.rule == nil {
		return true
	}
	value := agent.value(c.rule.Field)
	if !c.rule.Counts() {
		return c.rule.Matches(value)
	}
	column := constraint.NewColumn(1, func(int) constraint.Value { return value })
	counter := constraint.Counter{Rule: c.rule, Column: column, Tally: &constraint.Tally{}, Eligible: column.Codes}
	for _, other := range placed {
		counter.Tally.Add(column.Code(other.value(c.rule.Field)), 1)
	}
	return counter.Allows(0)
}

// IsZero reports whether c is the zero Constraint.
func (c Constraint) IsZero() bool { return c.rule == nil }

// Equal reports whether c and other have the same field, operator and value.
func (c Constraint) Equal(other Constraint) bool { return c.String() == other.String() }

// String returns text that [ParseConstraint] reads, such as "rack:MAX_PER:2". It
// is empty for the zero Constraint.
func (c Constraint) String() string {
	if c.rule == nil {
		return ""
	}
	return c.rule.String()
}

// MarshalText returns the text of [Constraint.String].
func (c Constraint) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText sets c as [ParseConstraint] would. On an error c is unchanged.
func (c *Constraint) UnmarshalText(text []byte) error {
	parsed, err := ParseConstraint(string(text))
	if err == nil {
		*c = parsed
	}
	return err
}

// MarshalJSON returns c as Marathon writes it for an app, as in
// ["rack","MAX_PER","2"]. The zero Constraint is null.
func (c Constraint) MarshalJSON() ([]byte, error) {
	if c.rule == nil {
		return []byte("null"), nil
	}
	parts := []string{c.rule.Field, string(c.rule.Operator)}
	if c.rule.Operand != "" {
		parts = append(parts, c.rule.Operand)
	}
	return json.Marshal(parts)
}

// UnmarshalJSON reads either of Marathon's forms, or a string that holds the
// text form. On an error, or for null, c is unchanged.
func (c *Constraint) UnmarshalJSON(data []byte) error {
	if isNull(data) {
		return nil
	}
	rule, err := constraint.ParseJSON(data)
	if err == nil {
		c.rule = rule
	}
	return err
}

func isNull(data []byte) bool { return string(bytes.TrimSpace(data)) == "null" }

// Constraints is a list of constraints, all of which must hold.
type Constraints []Constraint

// ParseConstraints reads a list in any of three forms:
//
//	rack:MAX_PER:2, hostname:UNIQUE                            text
//	[["rack","MAX_PER","2"], ["hostname","UNIQUE"]]            a Marathon app's JSON
//	[{"fieldName":"rack","operator":"MAX_PER","value":"2"}]    a Marathon pod's JSON
//
// In text, a comma or a line end separates constraints, except inside brackets or
// braces, and a backslash escapes a comma or a colon. Spaces around a part mean
// nothing. The text may have up to 1 MiB.
func ParseConstraints(text string) (Constraints, error) {
	rules, err := constraint.Parse(text)
	var list Constraints
	for _, rule := range rules {
		list = append(list, Constraint{rule})
	}
	return list, err
}

// MustParseConstraints is [ParseConstraints] for text known to be good. It panics on an error.
func MustParseConstraints(text string) Constraints {
	list, err := ParseConstraints(text)
	if err != nil {
		panic(err)
	}
	return list
}

// Allow reports whether [Constraint.Allows] is true of every constraint.
func (list Constraints) Allow(agent Agent, placed ...Agent) bool {
	return !slices.ContainsFunc(list, func(c Constraint) bool { return !c.Allows(agent, placed...) })
}

// String returns the text form, joined by commas.
func (list Constraints) String() string {
	if len(list) == 1 {
		return list[0].String()
	}
	var texts []string
	for _, rule := range list.rules() {
		texts = append(texts, rule.String())
	}
	return strings.Join(texts, ", ")
}

// UnmarshalJSON reads an array of constraints, or a string that
// [ParseConstraints] reads. On an error, or for null, the list is unchanged.
func (list *Constraints) UnmarshalJSON(data []byte) error {
	if isNull(data) {
		return nil
	}
	var text string
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	parsed, err := ParseConstraints(text)
	if err == nil {
		*list = parsed
	}
	return err
}

// rules leaves out the zero constraints.
func (list Constraints) rules() []*constraint.Rule {
	var rules []*constraint.Rule
	for _, c := range list {
		if c.rule != nil {
			rules = append(rules, c.rule)
		}
	}
	return rules
}

// A Share is what one agent gets from [Constraints.Distribute].
type Share struct {
	// Count is the number of tasks.
	Count int
	// StoppedBy is the first constraint that refuses the agent one more. It is
	// zero if the agent is simply full.
	StoppedBy Constraint
}

// Distribute answers how many tasks of one new app the constraints admit, where
// agents[i] has the resources for room[i] of them. It returns a share for each
// agent, in time that does not grow with the number of tasks.
//
// The total is the most possible when the fields nest, as hosts do in racks.
// GROUP_BY uses every value that has room. With several of GROUP_BY and MAX_SKEW,
// or a limit on a wider field than theirs, the tasks are counted one by one. The
// total may then not be the most possible, and more than 2,000,000 is an error.
func (list Constraints) Distribute(agents []Agent, room []int) ([]Share, error) {
	if len(agents) != len(room) {
		return nil, errors.New("distribute: agents and room differ in length")
	}
	rules := list.rules()
	columns := make([]*constraint.Column, len(rules))
	for i, rule := range rules {
		columns[i] = constraint.NewColumn(len(agents), func(agent int) constraint.Value { return agents[agent].value(rule.Field) })
	}
	counted, err := constraint.Distribute(rules, columns, room)
	if err != nil {
		return nil, fmt.Errorf("distribute: %w", err)
	}
	shares := make([]Share, len(counted))
	for i, share := range counted {
		shares[i] = Share{Count: share.Count, StoppedBy: Constraint{share.StoppedBy}}
	}
	return shares, nil
}
