package quota

import (
	"errors"
	"fmt"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// A Config is the whole quota of one valid role. With neither guarantees nor
// limits, the role has none.
type Config struct {
	Role       string
	Guarantees quantity.Vector
	Limits     quantity.Limits
}

// A ConfigError says which of the configs given to [Ledger.Set] is refused, and why.
type ConfigError struct {
	Role string
	Err  error
}

// Set replaces the quota of some roles, in any order, all at once or not at all.
//
// No guarantee may be above its role's limit. In a nested ledger, the guarantees
// of a role's children must add up to at most its own, and no limit may be above
// that of an ancestor.
func (l *Ledger) Set(configs ...Config) *ConfigError {
	if refusal := l.check(configs); refusal != nil {
		return refusal
	}
	// Taking all the old quota away first keeps every sum within its final value.
	for _, config := range configs {
		l.replaceQuota(l.accountFor(config.Role), quantity.Vector{}, quantity.Limits{})
	}
	for _, config := range configs {
		l.replaceQuota(l.accountFor(config.Role), config.Guarantees, config.Limits)
	}
	for _, config := range configs {
		l.forgetIfUnused(l.accounts[config.Role])
	}
	l.loosening++
	return nil
}

// A proposal is a ledger's quota as it would be after a call of Set.
type proposal struct {
	ledger  *Ledger
	changes map[string]*Config
	// promised has the sum of the children's guarantees, for each role where it changes.
	promised map[string]quantity.Vector
}

func (l *Ledger) check(configs []Config) *ConfigError {
	proposed := &proposal{ledger: l, changes: map[string]*Config{}, promised: map[string]quantity.Vector{}}
	steps := []func(*Config) error{proposed.add}
	if l.Nested {
		steps = append(steps, proposed.withdrawPromise, proposed.makePromise, proposed.checkGuarantees, proposed.checkLimits)
	}
	for _, step := range steps {
		for i := range configs {
			if err := step(&configs[i]); err != nil {
				return &ConfigError{Role: configs[i].Role, Err: err}
			}
		}
	}
	return nil
}

// add checks a config by itself, and makes it a part of the proposal.
func (p *proposal) add(config *Config) error {
	if top := topLevel(config.Role); top != config.Role && !p.ledger.Nested {
		return fmt.Errorf("only a top-level role, such as %q, can have quota, unless nested quota is on", top)
	}
	if p.changes[config.Role] != nil {
		return errors.New("the role is listed twice")
	}
	for name, limit := range config.Limits.All() {
		if guarantee := config.Guarantees.Get(name); guarantee > limit {
			return fmt.Errorf("the guarantee of %s %.80q is above the limit of %s", fixed.String(guarantee), name, fixed.String(limit))
		}
	}
	p.changes[config.Role] = config
	return nil
}

func (p *proposal) quotaOf(role string) Config {
	if changed := p.changes[role]; changed != nil {
		return *changed
	}
	current := p.ledger.Status(role)
	return Config{Role: role, Guarantees: current.Guarantees, Limits: current.Limits}
}

func (p *proposal) promisedBy(role string) quantity.Vector {
	if sum, changed := p.promised[role]; changed {
		return sum
	}
	if account := p.ledger.accounts[role]; account != nil {
		return account.below.guarantees
	}
	return quantity.Vector{}
}

// withdrawPromise takes a role's present guarantees out of its parent's sum.
func (p *proposal) withdrawPromise(config *Config) error {
	if parent, nested := parentOf(config.Role); nested {
		sum := p.promisedBy(parent)
		present := p.ledger.Status(config.Role).Guarantees
		sum.Sub(&present)
		p.promised[parent] = sum
	}
	return nil
}

// makePromise adds a role's new guarantees to its parent's sum.
func (p *proposal) makePromise(config *Config) error {
	parent, nested := parentOf(config.Role)
	if !nested {
		return nil
	}
	sum := p.promisedBy(parent)
	if !sum.CanAdd(&config.Guarantees) {
		return fmt.Errorf("the guarantees of the roles below %q would pass the largest amount, %s", parent, fixed.String(fixed.Max))
	}
	sum.Add(&config.Guarantees)
	p.promised[parent] = sum
	return nil
}

// checkGuarantees checks that a role covers its children, and that its parent covers it.
func (p *proposal) checkGuarantees(config *Config) error {
	if err := p.checkCoversChildren(config.Role); err != nil {
		return err
	}
	if parent, nested := parentOf(config.Role); nested {
		return p.checkCoversChildren(parent)
	}
	return nil
}

func (p *proposal) checkCoversChildren(role string) error {
	own := p.quotaOf(role).Guarantees
	for name, promised := range p.promisedBy(role).All() {
		if guarantee := own.Get(name); promised > guarantee {
			return fmt.Errorf("the guarantees of the roles below %q would add up to %s %.80q, above its own guarantee of %s",
				role, fixed.String(promised), name, fixed.String(guarantee))
		}
	}
	return nil
}

// checkLimits holds a role's limits against those of its ancestors and its descendants.
func (p *proposal) checkLimits(config *Config) error {
	if config.Limits.IsEmpty() {
		return nil
	}
	for ancestor, nested := parentOf(config.Role); nested; ancestor, nested = parentOf(ancestor) {
		if err := checkWithin(*config, p.quotaOf(ancestor)); err != nil {
			return err
		}
	}
	if account := p.ledger.accounts[config.Role]; account != nil {
		if descendant, found := p.firstAboveLimits(account, config); found {
			return checkWithin(p.quotaOf(descendant), *config)
		}
	}
	return nil
}

// firstAboveLimits returns, of the roles below an account that have a limit above
// one of outer's, the first by name.
func (p *proposal) firstAboveLimits(top *account, outer *Config) (first string, found bool) {
	for child := range top.children {
		role, exceeds := child.role, checkWithin(p.quotaOf(child.role), *outer) != nil
		if !exceeds {
			role, exceeds = p.firstAboveLimits(child, outer)
		}
		if exceeds && (!found || role < first) {
			first, found = role, true
		}
	}
	return first, found
}

func checkWithin(inner, outer Config) error {
	for name, limit := range inner.Limits.All() {
		if outerLimit, limited := outer.Limits.Get(name); limited && limit > outerLimit {
			return fmt.Errorf("the limit of %s %.80q for %q would be above the limit of %s for %q",
				fixed.String(limit), name, inner.Role, fixed.String(outerLimit), outer.Role)
		}
	}
	return nil
}
