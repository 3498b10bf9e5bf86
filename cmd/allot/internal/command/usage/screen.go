package usage

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	terminal "golang.org/x/term"

	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// leastScreenHeight is that of a terminal that does not say how tall it is.
const leastScreenHeight = 24

func screenHeight() int {
	_, height, err := terminal.GetSize(int(os.Stdout.Fd()))
	if err != nil || height < leastScreenHeight {
		return leastScreenHeight
	}
	return height
}

// A briefTable has one line for each row, and makes only the rows that are shown.
type briefTable struct {
	noun     string
	headings []string
	rows     int
	row      func(index int) []output.Cell
}

// printScreenful prints the whole answer if that fits the screen. Otherwise it
// gives each row one line, and shows as many rows as fit.
func (r usageReport) printScreenful(out *output.Printer, flags *usageFlags, height int) {
	height-- // The shell's prompt takes a line.
	var whole bytes.Buffer
	r.first(height).print(output.NewPrinter(&whole, false), flags.by)
	if bytes.Count(whole.Bytes(), []byte("\n")) <= height {
		r.print(out, flags.by)
		return
	}
	if flags.order.figure == "" {
		// This order names no resource, so it cannot fail.
		_ = usageOrder{figure: "used", reverse: flags.order.reverse}.sort(&r)
	}
	names := output.FirstRows(r.mainResources(), 5)
	r.printHeading(out)
	height -= 2 // These are the heading and the last line.
	if r.Total != nil {
		out.Line()
		out.Table(r.clusterTable(names))
		height -= len(names) + 2 + output.Only(r.Used == nil, 1)
	}
	names = output.FirstRows(slices.DeleteFunc(names, func(name string) bool { return name == "ports" }), 3)
	tables := r.briefTables(flags.by, names)
	var shown []string
	for i, brief := range tables {
		// A table takes a blank line and its headings. The first leaves the second up to half of the room.
		room := height - 2
		if i+1 < len(tables) {
			room -= min(tables[i+1].rows+2, height/2)
		}
		count := min(brief.rows, room)
		table := output.NewTable(brief.headings...)
		for index := range count {
			table.Row(brief.row(index)...)
		}
		out.Line()
		out.Table(table)
		height -= count + 2
		shown = append(shown, fmt.Sprintf("%d of %s", count, output.Count(brief.rows, brief.noun)))
	}
	out.Line(output.Faint.Textf("%s; see --all, --by, --sort and --where", cmp.Or(strings.Join(shown, ", "), "In brief")))
}

// mainResources lists the names that a brief table may show, the most usual first.
func (r usageReport) mainResources() []string {
	figures := []*sdk.ResourceQuantities{r.Total}
	for _, role := range r.ByRole {
		figures = append(figures, role.Used)
	}
	return output.ResourceNames(figures...)
}

func (r usageReport) briefTables(by string, names []string) []briefTable {
	headings := func(first []string, last ...string) []string {
		for _, name := range names {
			first = append(first, ">"+strings.ToUpper(name))
		}
		return append(first, last...)
	}
	agents := briefTable{"agent", headings([]string{"AGENT"}, ">FULLEST", ""), len(r.ByAgent), func(i int) []output.Cell {
		agent := r.ByAgent[i]
		row := briefAmounts(output.Text(cmp.Or(agent.Hostname, agent.ID, "?")), agent.Amounts, names)
		return append(row, output.Yellow.Text(output.Only(!agent.Active, "inactive")))
	}}
	groups := briefTable{"group", headings([]string{groupHeading(r.Field)}, ">FULLEST", ">AGENTS"), len(r.Groups), func(i int) []output.Cell {
		group := r.Groups[i]
		return append(briefAmounts(groupLabel(group), group.Amounts, names), output.Textf("%d", group.Agents))
	}}
	roleRows := briefTable{"role", headings([]string{"ROLE"}, ">SHARE", "COUNTS"), len(r.ByRole), func(i int) []output.Cell {
		role := r.ByRole[i]
		return append(briefHolder(role.Name, cmp.Or(role.Used, role.LiveTasks), r.Total, names), output.Text(scopeOf(role)))
	}}
	frameworks := briefTable{"framework", headings([]string{"FRAMEWORK"}, ">SHARE"), len(r.ByFramework), func(i int) []output.Cell {
		return briefHolder(cmp.Or(r.ByFramework[i].Name, r.ByFramework[i].ID), r.ByFramework[i].Used, r.Total, names)
	}}
	tables, named := map[string][]briefTable{
		"all": {agents, roleRows}, "agent": {agents}, "role": {roleRows}, "framework": {frameworks}, "none": nil,
	}[by]
	if !named {
		tables = []briefTable{groups}
	}
	return slices.DeleteFunc(tables, func(t briefTable) bool { return t.rows == 0 })
}

// briefAmounts returns a label, the likes of "3.5/16" for each name, and the largest fraction that is used.
func briefAmounts(label output.Cell, amounts cluster.Amounts, names []string) []output.Cell {
	row := []output.Cell{label}
	used := cmp.Or(amounts.Used, amounts.LiveTasks)
	for _, name := range names {
		row = append(row, output.Text(output.AmountText(used, name)+"/"+output.AmountText(amounts.Total, name)))
	}
	return append(row, shareCell(used, amounts.Total))
}

func briefHolder(name string, used, total *sdk.ResourceQuantities, names []string) []output.Cell {
	row := []output.Cell{output.Text(name)}
	for _, name := range names {
		row = append(row, output.AmountCell(used, name))
	}
	return append(row, shareCell(used, total))
}

func shareCell(used, total *sdk.ResourceQuantities) output.Cell {
	if used == nil || total == nil {
		return output.Faint.Text("?")
	}
	return output.Text(percent(cluster.DominantShare(used, total)))
}
