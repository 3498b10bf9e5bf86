package output

import (
	"slices"
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

func TestTableOfAmounts(t *testing.T) {
	known := SpellOut(sdk.MustParse("apples:1; mem:0.5; cpus:2")).Quantities
	table := NewTable("NAME", ">KNOWN", ">UNKNOWN", Only(false, "HIDDEN"))
	for _, name := range FirstRows(ResourceNames(&known, nil), 2) {
		table.Row(Text(name), AmountCell(&known, name), AmountCell(nil, name))
	}
	var got strings.Builder
	out := NewPrinter(&got, false)
	PrintTables(out, NewTable("EMPTY"), table)
	out.Line(HoldsCell(sdk.ResourceQuantities{}), Text(", "), HoldsCell(known))
	want := []string{"", "NAME  KNOWN  UNKNOWN", "cpus      2        ?", "mem     0.5        ?", "nothing, apples:1; cpus:2; mem:0.5", ""}
	if !slices.Equal(strings.Split(got.String(), "\n"), want) {
		t.Errorf("got\n%s", &got)
	}
}
