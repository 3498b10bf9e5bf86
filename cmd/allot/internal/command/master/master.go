// Package master is the command "allot master".
package master

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/layout"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// masterFlags holds the flags of allot master.
type masterFlags struct {
	loader                 *load.Loader
	from                   *[]string
	listen, region         string
	interval, offerTimeout time.Duration
	chaosSeed              uint64
}

// shortestInterval keeps allocation cycles from taking more time than passes.
const shortestInterval = 10 * time.Millisecond

// New returns the command "allot master".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "master FILE",
		Short: "Run a master to test a framework against",
		Long: `Serve Mesos's scheduler API at /api/v1/scheduler and its operator API at /api/v1,
in JSON and protobuf, until interrupted. /state and the other endpoints that allot
reads are there too. Tasks go to TASK_RUNNING and pass their health checks by
themselves, and nothing is ever executed. A POST to /failover elects a new leader.

This is a test tool with no authentication. Whoever can reach it can act as any
framework, so keep it on a loopback address.

The first line of output is the master's URL. Each call, operation or task that it
refuses is logged to standard error, with the cause.

FILE is YAML or JSON, as for allot simulate. With --from it holds only changes to
the dump, and may be left out.

  agents:
    - name: small
      count: 10
      resources: cpus:8; mem:32768; ports:[31000-32000]
      attributes: rack:r1
      domain: {region: east, zone: east-a}
  roles:
    - name: web
      weight: 2
      guarantees: cpus:16
      limits: cpus:48
  lose: [a7.example.com]           # agents of the dump to leave out
  fairness_exclude: [gpus]`,
		Example: `  allot master examples/teams.yaml
  allot master examples/teams.yaml --listen 127.0.0.1:0 --chaos 1
  allot master --from examples/state.json`,
	}
	flags := &masterFlags{from: load.FromFlag(cmd), loader: load.New(a, cmd)}
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:5050", "listen on this `address`; port 0 is any free one")
	cmd.Flags().StringVar(&flags.region, "region", "", "the master's region (default the dump's, or else the first agent's)")
	cmd.Flags().DurationVar(&flags.interval, "interval", 0, "the time between allocation cycles (default the dump's, or else 1s)")
	cmd.Flags().DurationVar(&flags.offerTimeout, "offer-timeout", 0, "rescind an offer after this time (default never)")
	cmd.Flags().Uint64Var(&flags.chaosSeed, "chaos", 0, "end tasks and disturb agents at random, from this `seed`")

	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && len(*flags.from) > 0 {
			return nil
		}
		return cli.NeedArgs("FILE")(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		log := &masterLog{printer: a.Log}
		master, err := buildMaster(a, args, flags, log)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("chaos") {
			if err := master.StartChaos(mastertest.Chaos{Seed: flags.chaosSeed, OnIncident: log.incident}); err != nil {
				return err
			}
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return serveMaster(ctx, a, master, flags.listen, log)
	}
	return cmd
}

// A masterScenario is what allot master reads from its file.
type masterScenario struct {
	Agents          []layout.AgentGroup `json:"agents"`
	Roles           []layout.Role       `json:"roles"`
	Lose            []string            `json:"lose"`
	FairnessExclude []string            `json:"fairness_exclude"`

	// These keys are for allot simulate, so that one file can serve both.
	Frameworks json.RawMessage `json:"frameworks" scenario:"hidden"`
	Rounds     json.RawMessage `json:"rounds" scenario:"hidden"`
	AllAtOnce  json.RawMessage `json:"all_at_once" scenario:"hidden"`
	Seed       json.RawMessage `json:"seed" scenario:"hidden"`
}

// buildMaster takes at most one path, that of a scenario.
func buildMaster(a *cli.App, paths []string, flags *masterFlags, log *masterLog) (*mastertest.Master, error) {
	if flags.interval != 0 && flags.interval < shortestInterval {
		return nil, cli.UsageErrorf("--interval is %v, and must be at least %v", flags.interval, shortestInterval)
	}
	if flags.offerTimeout < 0 {
		return nil, cli.UsageErrorf("--offer-timeout is %v, and cannot be negative", flags.offerTimeout)
	}
	c, err := flags.loader.Cluster(*flags.from, cluster.TopicUse, cluster.TopicReservations, cluster.TopicDisks,
		cluster.TopicFrameworks, cluster.TopicQuota, cluster.TopicWeights, cluster.TopicMaintenance, cluster.TopicSettings)
	if err != nil {
		return nil, err
	}
	if len(*flags.from) == 0 {
		c.Options = allocator.MesosDefaults()
	}
	for _, path := range paths {
		c, err = applyMasterScenario(a, c, path)
		if err != nil {
			return nil, err
		}
	}
	c.Options.Interval = max(cmp.Or(flags.interval, c.Options.Interval), shortestInterval)
	c.Domain = masterDomain(c, flags.region)
	return c.Master(mastertest.Options{Start: time.Now(), OfferTimeout: flags.offerTimeout, OnRefusal: log.refusal})
}

func applyMasterScenario(a *cli.App, c *cluster.Cluster, path string) (*cluster.Cluster, error) {
	var given masterScenario
	file, err := scenario.Read(a.In, path, &given)
	if err != nil {
		return nil, err
	}
	c, err = layout.Apply(c, given.Agents, given.Roles, given.Lose)
	if err != nil {
		return nil, file.Wrap(err)
	}
	if len(c.Agents) == 0 {
		return nil, file.Wrap(errors.New("there are no agents"))
	}
	if given.FairnessExclude != nil {
		c.Options.FairnessExclude = given.FairnessExclude
	}
	if given.Frameworks != nil {
		a.Log.Line(output.Faint.Text("note: "), output.Text("the scenario's frameworks are not played; the master has only those that subscribe"))
	}
	return c, nil
}

// masterDomain returns the master's own domain, in the given region unless that is empty.
func masterDomain(c *cluster.Cluster, region string) sdk.Domain {
	candidates := []sdk.Domain{c.Domain}
	for _, agent := range c.Agents {
		candidates = append(candidates, agent.Domain)
	}
	for _, domain := range candidates {
		if !domain.IsZero() && (region == "" || domain.Region == region) {
			return domain
		}
	}
	return sdk.Domain{Region: region, Zone: region}
}
