package usage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// A usageOrder is the value of --sort and --reverse.
type usageOrder struct {
	// figure is "name", "used", "free", "total", or "" if no order was asked for.
	figure string
	// resource is the name whose amount counts. Without one, the largest fraction counts.
	resource string
	// byFraction says that the fraction of the resource counts, and not its amount.
	byFraction bool
	reverse    bool
}

func (o *usageOrder) set(key string) error {
	figures := []string{"used", "free", "total"}
	figure, resource, hasResource := strings.Cut(key, ":")
	switch {
	case key == "name" || slices.Contains(figures, key):
		*o = usageOrder{figure: key, reverse: o.reverse}
	case !hasResource && key != "":
		*o = usageOrder{figure: "used", resource: key, byFraction: true, reverse: o.reverse}
	case slices.Contains(figures, figure) && resource != "":
		*o = usageOrder{figure: figure, resource: resource, reverse: o.reverse}
	default:
		return errors.New("expected name, used, free, total, a resource such as cpus, or the likes of free:mem")
	}
	return nil
}

// sort puts each list of a report in order: names rising, and figures falling.
// Roles and frameworks have no total of their own, so they go by what they use.
func (o usageOrder) sort(r *usageReport) error {
	if err := o.checkResource(r); err != nil {
		return err
	}
	sortRows(o, r.ByAgent, func(a *cluster.AgentUsage) (string, float64) {
		return cmp.Or(a.Hostname, a.ID), o.valueOf(a.Amounts, r.Total)
	})
	sortRows(o, r.Groups, func(g *cluster.GroupUsage) (string, float64) { return g.Value, o.valueOf(g.Amounts, r.Total) })
	sortRows(o, r.ByRole, func(role *cluster.RoleUsage) (string, float64) {
		return role.Name, o.valueOfHolder(cmp.Or(role.Used, role.LiveTasks), r.Total)
	})
	sortRows(o, r.ByFramework, func(f *cluster.FrameworkUsage) (string, float64) { return f.Name, o.valueOfHolder(f.Used, r.Total) })
	return nil
}

func (o usageOrder) checkResource(r *usageReport) error {
	names := output.ResourceNames(r.Total)
	if o.resource == "" || len(names) == 0 || slices.Contains(names, o.resource) {
		return nil
	}
	if suggestion := sdk.SuggestName(o.resource, names...); suggestion != "" {
		return fmt.Errorf("no agent has %.80q to sort by; did you mean %s?", o.resource, suggestion)
	}
	return fmt.Errorf("no agent has %.80q to sort by; they have %.400s", o.resource, strings.Join(names, ", "))
}

func (o usageOrder) valueOf(amounts cluster.Amounts, clusterTotal *sdk.ResourceQuantities) float64 {
	used := cmp.Or(amounts.Used, amounts.LiveTasks)
	figure := map[string]*sdk.ResourceQuantities{"used": used, "free": amounts.Free, "total": amounts.Total}[o.figure]
	switch {
	case figure == nil:
		return 0
	case o.resource == "" && o.figure == "total":
		return cluster.DominantShare(figure, clusterTotal)
	case o.resource == "" && o.figure == "free":
		return 1 - cluster.DominantShare(used, amounts.Total)
	case o.resource == "":
		return cluster.DominantShare(used, amounts.Total)
	case o.byFraction && amounts.Total.Get(o.resource) > 0:
		return figure.Get(o.resource) / amounts.Total.Get(o.resource)
	}
	return figure.Get(o.resource)
}

func (o usageOrder) valueOfHolder(used, clusterTotal *sdk.ResourceQuantities) float64 {
	switch {
	case used == nil:
		return 0
	case o.resource != "":
		return used.Get(o.resource)
	case clusterTotal == nil:
		return used.Get("cpus")
	}
	return cluster.DominantShare(used, clusterTotal)
}

// sortRows works out each row's key once, and then sorts.
func sortRows[T any](o usageOrder, rows []T, key func(*T) (name string, value float64)) {
	if o.figure != "" {
		type keyed struct {
			name  string
			value float64
			index int
		}
		keys := make([]keyed, len(rows))
		for i := range rows {
			name, value := key(&rows[i])
			keys[i] = keyed{name, output.Only(o.figure != "name", value), i}
		}
		slices.SortFunc(keys, func(a, b keyed) int {
			return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.name, b.name), a.index-b.index)
		})
		unsorted := slices.Clone(rows)
		for i, key := range keys {
			rows[i] = unsorted[key.index]
		}
	}
	if o.reverse {
		slices.Reverse(rows)
	}
}
