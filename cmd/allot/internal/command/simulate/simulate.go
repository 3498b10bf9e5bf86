// Package simulate is the command "allot simulate".
package simulate

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/cmd/allot/internal/simulation"
	"github.com/allot/allot/sdk/v1/cluster"
)

// New returns the command "allot simulate".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate FILE",
		Short: "Show who would get what under fair sharing",
		Long: `Play frameworks against Mesos's allocation rules, and show who ends up with what,
how long tasks waited, and why the rest still do. In each round every agent is
offered once.

With --from, the run starts from a real cluster and FILE holds only the changes.
A framework that has the name of one in the dump gives that one more tasks. The
key "lose" lists agents that go, each by hostname, by ID or by a constraint such
as @zone:IS:b. Their tasks are launched again, unless "relaunch" is false
or they cannot move, as for allot drain.

FILE is YAML or JSON. The keys marked * are required, and without --from so are
agents and frameworks.

  agents:
    - name: small
      count: 10
      resources: cpus:8; mem:32Gi  # *
      attributes: rack:r1
  roles:
    - name: web                    # *
      weight: 2
      guarantees: cpus:16
      limits: cpus:48
  frameworks:
    - name: shop                   # *
      task: cpus:2; mem:4096       # * as for allot fit
      role: web                    # default *
      count: 1                     # frameworks like this one
      tasks: 30                    # default no end
      tasks_per_offer: 1
      start: 1                     # the round in which it arrives
      duration: 20                 # rounds that a task lasts; default for ever
      capabilities: [GPU_RESOURCES]
  rounds: 100                      # default until nothing changes
  nested_quota: false              # let quota serve and limit the roles below it
  all_at_once: false               # offer all agents before any framework answers
  seed: 1                          # shuffle the agents in each round
  fairness_exclude: [gpus]`,
		Example: `  allot simulate examples/drf.yaml
  allot simulate examples/teams.yaml --svg shares.svg
  allot simulate changes.yaml --from state.json --from quota.json
  allot simulate examples/teams.yaml --json | jq '.frameworks[] | {name, running}'`,
		Args: cli.NeedArgs("FILE"),
	}
	from, loader := load.FromFlag(cmd), load.New(a, cmd)
	svg := cli.SvgFlag(cmd, "the shares over the rounds")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		report, err := simulate(cmd.Context(), a, loader, args[0], *from, *svg)
		if err != nil {
			return err
		}
		if a.WantsJSON {
			return a.Out.JSON(report)
		}
		printSimulation(a.Out, report)
		return nil
	}
	return cmd
}

func simulate(ctx context.Context, a *cli.App, loader *load.Loader, path string, from []string, svg string) (*cluster.Report, error) {
	var given simulation.File
	file, err := scenario.Read(a.In, path, &given)
	if err != nil {
		return nil, err
	}
	c, err := loader.Cluster(from)
	if err != nil {
		return nil, err
	}
	c, plan, err := given.Apply(c)
	if err != nil {
		return nil, file.Wrap(err)
	}
	plan.KeepHistory = svg != ""
	plan.Progress = func(round, launched int) { a.Doing("round %d: %d tasks launched", round, launched) }
	report, err := c.Simulate(ctx, plan)
	if err != nil {
		return nil, file.Wrap(err)
	}
	load.Warn(a, report.Warnings)
	if !report.Settled && (given.Rounds == nil || report.Rounds < *given.Rounds) {
		a.Warn("stopped at the limit of %d rounds or %d tasks", cluster.MaxRounds, cluster.MaxTasks)
	}
	load.NoteGaps(a, report.Gaps)
	if svg != "" {
		err = a.WriteSVG(svg, simulation.Chart(report))
	}
	return report, err
}
