package allocator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/syntax/re2"
	roles "github.com/allot/allot/internal/value/role"
)

// OfferConstraints says, role by role, which agents a framework wants offers from.
// An agent is offered under a role if it meets all the constraints of any one of
// that role's groups, or if the role has none.
//
// The zero OfferConstraints allows every agent. Values are immutable and safe to
// share between goroutines and allocators.
type OfferConstraints struct {
	byRole map[string]constraintGroups
}

// NewOfferConstraints checks and compiles a message, which may be nil.
//
// A constraint tests the agent's first attribute of some name, or its host name,
// region or zone. One that is absent passes only the three predicates that say
// "not". One that is not text passes all but not_exists. A regex is in RE2's syntax
// and must match the whole text.
//
// As for a master, it is an error if a role has no groups, a group is empty, a
// selector or a predicate is missing, or a regex is invalid or takes more than about
// 100 instructions.
func NewOfferConstraints(message *pb.OfferConstraints) (OfferConstraints, error) {
	var constraints OfferConstraints
	for _, role := range sortedKeys(message.GetRoleConstraints()) {
		groups, err := readGroups(role, message.RoleConstraints[role])
		if err != nil {
			return OfferConstraints{}, failed("offer constraints for role", role, err)
		}
		put(&constraints.byRole, role, groups)
	}
	return constraints, nil
}

// Roles returns the roles that have constraints, sorted.
func (c OfferConstraints) Roles() []string { return sortedKeys(c.byRole) }

// SetOfferConstraints replaces a framework's offer constraints, which must be for
// roles that it subscribes to. Those of a role last until it leaves the role. Its
// offers and filters stay.
func (a *Allocator) SetOfferConstraints(frameworkID string, constraints OfferConstraints) error {
	framework, err := a.framework(frameworkID)
	if err != nil {
		return err
	}
	for _, role := range constraints.Roles() {
		if !framework.subscribesTo(role) {
			return failed("set offer constraints of framework", frameworkID, notSubscribed(role))
		}
	}
	for _, sub := range framework.sortedSubscriptions() {
		if sub.subscribed {
			sub.constraints = constraints.byRole[sub.role]
			a.review(sub)
		}
	}
	return nil
}

// constraintGroups are alternatives, each a list of constraints that must all hold.
type constraintGroups [][]constraint

func (groups constraintGroups) allow(agent *agent) bool {
	for _, group := range groups {
		if firstUnmet(group, agent.description) == nil {
			return true
		}
	}
	return len(groups) == 0
}

// unmet describes the first constraint of each group that an agent fails.
func (groups constraintGroups) unmet(agent *agent) string {
	var texts []string
	for _, group := range groups {
		if failed := firstUnmet(group, agent.description); failed != nil && !slices.Contains(texts, failed.text) {
			texts = append(texts, failed.text)
		}
	}
	return strings.Join(texts, ", or ")
}

func firstUnmet(group []constraint, agent *description) *constraint {
	for i := range group {
		if !group[i].holdsFor(agent) {
			return &group[i]
		}
	}
	return nil
}

// A constraint is one test of an agent.
type constraint struct {
	// pseudoattribute is what is tested, unless it is UNKNOWN. Then name is.
	pseudoattribute pb.AttributeConstraint_Selector_PseudoattributeType
	name            string
	// accepts tests the text. It is nil if only existence is tested.
	accepts func(text string) bool
	negated bool
	// text is the constraint as an explanation shows it.
	text string
}

func (c *constraint) holdsFor(agent *description) bool {
	selected, exists := c.selectFrom(agent)
	switch {
	case !exists:
		return c.negated
	case c.accepts == nil:
		return !c.negated
	case !selected.isText:
		return true // Mesos leaves numbers and ranges for the framework to judge.
	default:
		return c.accepts(selected.text) != c.negated
	}
}

