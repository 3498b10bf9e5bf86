// Package drain is the command "allot drain".
package drain

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

// New returns the command "allot drain".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drain DUMP...",
		Short: "Plan in which batches agents can go down for patching",
		Long: `Say which agents can go down together, and in which order, so that every task has
room to start again, and where each would go. Each batch must be back before the
next goes down. Nothing is sent to the cluster. It exits 1 if an agent is blocked.

A task with a volume blocks its agent, and so does one on a port that no other
agent offers. No dump has a task's own constraints, so the plan ignores those.

` + load.DumpHelp,
		Example: `  allot drain master:5050
  allot drain state.json slaves.json quota.json --where rack:IS:r1 --at-once 5
  allot drain master:5050 --json | jq -r '.batches[0][]'`,
		Args: cli.NeedSeveral("DUMP"),
	}
	loader := load.New(a, cmd)
	where := load.ConstraintsFlag(cmd, "where", "patch only the agents that meet this `constraint`, such as rack:IS:r1")
	atOnce := cmd.Flags().Int("at-once", 0, "take down at most `n` agents in a batch")
	all := cmd.Flags().Bool("all", false, "list every row in full, also on a terminal")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if cmd.Flags().Changed("at-once") && *atOnce < 1 {
			return cli.UsageErrorf("--at-once is %d, but must be at least 1", *atOnce)
		}
		c, err := loader.Cluster(args)
		if err != nil {
			return err
		}
		a.Doing("planning for %s", output.Count(len(c.Agents), "agent"))
		plan, err := c.Drain(cmd.Context(), cluster.DrainQuery{Where: slices.Concat(*where...), AtOnce: *atOnce})
		if err != nil {
			return err
		}
		load.NoteGaps(a, plan.Gaps)
		if len(plan.Batches)+len(plan.Blocked) == 0 {
			a.Warn("there is no agent to patch")
		}
		if a.WantsJSON {
			err = a.Out.JSON(plan)
		} else {
			printPlan(a.Out, plan, *all || !a.Out.Terminal())
		}
		return cmp.Or(err, output.Only(len(plan.Blocked) > 0, cli.ErrNo))
	}
	return cmd
}
