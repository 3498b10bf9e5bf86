package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

func newWhyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why DUMP... FRAMEWORK",
		Short: "Say what keeps offers from a framework",
		Long: `Say which rule keeps offers from a framework, on how many agents, and what would
lift it. FRAMEWORK is a name or an ID.

Give the master's /state or its reply to GET_STATE. The answer is more exact with
/slaves (reservations in use), /quota, /weights and /metrics/snapshot (suppressed
roles) beside it. Notes say what the dumps leave open.`,
		Example: `  allot why state.json slaves.json quota.json metrics.json marathon
  allot why get-state.json quota.json spark --json | jq '.roles[].reasons[0]'`,
		Args: needSeveral("DUMP", "FRAMEWORK"),
	}
	role := cmd.Flags().String("role", "", "explain only this one of the framework's `role`s")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		last := len(args) - 1
		return runWhy(a, args[:last], args[last], *role)
	}
	return cmd
}

func runWhy(a *app, paths []string, framework, role string) error {
	c, err := a.readCluster(paths)
	if err != nil {
		return err
	}
	if _, err := c.Framework(framework); err != nil && exists(framework) {
		return usageErrorf("missing FRAMEWORK after the dumps; %w", err)
	}
	diagnosis, err := c.Why(framework)
	if err != nil {
		return err
	}
	if role != "" {
		diagnosis.Roles = slices.DeleteFunc(diagnosis.Roles, func(r cluster.RoleDiagnosis) bool { return r.Role != role })
		if len(diagnosis.Roles) == 0 {
			return fmt.Errorf("the framework %.80q does not subscribe to the role %.80q, so it gets no offers for it", framework, role)
		}
	}
	a.noteGaps(diagnosis.Gaps)
	if a.json {
		return a.out.JSON(diagnosis)
	}
	for i, role := range diagnosis.Roles {
		if i > 0 {
			a.out.Line()
		}
		printDiagnosis(a.out, diagnosis, role)
	}
	return nil
}

func printDiagnosis(out *output.Printer, d *cluster.Diagnosis, role cluster.RoleDiagnosis) {
	out.Line(output.Bold.Textf("%s in the role %s: ", cmp.Or(d.Name, d.ID), role.Role),
		output.Textf("offers are kept from it on %d of %s", d.Agents-role.Eligible, output.Count(d.Agents, "agent")))
	out.Line(output.Faint.Textf("The role has the weight %v and the weighted share %.1f%%. Lower shares are offered first.", role.Weight, 100*role.Share))
	printTables(out, reasonTable("BECAUSE", role.Reasons), reasonTable("AND ONCE IT ASKS AGAIN", role.IfRevived))
}

func reasonTable(heading string, reasons []cluster.Reason) *output.Table {
	table := output.NewTable(">AGENTS", "SUCH AS", "RULE", heading)
	for _, reason := range reasons {
		table.Row(output.Textf("%d", reason.Agents), output.Text(reason.Example), output.Text(string(reason.Rule)), output.Text(reason.Text))
		if reason.Remedy != "" {
			table.Row(output.Cell{}, output.Cell{}, output.Cell{}, output.Green.Text("→ "+reason.Remedy))
		}
	}
	return table
}
