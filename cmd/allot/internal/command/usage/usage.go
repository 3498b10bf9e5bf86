// Package usage is the command "allot usage".
package usage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	roles "github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// usageFlags is what the flags of "allot usage" ask for.
type usageFlags struct {
	by             string
	where, without *[]placement.Constraints
	status         *string
	role           string
	order          usageOrder
	top            int
	all            bool
}

// A usageReport is the answer of "allot usage", and its JSON.
type usageReport struct {
	*cluster.Usage
	// Field and Groups are there if --by names a field of the agents.
	Field  string               `json:"grouped_by,omitempty"`
	Groups []cluster.GroupUsage `json:"groups,omitempty"`
}

var usageTables = []string{"all", "agent", "role", "framework", "none"}

// New returns the command "allot usage".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage DUMP...",
		Short: "Show what is used and free in a cluster",
		Long: `Show total, used and free resources for a cluster, by agent and by role, with
quota where the dumps have it. On a terminal, an answer that is taller than the
screen is cut down to the fullest agents and the largest roles.

DUMP is the address of a master: host:5050, a URL, a list of those, or zk://. Or it
is a file of JSON: a master's /state, /state-summary, /slaves, /roles, /quota, /weights,
/maintenance/schedule or /maintenance/status; an agent's /state; a reply to GET_STATE,
GET_AGENTS, GET_ROLES or GET_QUOTA; an operator event stream; or a body that changes
quota, weights or maintenance. Several dumps of one cluster combine.`,
		Example: `  allot usage master:5050
  allot usage state.json quota.json
  allot usage state.json --by zone
  allot usage state.json --by agent --where rack:IS:r1 --sort free:mem --top 10
  curl -s http://master:5050/slaves | allot usage - --by role
  allot usage state.json --json | jq .free.cpus`,
		Args: cli.NeedSeveral("DUMP"),
	}
	var flags usageFlags
	loader := load.New(a, cmd)
	cmd.Flags().StringVar(&flags.by, "by", "all", "the `table` after the cluster's: all, agent, role, framework, none, zone, region or an attribute")
	cli.CompleteFlag(cmd, "by", append([]string{"zone", "region"}, usageTables...))
	flags.where = load.ConstraintsFlag(cmd, "where", "count only the agents that meet this `constraint`, such as rack:IS:r1")
	flags.without = load.ConstraintsFlag(cmd, "without", "leave out the agents that meet this `constraint`")
	flags.status = cli.ChoiceFlag(cmd, "status", "any", []string{"any", "active", "inactive"}, "count only the agents that have this status")
	cmd.Flags().StringVar(&flags.role, "role", "", "list only this `role`, those below it, and their frameworks")
	cmd.Flags().Func("sort", "sort by `key`: name, used, free or total; a resource, for the fullest first; or both, as in free:mem", flags.order.set)
	cmd.Flags().BoolVar(&flags.order.reverse, "reverse", false, "reverse the order")
	cmd.Flags().IntVar(&flags.top, "top", 0, "list only the first `n` rows of each table")
	cmd.Flags().BoolVar(&flags.all, "all", false, "list every row in full, also on a terminal")
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return runUsage(a, loader, paths, &flags) }
	return cmd
}

func runUsage(a *cli.App, loader *load.Loader, paths []string, flags *usageFlags) error {
	keep, err := flags.agentFilter()
	if err != nil {
		return err
	}
	if flags.top < 0 {
		return cli.UsageErrorf("--top is %d, but cannot be negative", flags.top)
	}
	dumps, err := loader.Dumps(paths)
	if err != nil {
		return err
	}
	var agents []placement.Agent
	if test := keep; test != nil {
		keep = func(agent cluster.AgentUsage) bool {
			agents = append(agents, agent.Fields())
			return test(agent)
		}
	}
	report := usageReport{Usage: cluster.SummarizeAgents(keep, dumps...)}
	if err := cluster.CheckFields(slices.Values(agents), slices.Concat(*flags.where, *flags.without)...); err != nil {
		return err
	}
	if err := report.arrange(flags); err != nil {
		return fmt.Errorf("%s: %w", load.Names(paths), err)
	}
	if keep != nil && report.Agents == 0 {
		a.Warn("no agent meets the conditions")
	}
	load.Warn(a, report.Warnings)
	if a.WantsJSON {
		return a.Out.JSON(report.first(flags.top))
	}
	if a.Out.Terminal() && !flags.all && flags.top == 0 {
		report.printScreenful(a.Out, flags, screenHeight())
		return nil
	}
	report.first(flags.top).print(a.Out, flags.by)
	return nil
}

