// Package plan is the command "allot plan".
package plan

import (
	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/agenda"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/scenario"
)

// New returns the command "allot plan".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Book timed reservations, and say why any is refused",
		Long: `Submit timed reservations to one plan, in order, and print each booking or the
reason for its refusal. A refusal is part of the answer: the exit code is 0,
unless --strict is given.

FILE is YAML or JSON. Each definition is as in YARN's REST API. A time is Unix
milliseconds or RFC 3339, and a duration is milliseconds or like 90m. An entry
with an op changes the plan: update, delete or set_end of the entry with the
index target, shrink to a capacity, or advance to now_ms.

  capacity: {memory: 65536, vcores: 32}
  max_container: {memory: 8192}     # default: no bound
  step_ms: 1m                       # durations round up to it; default 1s
  max_period_ms: 24h                # every period divides it; default 24h
  now_ms: 2027-01-15T08:00:00Z      # default: the first arrival
  policy: {instantaneous_pct: 75, average_pct: 40, window_ms: 24h}  # per user
  submissions:
    - user: ana
      definition:
        arrival: 2027-01-15T22:00:00Z
        deadline: 2027-01-16T04:00:00Z
        earliest: true              # start as early as possible; needs no deadline
        period: 24h                 # default: once
        reservation-requests:
          reservation-request-interpreter: 1  # 0 any, 1 all, 2 in order, 3 no gap
          reservation-request:
            - capability: {memory: 2048, vCores: 1}
              num-containers: 12
              min-concurrency: 4    # how many start together
              duration: 90m
    - {op: set_end, target: 0, end_ms: 2027-01-16T05:00:00Z}`,
		Example: `  allot plan examples/reservations.yaml --suggest --svg plan.svg
  allot plan examples/reservations.yaml --json | jq '.submissions[0].gangs'`,
		Args: cli.NeedArgs("FILE"),
	}
	svg := cli.SvgFlag(cmd, "the bookings against capacity")
	suggest := cmd.Flags().Bool("suggest", false, "find a later deadline for each submission that is refused")
	strict := cmd.Flags().Bool("strict", false, "exit with 1 if anything is refused, cut short or evicted")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		report, err := runPlan(a, args[0], *suggest)
		if err != nil {
			return err
		}
		if err := planShow(a, report, *svg); err != nil {
			return err
		}
		if *strict && !report.Tally().IsClean() {
			return cli.ErrNo
		}
		return nil
	}
	return cmd
}

func runPlan(a *cli.App, path string, suggest bool) (*agenda.Report, error) {
	a.Doing("reading %s", path)
	file, err := a.In.Text(path, scenario.MaxMiB)
	if err != nil {
		return nil, err
	}
	read, err := agenda.Decode(file.Data)
	if err != nil {
		return nil, file.Wrap(err)
	}
	a.Doing("booking %s", output.Count(len(read.Submissions), "submission"))
	report, err := read.Run(suggest)
	if err != nil {
		return nil, file.Wrap(err)
	}
	for _, warning := range report.Warnings {
		a.Warn("%s", warning)
	}
	return report, nil
}

// planShow prints nothing unless all of the output can be made.
func planShow(a *cli.App, report *agenda.Report, svg string) (err error) {
	var plain agenda.ReportJSON
	if a.WantsJSON {
		plain, err = report.JSON()
		if err != nil {
			return err
		}
	}
	if svg != "" {
		picture, isCut := report.Chart()
		if err := a.WriteSVG(svg, picture); err != nil {
			return err
		}
		if isCut {
			a.Warn("the picture stops early, because a recurrence repeats too often to draw")
		}
	}
	if a.WantsJSON {
		return a.Out.JSON(plain)
	}
	planPrint(a.Out, report)
	return nil
}
