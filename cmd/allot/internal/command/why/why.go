// Package why is the command "allot why".
package why

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

// New returns the command "allot why".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why DUMP... FRAMEWORK",
		Short: "Say what keeps offers from a framework",
		Long: `Say which rule keeps offers from a framework, on how many agents, and what would
lift it. FRAMEWORK is a name or an ID.

Give the master's address, or its /state or reply to GET_STATE. Those are more exact
with /slaves (reservations in use), /quota, /weights and /metrics/snapshot (suppressed
roles) beside them. Notes say what the dumps leave open.`,
		Example: `  allot why master:5050 marathon
  allot why state.json slaves.json quota.json metrics.json marathon
  allot why get-state.json quota.json spark --json | jq '.roles[].reasons[0]'`,
		Args: cli.NeedSeveral("DUMP", "FRAMEWORK"),
	}
	loader := load.New(a, cmd)
	role := cmd.Flags().String("role", "", "explain only this one of the framework's `role`s")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		last := len(args) - 1
		return runWhy(a, loader, args[:last], args[last], *role)
	}
	return cmd
}

func runWhy(a *cli.App, loader *load.Loader, paths []string, framework, role string) error {
	c, err := loader.Cluster(paths)
	if err != nil {
		return err
	}
	if _, err := c.Framework(framework); err != nil && input.Exists(framework) {
		return cli.UsageErrorf("missing FRAMEWORK after the dumps; %w", err)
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
	load.NoteGaps(a, diagnosis.Gaps)
	if a.WantsJSON {
		return a.Out.JSON(diagnosis)
	}
	for i, role := range diagnosis.Roles {
		if i > 0 {
			a.Out.Line()
		}
		printDiagnosis(a.Out, diagnosis, role)
	}
	return nil
}

func printDiagnosis(out *output.Printer, d *cluster.Diagnosis, role cluster.RoleDiagnosis) {
	out.Line(output.Bold.Textf("%s in the role %s: ", cmp.Or(d.Name, d.ID), role.Role),
		output.Textf("offers are kept from it on %d of %s", d.Agents-role.Eligible, output.Count(d.Agents, "agent")))
	out.Line(output.Faint.Textf("The role has the weight %v and the weighted share %.1f%%. Lower shares are offered first.", role.Weight, 100*role.Share))
	output.PrintTables(out, reasonTable("BECAUSE", role.Reasons), reasonTable("AND ONCE IT ASKS AGAIN", role.IfRevived))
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
