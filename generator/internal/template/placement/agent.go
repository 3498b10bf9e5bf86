package placement

import (
	"cmp"
	"encoding/json"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/show/printable"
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

// name returns what to call the agent in a message.
func (a Agent) name() string { return printable.Name(cmp.Or(a.Hostname, a.ID)) }

// agentJSON is the stored form of an Agent.
type agentJSON struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname,omitempty"`
	// Attributes has a name and a value for each, since a name may repeat.
	Attributes [][2]string `json:"attributes,omitempty"`
	Region     string      `json:"region,omitempty"`
	Zone       string      `json:"zone,omitempty"`
}

// MarshalJSON returns a with each attribute as the text that constraints compare.
func (a Agent) MarshalJSON() ([]byte, error) {
	stored := agentJSON{ID: a.ID, Hostname: a.Hostname, Region: a.Domain.Region, Zone: a.Domain.Zone}
	for attribute := range a.Attributes.All() {
		stored.Attributes = append(stored.Attributes, [2]string{attribute.Name(), attribute.Text()})
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what [Agent.MarshalJSON] writes. Every [Agent.Field] is as it
// was. On an error, or for null, a is unchanged.
func (a *Agent) UnmarshalJSON(data []byte) error {
	var stored agentJSON
	if err := json.Unmarshal(data, &stored); err != nil || isNull(data) {
		return err
	}
	var attributes []sdk.Attribute
	for _, pair := range stored.Attributes {
		name, text := pair[0], pair[1]
		attribute, err := sdk.ParseAttribute(name, text)
		if err != nil || attribute.Text() != text {
			attribute = sdk.TextAttribute(name, text)
		}
		attributes = append(attributes, attribute)
	}
	domain := sdk.Domain{Region: stored.Region, Zone: stored.Zone}
	*a = Agent{ID: stored.ID, Hostname: stored.Hostname, Attributes: sdk.NewAttributes(attributes...), Domain: domain}
	return nil
}
