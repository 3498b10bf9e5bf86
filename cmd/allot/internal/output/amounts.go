package output

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/value/fixed"
	sdk "github.com/allot/allot/sdk/v1"
)

// AmountText returns the amount of name exactly, or "?" if the dumps do not say.
func AmountText(q *sdk.ResourceQuantities, name string) string {
	if q == nil {
		return "?"
	}
	return fixed.String(q.Thousandths(name))
}

// AmountCell is [AmountText] for a table.
func AmountCell(q *sdk.ResourceQuantities, name string) Cell {
	return Only(q == nil, Faint).Text(AmountText(q, name))
}

// ResourceNames lists the names in any of the figures, in the order of [SortNames].
func ResourceNames(figures ...*sdk.ResourceQuantities) []string {
	var names []string
	for _, q := range figures {
		if q != nil {
			for name := range q.All() {
				names = append(names, name)
			}
		}
	}
	return SortNames(names)
}

// SortNames puts the usual names first, in the order people expect, and drops repeats.
func SortNames(names []string) []string {
	usual := []string{"cpus", "mem", "disk", "gpus", "ports"}
	rank := func(name string) int {
		if at := slices.Index(usual, name); at >= 0 {
			return at
		}
		return len(usual)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return slices.Compact(names)
}

// HoldsCell lists some amounts, or says that there are none.
func HoldsCell(q sdk.ResourceQuantities) Cell {
	if q.IsEmpty() {
		return Faint.Text("nothing")
	}
	return Text(q.String())
}

// A Spelling is resources in each form that a reader of JSON may want.
type Spelling struct {
	Text       string                 `json:"text"`
	Quantities sdk.ResourceQuantities `json:"quantities"`
	Resources  sdk.Resources          `json:"resources"`
}

// SpellOut returns the spelling of r.
func SpellOut(r sdk.Resources) Spelling { return Spelling{r.String(), r.Quantities(), r} }
