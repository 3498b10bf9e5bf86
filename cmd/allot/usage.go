package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/dump"
)

func newUsageCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage DUMP",
		Short: "Show what is used and free in a cluster",
		Long: `Show total, used and free resources for a cluster, by agent and by role, with
quota where the file has it.

DUMP is JSON: a master's /state, /state-summary, /slaves, /roles or /quota; an
agent's /state; a reply to GET_STATE, GET_AGENTS, GET_ROLES or GET_QUOTA; or an
operator event stream, of which the snapshot is read.`,
		Example: `  allot usage state.json
  curl -s http://master:5050/slaves | allot usage - --by role
  allot usage state.json --json | jq .free.cpus`,
		Args: needArgs("DUMP"),
	}
	by := choiceFlag(cmd, "by", "all", []string{"all", "agent", "role", "none"}, "which tables follow the cluster's")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		file, err := a.in.Text(args[0], dump.MaxMiB)
		if err != nil {
			return err
		}
		report, err := dump.Read(file.Data)
		if err != nil {
			return file.Wrap(err)
		}
		for _, warning := range report.Warnings {
			a.warn("%s", warning)
		}
		if a.json {
			return a.out.JSON(report)
		}
		printUsage(a.out, report, func(table string) bool { return slices.Contains([]string{"all", table}, *by) })
		return nil
	}
	return cmd
}
