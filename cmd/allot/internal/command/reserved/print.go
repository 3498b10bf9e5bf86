package reserved

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

func printList(out *output.Printer, rows []cluster.Reservation) {
	reservations := output.NewTable("AGENT", "ROLE", "TYPE", "PRINCIPAL", "LABELS", "RESERVED", "USE")
	volumes := output.NewTable("AGENT", "ROLE", "VOLUME", "PRINCIPAL", "LABELS", "SIZE", "USE")
	volumeCount, idle := 0, 0
	for _, row := range rows {
		table, kind := reservations, row.Type
		if row.Volume != "" {
			table, kind = volumes, row.Volume
			volumeCount++
		}
		if row.Use == cluster.Idle {
			idle++
		}
		table.Row(output.Text(row.Hostname), output.Text(row.Role), output.Text(kind), output.Text(row.Principal),
			output.Text(labelText(row.Labels)), output.HoldsCell(row.Amounts), useCell(row))
	}
	out.Line(output.Bold.Textf("%s and %s", output.Count(len(rows)-volumeCount, "reservation"), output.Count(volumeCount, "volume")),
		output.Textf(", of which %d %s idle", idle, cmp.Or(output.Only(idle == 1, "is"), "are")))
	output.PrintTables(out, reservations, volumes)
}

func labelText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ", ")
}

func useCell(row cluster.Reservation) output.Cell {
	const mostTasks = 3
	switch row.Use {
	case cluster.Idle:
		return output.Yellow.Text("idle")
	case cluster.MaybeUsed:
		return output.Faint.Text("unknown")
	}
	text := "used"
	if !row.Used.Equal(row.Amounts) {
		text += " in part"
	}
	if len(row.Tasks) > 0 {
		text += " by " + strings.Join(output.FirstRows(row.Tasks, mostTasks), ", ")
	}
	if len(row.Tasks) > mostTasks {
		text += fmt.Sprintf(" and %d more", len(row.Tasks)-mostTasks)
	}
	return output.Text(text)
}
