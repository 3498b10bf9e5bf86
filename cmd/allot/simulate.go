package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/cmd/allot/internal/simulation"
)

func newSimulateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate FILE",
		Short: "Show who would get what under fair sharing",
		Long: `Play frameworks against Mesos's allocation rules, and show who ends up with what
and why the rest waits. In each round every agent is offered once.

FILE is YAML or JSON. Only the keys marked * are required.

  agents:                          # *
    - name: small
      count: 10
      resources: cpus:8; mem:32768 # *
  roles:
    - name: web                    # *
      weight: 2
      guarantees: cpus:16
      limits: cpus:48
  frameworks:                      # *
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
  all_at_once: false               # offer all agents before any framework answers
  seed: 1                          # shuffle the agents in each round
  fairness_exclude: [gpus]`,
		Example: `  allot simulate examples/drf.yaml
  allot simulate examples/teams.yaml --svg shares.svg
  allot simulate examples/teams.yaml --json | jq '.frameworks[] | {name, running}'`,
		Args: needArgs("FILE"),
	}
	svg := svgFlag(cmd, "the shares over the rounds")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		report, err := simulate(a, args[0], *svg)
		if err != nil {
			return err
		} else if a.json {
			return a.out.JSON(report)
		}
		printSimulation(a.out, report)
		return nil
	}
	return cmd
}

func simulate(a *app, path, svg string) (*simulation.Report, error) {
	var given simulation.Scenario
	file, err := scenario.Read(a.in, path, &given)
	if err != nil {
		return nil, err
	}
	sim, err := simulation.New(&given)
	if err != nil {
		return nil, file.Wrap(err)
	}
	for _, warning := range sim.Warnings() {
		a.warn("%s", warning)
	}
	if svg != "" {
		sim.KeepHistory()
	}
	report, err := sim.Run(simulationProgress(a.log, time.Now))
	if a.log.Status(""); err != nil {
		return nil, file.Wrap(err)
	}
	if !report.Settled && (given.Rounds == nil || report.Rounds < *given.Rounds) {
		a.warn("stopped at the limit of %d rounds or %d tasks", simulation.MaxRounds, simulation.MaxTasks)
	}
	if svg != "" {
		err = a.writeSVG(svg, sim.Chart(report))
	}
	return report, err
}

// simulationProgress keeps one line up to date on a terminal. A log gets a new
// line now and then. A short run shows nothing.
func simulationProgress(log *output.Printer, now func() time.Time) func(simulation.Progress) {
	every, show := 200*time.Millisecond, log.Status
	if !log.Terminal() {
		every, show = 5*time.Second, func(text string) { log.Linef("%s", text) }
	}
	last := now()
	return func(p simulation.Progress) {
		if t := now(); t.Sub(last) >= every {
			last = t
			show(fmt.Sprintf("round %d: %s launched", p.Round, output.Count(p.Launched, "task")))
		}
	}
}
