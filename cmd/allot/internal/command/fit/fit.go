// Package fit is the command "allot fit".
package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/load"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// New returns the command "allot fit".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit {DUMP... | OFFERS} NEED",
		Short: "Say how many tasks fit a cluster, or what one would take from each offer",
		Long: `Given dumps of a cluster, say how many more such tasks fit and where, what stops
the next, and what is stranded. It counts what no task uses, on offer or not, on
active agents, within quota. The count is what is sure to fit. So an agent with gpus,
or in another region, counts only if the task needs it or --framework can have it.

Given offers, say what one task would take from each, or why it cannot.
The exit code is 0 if a task fits, or as many as --count asks for, and otherwise 1.

` + load.DumpHelp + `

OFFERS is an offer, an array of them, an OFFERS event, or a scheduler's event
stream. NEED is any of these, joined by ";":

  cpus:2                   2 cpus, from any reservations that the role may use
  cpus:500m; mem:16Gi      half a cpu and 16384 MB; 16G and 16GB are the same
  ports:3                  any 3 ports
  ports:[8080-8080]        those very ports
  mem(db):512              only what is reserved for db; mem(*) is unreserved
  cpus(labels: {k: v}):1   a reservation that has labels, which is otherwise left alone
  cpus{REV}:2              revocable cpus
  disk:100                 room on the root disk
  disk[MOUNT]:300          one MOUNT disk; also PATH, ROOT, BLOCK and RAW
  disk(profile: fast):300  one disk that has the profile
  disk(volume: v1)         an existing volume`,
		Example: `  allot fit state.json 'cpus:2;mem:4Gi'
  allot fit master:5050 'cpus:2;mem:4Gi' --framework marathon --count 20
  allot fit slaves.json quota.json 'cpus:2;mem:4Gi' --role web --where hostname:UNIQUE
  allot fit state.json 'cpus:2;mem:4Gi' --without @zone:IS:b --json | jq .count
  allot fit examples/offers.json 'cpus:2;mem:1024;disk:5000;ports:3'
  allot fit offers.json 'cpus:1;ports:[8080-8080]' --json | jq '.offers[].taken.resources'`,
		Args: cli.NeedSeveral("DUMP or OFFERS", "NEED"),
	}
	role := cmd.Flags().String("role", "", "in a dump, also count what is reserved for this `role` or one above it")
	framework := cmd.Flags().String("framework", "", "count for the framework of this `name` or ID, with its roles and capabilities")
	count := cmd.Flags().Int("count", 1, "answer yes only if `n` tasks are sure to fit")
	loader := load.New(a, cmd)
	where := load.ConstraintsFlag(cmd, "where", "place tasks only as this `constraint` allows, such as rack:IS:r1 or hostname:UNIQUE")
	without := load.ConstraintsFlag(cmd, "without", "suppose the agents that meet this `constraint` are lost, such as @zone:IS:b")
	all := cmd.Flags().Bool("all", false, "list every agent that takes a task, also on a terminal")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *count < 1 {
			return cli.UsageErrorf("--count is %d, but must be at least 1", *count)
		}
		last := len(args) - 1
		task, err := parseNeed(args[last])
		if err != nil {
			return err
		}
		query := cluster.Query{Task: task, Role: *role, Framework: *framework, Count: *count, Where: slices.Concat(*where...), Without: *without}
		c, file, err := loader.ClusterOrOffers(args[:last])
		switch {
		case err != nil:
			return err
		case c == nil:
			return fitOffers(a, file, query)
		}
		return fitCluster(a, c, query, *all)
	}
	return cmd
}

func parseNeed(need string) (sdk.Request, error) {
	request, err := sdk.ParseRequest(need)
	switch {
	case strings.TrimSpace(need) == "":
		return request, cli.UsageErrorf("NEED is empty; write the likes of 'cpus:2;ports:3'")
	case err != nil && input.Exists(need):
		return request, cli.UsageErrorf("NEED is text such as 'cpus:2;ports:3', and comes after the file; found the file %q", need)
	case err != nil:
		return request, fmt.Errorf("NEED: %w", err)
	}
	return request, nil
}