func (c *constraint) selectFrom(agent *description) (selected attribute, exists bool) {
	switch c.pseudoattribute {
	case pb.AttributeConstraint_Selector_HOSTNAME:
		return attribute{text: agent.hostname, isText: true}, true
	case pb.AttributeConstraint_Selector_REGION:
		return attribute{text: agent.domain.Region, isText: true}, !agent.domain.IsZero()
	case pb.AttributeConstraint_Selector_ZONE:
		return attribute{text: agent.domain.Zone, isText: true}, !agent.domain.IsZero()
	}
	for _, candidate := range agent.attributes {
		if candidate.name == c.name {
			return candidate, true
		}
	}
	return attribute{}, false
}

func readGroups(role string, message *pb.OfferConstraints_RoleConstraints) (constraintGroups, error) {
	if err := roles.Validate(role); err != nil {
		return nil, err
	}
	if len(message.GetGroups()) == 0 {
		return nil, errors.New("it has no groups")
	}
	groups := make(constraintGroups, len(message.Groups))
	for i, group := range message.Groups {
		if len(group.GetAttributeConstraints()) == 0 {
			return nil, fmt.Errorf("groups[%d] is empty", i)
		}
		groups[i] = make([]constraint, len(group.AttributeConstraints))
		for j, one := range group.AttributeConstraints {
			if err := groups[i][j].read(one); err != nil {
				return nil, fmt.Errorf("groups[%d].attribute_constraints[%d]: %w", i, j, err)
			}
		}
	}
	return groups, nil
}

func (c *constraint) read(message *pb.AttributeConstraint) error {
	subject, err := c.readSelector(message.GetSelector())
	if err != nil {
		return err
	}
	test, err := c.readPredicate(message.GetPredicate())
	c.text = subject + " " + test
	return err
}

// readSelector also returns the selector in words.
func (c *constraint) readSelector(selector *pb.AttributeConstraint_Selector) (string, error) {
	if _, named := selector.GetSelector().(*pb.AttributeConstraint_Selector_AttributeName); named {
		c.name = selector.GetAttributeName()
		return fmt.Sprintf("attribute %.80q", c.name), nil
	}
	c.pseudoattribute = selector.GetPseudoattributeType()
	switch c.pseudoattribute {
	case pb.AttributeConstraint_Selector_HOSTNAME, pb.AttributeConstraint_Selector_REGION, pb.AttributeConstraint_Selector_ZONE:
		return strings.ToLower(c.pseudoattribute.String()), nil
	default:
		return "", errors.New("its selector has neither an attribute_name nor a known pseudoattribute_type")
	}
}

// readPredicate also returns the predicate in words.
func (c *constraint) readPredicate(predicate *pb.AttributeConstraint_Predicate) (string, error) {
	c.negated = predicate.GetNotExists() != nil || predicate.GetTextNotEquals() != nil || predicate.GetTextNotMatches() != nil
	switch {
	case predicate.GetExists() != nil:
		return "exists", nil
	case predicate.GetNotExists() != nil:
		return "does not exist", nil
	case predicate.GetTextEquals() != nil:
		return c.readValue("is", predicate.GetTextEquals().Value)
	case predicate.GetTextNotEquals() != nil:
		return c.readValue("is not", predicate.GetTextNotEquals().Value)
	case predicate.GetTextMatches() != nil:
		return c.readRegex("matches", predicate.GetTextMatches().Regex)
	case predicate.GetTextNotMatches() != nil:
		return c.readRegex("does not match", predicate.GetTextNotMatches().Regex)
	default:
		return "", errors.New("it has no predicate")
	}
}

func (c *constraint) readValue(verb string, value *string) (string, error) {
	if value == nil {
		return "", errors.New("its predicate has no value")
	}
	wanted := *value
	c.accepts = func(text string) bool { return text == wanted }
	return fmt.Sprintf("%s %.80q", verb, wanted), nil
}

func (c *constraint) readRegex(verb string, expr *string) (string, error) {
	if expr == nil {
		return "", errors.New("its predicate has no regex")
	}
	compiled, err := re2.Compile(*expr)
	if err != nil {
		return "", err
	}
	c.accepts = compiled.MatchString
	return fmt.Sprintf("%s %.80q", verb, *expr), nil
}
