// Package constraint holds the rules that say which agents a task may run on:
// Marathon's operators, and a limit on skew. It knows an agent only by the text
// of one field, so it serves both versions of the protocol.
package constraint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/allot/allot/internal/value/attribute"
)

// An Operator says how a rule judges the value of its field.
type Operator string

// The operators. All but MaxSkew are Marathon's.
const (
	Unique  Operator = "UNIQUE"
	Cluster Operator = "CLUSTER"
	GroupBy Operator = "GROUP_BY"
	MaxPer  Operator = "MAX_PER"
	Like    Operator = "LIKE"
	Unlike  Operator = "UNLIKE"
	Is      Operator = "IS"
	MaxSkew Operator = "MAX_SKEW"
)

// maxPartBytes bounds a field and an operand, and with them the cost of compiling a pattern.
const maxPartBytes = 64 << 10

var (
	isOperand       = regexp.MustCompile(`^[a-zA-Z0-9_/.-]+$`)
	unsignedDecimal = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
)

// A Rule is one valid constraint. It is never changed once New has returned it.
type Rule struct {
	Field    string
	Operator Operator
	// Operand is the value as it was written, or empty if there was none.
	Operand string

	text    string         // the result of String
	equals  string         // the value that IS or CLUSTER asks for
	named   []string       // the only values that match, if the rule spells them out
	pattern *regexp.Regexp // the expression of LIKE or UNLIKE
	limit   int            // the number of MAX_PER or MAX_SKEW
	groups  int            // how many values GROUP_BY or MAX_SKEW expects at least
}

// New checks the parts of a constraint. An empty operand is the same as none, and
// the operator may be in either case.
func New(field string, operator Operator, operand string) (*Rule, error) {
	switch {
	case field == "":
		return nil, errors.New("it names no field")
	case len(field) > maxPartBytes || len(operand) > maxPartBytes:
		return nil, fmt.Errorf("it is past the limit of %d bytes for a field or a value", maxPartBytes)
	case field[0] == '@' && field != "@hostname" && field != "@region" && field != "@zone":
		return nil, fmt.Errorf("the field %.40q is none of @hostname, @region and @zone", field)
	}
	operator = Operator(strings.ToUpper(string(operator)))
	rule := &Rule{Field: field, Operator: operator, Operand: operand}
	if err := rule.readOperand(); err != nil {
		return nil, err
	}
	rule.named = rule.namedValues()
	rule.text = format(field, operator, operand)
	return rule, nil
}

func (r *Rule) readOperand() (err error) {
	switch r.Operator {
	case Unique:
		if r.Operand != "" {
			return errors.New("UNIQUE takes no value")
		}
	case Cluster:
		r.equals = r.Operand
	case GroupBy:
		if r.Operand != "" {
			r.groups, err = wholeNumber(r.Operand, 0, "the value of GROUP_BY")
		}
	case MaxPer:
		r.limit, err = wholeNumber(r.Operand, 0, "the value of MAX_PER")
	case MaxSkew:
		return r.readSkew()
	case Like, Unlike:
		return r.readPattern()
	case Is:
		return r.readEquals()
	default:
		return fmt.Errorf("the operator %.40q is none of UNIQUE, CLUSTER, GROUP_BY, MAX_PER, LIKE, UNLIKE, IS and MAX_SKEW", string(r.Operator))
	}
	return err
}

// namedValues returns the value of IS or CLUSTER, or those of a LIKE such as "a|b".
func (r *Rule) namedValues() []string {
	if r.equals != "" {
		return []string{r.equals}
	}
	// U+FFFD in an expression also matches bytes that are not UTF-8.
	if r.Operator != Like || strings.ContainsRune(r.Operand, utf8.RuneError) {
		return nil
	}
	values := strings.Split(r.Operand, "|")
	if slices.ContainsFunc(values, func(value string) bool { return regexp.QuoteMeta(value) != value }) {
		return nil
	}
	return values
}

func (r *Rule) readSkew() (err error) {
	limit, groups, hasGroups := strings.Cut(r.Operand, ":")
	r.limit, err = wholeNumber(limit, 1, "the value of MAX_SKEW")
	if err == nil && hasGroups {
		r.groups, err = wholeNumber(groups, 1, "the number of values that MAX_SKEW expects")
	}
	return err
}

func (r *Rule) readPattern() (err error) {
	if r.Operand == "" {
		return fmt.Errorf("%s needs a regular expression", r.Operator)
	}
	r.pattern, err = regexp.Compile(r.Operand)
	if err != nil {
		return fmt.Errorf("%s needs a regular expression in Go's syntax: %.200q", r.Operator, err.Error())
	}
	// If any match covers the whole value, then so does the longest one.
	r.pattern.Longest()
	return nil
}

func (r *Rule) readEquals() error {
	if !isOperand.MatchString(r.Operand) {
		return errors.New("IS needs a value made of letters, digits and _/.- only")
	}
	r.equals = r.Operand
	if !unsignedDecimal.MatchString(r.Operand) {
		return nil
	}
	number, err := strconv.ParseFloat(r.Operand, 64)
	if err != nil {
		return errors.New("the value of IS is too large a number")
	}
	r.equals = attribute.ScalarText(number)
	return nil
}

func wholeNumber(text string, least int, what string) (int, error) {
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || int(number) < least {
		return 0, fmt.Errorf("%s must be a whole number from %d to 2147483647, not %.40q", what, least, text)
	}
	return int(number), nil
}

// String returns the text that Parse reads, such as "rack:MAX_PER:2".
func (r *Rule) String() string { return r.text }

// Counts reports whether the rule depends on where other tasks are.
func (r *Rule) Counts() bool { return r.pattern == nil && r.equals == "" }

// Evens reports whether the rule keeps the numbers of tasks for each value close together.
func (r *Rule) Evens() bool { return r.Operator == GroupBy || r.Operator == MaxSkew }

// Colocates reports whether the rule sends every task after the first one.
func (r *Rule) Colocates() bool { return r.Operator == Cluster && r.equals == "" }

// Limit returns how many tasks UNIQUE or MAX_PER lets one value have, and Unlimited for any other rule.
func (r *Rule) Limit() int {
	if r.Operator != Unique && r.Operator != MaxPer {
		return Unlimited
	}
	// In Marathon an unused value passes even MAX_PER:0.
	return max(r.limit, 1)
}

// A Value is the text of an agent's field. The zero Value stands for an agent
// that lacks the field.
type Value struct {
	Text    string
	Present bool
}

// Matches applies the part of the rule that does not depend on other tasks. For
// a rule that counts, that is only that the agent has the field.
func (r *Rule) Matches(value Value) bool {
	switch {
	case !value.Present:
		return r.Operator == Unlike
	case r.pattern != nil:
		match := r.pattern.FindStringIndex(value.Text)
		whole := match != nil && match[0] == 0 && match[1] == len(value.Text)
		return whole == (r.Operator == Like)
	case r.equals != "":
		return value.Text == r.equals
	}
	return true
}
