package placement

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/constraint"
)

// An Agent is what constraints know of a machine.
type Agent struct {
	// ID is the value of its AgentID.
	ID string
	// Hostname is the field "hostname", or "@hostname".
	Hostname string
	// Attributes has every field whose name is not special.
	Attributes sdk.Attributes
	// Domain has the fields "@region" and "@zone".
	Domain sdk.Domain
}

// AgentOf returns the agent that an offer is from.
func AgentOf(offer sdk.Offer) Agent {
	return Agent{ID: offer.AgentID(), Hostname: offer.Hostname(), Attributes: offer.Attributes(), Domain: offer.Domain()}
}

// Field returns the text that constraints compare for a field, and whether the
// agent has that field.
func (a Agent) Field(name string) (string, bool) {
	switch name {
	case "hostname", "@hostname":
		return a.Hostname, a.Hostname != ""
	case "@region":
		return a.Domain.Region, a.Domain.Region != ""
	case "@zone":
		return a.Domain.Zone, a.Domain.Zone != ""
	}
	return a.Attributes.Text(name)
}

func (a Agent) value(field string) constraint.Value {
	text, present := a.Field(field)
	return constraint.Value{Text: text, Present: present}
}
