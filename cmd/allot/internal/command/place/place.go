// Package place is the command "allot place".
package place

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/placing"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/internal/syntax/units"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

const placeHelp = `Place tasks on agents, and say why any is left over. It exits 1 if one is.

FILE is YAML or JSON. Only the keys marked * are required.

  agents:                          # as for allot simulate
    - name: a1                     # its id and its hostname
      count: 1
      resources: cpus:8; mem:16384 # *
      attributes: {rack: r1}
      domain: {region: eu, zone: a}
  tasks:                           # *
    - name: web                    # *
      need: cpus:1; mem:512        # * as for allot fit
      count: 3                     # default 1
      constraints: [rack:GROUP_BY] # also UNIQUE, CLUSTER, MAX_PER, MAX_SKEW, LIKE, UNLIKE, IS
      gang: true                   # all or none; or a name that several tasks share
      priority: 1                  # default 0; smaller is more important
      allow_maintenance: false     # use agents near a maintenance window
      allow_remote: false          # use agents in another region
  strategy: pack                   # or spread
  role: web                        # use its reservations too, and only its offers
  region: eu                       # the master's; default that of the dump
  lose: [a7.example.com]           # agents of the dump to leave out

FILE may also be that of allot run, or Marathon's JSON for an app, a pod or a group.

The agents are those of FILE, and those from --offers or --from. With --from, tasks
get only what the master is sure to offer them, within quota, as for allot fit.`

// placeFlags are the flags of allot place.
type placeFlags struct {
	offers, role, framework string
	loader                  *load.Loader
	strategy, svg           *string
	from                    *[]string
	options                 placement.Options
}

// New returns the command "allot place".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "place FILE",
		Short: "Place many tasks on many agents",
		Long:  placeHelp,
		Example: `  allot place examples/place.yaml
  allot place examples/place.yaml --strategy spread --svg agents.svg
  allot place examples/tasks.yaml --offers examples/offers.json
  allot place examples/tasks.yaml --from examples/state.json --json
  allot place app.json --from master:5050 --framework marathon`,
		Args: cli.NeedArgs("FILE"),
	}
	flags := &placeFlags{
		strategy: cli.ChoiceFlag(cmd, "strategy", "", []string{string(placement.Pack), string(placement.Spread)}, "use this strategy, not the file's"),
		svg:      cli.SvgFlag(cmd, "how full each agent is"),
		from:     load.FromFlag(cmd),
		loader:   load.New(a, cmd),
		options:  placement.Options{Now: time.Now()},
	}
	cmd.Flags().StringVar(&flags.offers, "offers", "", "take agents from this `file` of offers")
	cmd.Flags().StringVar(&flags.role, "role", "", "place for this `role`, not the file's")
	cmd.Flags().StringVar(&flags.framework, "framework", "", "with --from, place for the framework of this `name` or ID, with its role and capabilities")
	cmd.Flags().Func("now", "judge maintenance windows as at this `time`, such as 2030-01-15T09:00:00Z", flags.setNow)
	cmd.Flags().Func("drain", "avoid an agent for this `duration` before its maintenance window (default 1h)", flags.setDrain)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return place(cmd.Context(), a, args[0], flags) }
	return cmd
}

func (f *placeFlags) setNow(text string) (err error) {
	f.options.Now, err = time.Parse(time.RFC3339, text)
	if err != nil {
		return errors.New("expected a time such as 2030-01-15T09:00:00Z")
	}
	return nil
}

func (f *placeFlags) setDrain(text string) error {
	drain, err := units.ParseLength(text)
	if err == nil && drain < 0 {
		return errors.New("it cannot be negative")
	}
	// To the SDK, zero is the default and a negative time is none.
	f.options.Drain = cmp.Or(drain, -1)
	return err
}

func place(ctx context.Context, a *cli.App, path string, flags *placeFlags) error {
	if flags.offers != "" && len(*flags.from) > 0 {
		return cli.UsageErrorf("give --offers or --from, not both: what a dump offers is free in it already")
	}
	if flags.framework != "" && len(*flags.from) == 0 {
		return cli.UsageErrorf("--framework needs the cluster that has it; give --from")
	}
	file, err := a.In.Text(path, scenario.MaxMiB)
	if err != nil {
		return err
	}
	given, err := placing.Read(file.Data)
	if err != nil {
		return file.Wrap(err)
	}
	given.Framework = flags.framework
	given.Strategy = cmp.Or(placement.Strategy(*flags.strategy), given.Strategy)
	given.Role = cmp.Or(flags.role, given.Role)
	from, err := flags.loader.Cluster(*flags.from)
	if err != nil {
		return err
	}
	offers, err := offersToPlaceOn(a, flags.offers)
	if err != nil {
		return err
	}

	a.Doing("placing")
	report, err := placing.Place(ctx, given, from, offers, flags.options)
	if err != nil {
		return file.Wrap(err)
	}
	for _, note := range report.Notes {
		a.Log.Line(output.Faint.Text("note: "), output.Text(note))
	}
	if *flags.svg != "" {
		if err := a.WriteSVG(*flags.svg, report.Picture()); err != nil {
			return err
		}
	}
	if !a.WantsJSON {
		printPlacement(a.Out, report)
	} else if err := a.Out.JSON(report); err != nil {
		return err
	}
	if len(report.Unplaced) > 0 {
		return cli.ErrNo
	}
	return nil
}

func offersToPlaceOn(a *cli.App, path string) ([]sdk.Offer, error) {
	if path == "" {
		return nil, nil
	}
	messages, file, err := load.Offers(a, path)
	if err != nil {
		return nil, err
	}
	frameworks := map[string]bool{}
	for _, message := range messages {
		frameworks[message.GetFrameworkId().GetValue()] = true
	}
	if len(frameworks) > 1 {
		a.Warn("the offers are made to %d frameworks, and are used as if one had them all", len(frameworks))
	}
	offers, err := placing.ReadOffers(messages)
	return offers, file.Wrap(err)
}