// agentFilter returns the test that the flags make of an agent, or nil if they make none.
func (f *usageFlags) agentFilter() (func(cluster.AgentUsage) bool, error) {
	where := slices.Concat(*f.where...)
	if len(where) == 0 && len(*f.without) == 0 && *f.status == "any" {
		return nil, nil
	}
	wanted, err := cluster.Matching(where)
	if err != nil {
		return nil, cli.UsageErrorf("--where: %w", err)
	}
	unwanted, err := cluster.Matching(*f.without...)
	if err != nil {
		return nil, cli.UsageErrorf("--without: %w", err)
	}
	return func(agent cluster.AgentUsage) bool {
		hasStatus := *f.status == "any" || agent.Active == (*f.status == "active")
		return hasStatus && wanted(agent.Fields()) && !unwanted(agent.Fields())
	}, nil
}

// arrange groups, filters and sorts the rows.
func (r *usageReport) arrange(flags *usageFlags) error {
	switch {
	case r.Kind == cluster.Metrics:
		return fmt.Errorf("found a snapshot of metrics, whose gauges are not resources; %w", cluster.ErrNotDump)
	case dumpTitles[r.Kind] == "":
		return fmt.Errorf("found nothing about agents, roles or frameworks; %w", cluster.ErrNotDump)
	case flags.by == "framework" && r.ByFramework == nil:
		return errors.New("--by framework needs a dump that lists frameworks, such as /state")
	case !slices.Contains(usageTables, flags.by):
		if err := r.group(flags.by); err != nil {
			return err
		}
	}
	if flags.role != "" {
		isOutside := func(role string) bool { return !roles.Within(role, flags.role) }
		r.ByRole = slices.DeleteFunc(r.ByRole, func(role cluster.RoleUsage) bool { return isOutside(role.Name) })
		r.ByFramework = slices.DeleteFunc(r.ByFramework, func(f cluster.FrameworkUsage) bool {
			return len(slices.DeleteFunc(slices.Clone(f.Roles), isOutside)) == 0
		})
		if len(r.ByRole) == 0 && len(r.ByFramework) == 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("nothing is listed under the role %.80q", flags.role))
		}
	}
	return flags.order.sort(r)
}

// group adds up the agents by a field. Zone and region mean the agents' domains,
// unless no agent has one and some have an attribute of that name.
func (r *usageReport) group(by string) error {
	fields := []string{strings.TrimPrefix(by, "attribute:")}
	if by == "zone" || by == "region" {
		fields = []string{"@" + by, by}
	}
	for _, field := range fields {
		groups := r.GroupBy(field)
		if len(r.ByAgent) == 0 && r.Total != nil || slices.ContainsFunc(groups, func(g cluster.GroupUsage) bool { return g.Value != "" }) {
			r.Field, r.Groups = field, groups
			return nil
		}
	}
	attributes := map[string]bool{}
	for _, agent := range r.ByAgent {
		for attribute := range agent.Attributes.All() {
			attributes[attribute.Name()] = true
		}
	}
	known := slices.Concat(usageTables, []string{"zone", "region"}, slices.Sorted(maps.Keys(attributes)))
	known = slices.DeleteFunc(known, func(name string) bool { return name == by })
	return fmt.Errorf("no agent has a %.80q to group by; for --by, expected one of %.400s", by, strings.Join(known, ", "))
}

// first returns r with at most n rows in each list, or with all if n is zero.
func (r usageReport) first(n int) usageReport {
	if n == 0 {
		return r
	}
	usage := *r.Usage
	usage.ByAgent, usage.ByRole, usage.ByFramework = output.FirstRows(usage.ByAgent, n), output.FirstRows(usage.ByRole, n), output.FirstRows(usage.ByFramework, n)
	return usageReport{Usage: &usage, Field: r.Field, Groups: output.FirstRows(r.Groups, n)}
}
