// Package reserved is the command "allot reserved".
package reserved

import (
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	roles "github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/sdk/v1/cluster"
)

// flags is what the flags of "allot reserved" ask for.
type flags struct {
	role        string
	idle, calls bool
}

// New returns the command "allot reserved".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reserved DUMP...",
		Short: "List reservations and volumes, and which are idle",
		Long: `List each reservation and volume with its agent, role, principal and labels, and
say whether anything uses it. /slaves has all of that, and /state adds the tasks.

With --calls, print the calls of the operator API that would free the idle ones, one
a line and in order. Nothing is sent. Destroying a volume deletes its data, and a
service that is only stopped leaves its volumes idle, so read before you post.

` + load.DumpHelp,
		Example: `  allot reserved master:5050
  allot reserved slaves.json state.json --idle
  allot reserved master:5050 --role old-service --calls > free.jsonl`,
		Args: cli.NeedSeveral("DUMP"),
	}
	loader := load.New(a, cmd)
	var given flags
	cmd.Flags().StringVar(&given.role, "role", "", "list only what is reserved for this `role` or one below it")
	cmd.Flags().BoolVar(&given.idle, "idle", false, "list only what nothing uses")
	cmd.Flags().BoolVar(&given.calls, "calls", false, "print the operator calls that would free what is idle")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c, err := loader.Cluster(args)
		if err != nil {
			return err
		}
		list, err := c.Reserved()
		if err != nil {
			return err
		}
		load.NoteGaps(a, list.Gaps)
		given.filter(a, list)
		switch {
		case given.calls:
			return printCalls(a, list)
		case a.WantsJSON:
			return a.Out.JSON(list)
		}
		printList(a.Out, list.Reservations)
		return nil
	}
	return cmd
}

func (f flags) filter(a *cli.App, list *cluster.ReservationList) {
	if f.role != "" {
		list.Reservations = slices.DeleteFunc(list.Reservations, func(r cluster.Reservation) bool { return !roles.Within(r.Role, f.role) })
		if len(list.Reservations) == 0 {
			a.Warn("nothing is reserved for the role %.80q", f.role)
		}
	}
	if f.idle {
		list.Reservations = slices.DeleteFunc(list.Reservations, func(r cluster.Reservation) bool { return r.Use != cluster.Idle })
	}
}

// printCalls prints a call a line, or with --json an array of them.
func printCalls(a *cli.App, list *cluster.ReservationList) error {
	volumes, kept := 0, 0
	for _, row := range list.Reservations {
		switch {
		case row.Use == cluster.Idle && len(row.Calls) == 0:
			kept++
		case row.Use == cluster.Idle && row.Volume != "":
			volumes++
		}
	}
	if volumes > 0 {
		a.Warn("these calls destroy %s, with all data", output.Count(volumes, "volume"))
	}
	if kept > 0 {
		a.Warn("no call frees %s: a static one is in its agent's flags, and the others need /slaves", output.Count(kept, "idle reservation"))
	}
	calls := append([]json.RawMessage{}, list.Calls()...)
	if a.WantsJSON {
		return a.Out.JSON(calls)
	}
	for _, call := range calls {
		if err := a.Out.JSONLine(call); err != nil {
			return err
		}
	}
	return nil
}
