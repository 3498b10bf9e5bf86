package usage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// roleTable shows what each role holds, with its share of the cluster as a bar.
func (r usageReport) roleTable() *output.Table {
	some := func(has func(cluster.RoleUsage) bool) bool { return slices.ContainsFunc(r.ByRole, has) }
	weights := some(func(role cluster.RoleUsage) bool { return role.Weight != nil })
	mixed := some(func(role cluster.RoleUsage) bool { return role.CountsOffers })
	offered := some(func(role cluster.RoleUsage) bool { return hasAny(role.Offered) })
	tasks := some(func(role cluster.RoleUsage) bool { return role.Used == nil && role.LiveTasks != nil })
	reserved := some(func(role cluster.RoleUsage) bool { return hasAny(role.Reserved) })
	unused := reserved && some(func(role cluster.RoleUsage) bool { return role.ReservedFree != nil })
	shares := r.Total != nil && some(func(role cluster.RoleUsage) bool { return cmp.Or(role.Used, role.LiveTasks) != nil })

	table := output.NewTable("ROLE", output.Only(weights, ">WEIGHT"), "COUNTS", "RESOURCE", ">USED"+output.Only(mixed, " OR OFFERED"),
		output.Only(offered, ">OFFERED"), output.Only(tasks, ">LIVE TASKS"), output.Only(reserved, ">RESERVED"), output.Only(unused, ">OF WHICH FREE"),
		output.Only(shares, "SHARE OF THE CLUSTER"), ">")
	for _, role := range r.ByRole {
		labels := []output.Cell{output.Text(role.Name), {}, output.Text(scopeOf(role))}
		if role.Weight != nil {
			labels[1] = output.Textf("%g", *role.Weight)
		}
		used := cmp.Or(role.Used, role.LiveTasks)
		names := output.ResourceNames(used, role.Offered, role.Reserved)
		if len(names) == 0 && role.Weight != nil {
			table.Row(labels...)
		}
		for _, name := range names {
			row := slices.Concat(labels, []output.Cell{
				output.Text(name), output.AmountCell(role.Used, name),
				output.Only(offered, output.AmountCell(role.Offered, name)), output.Only(tasks, output.AmountCell(role.LiveTasks, name)),
				output.Only(reserved, output.AmountCell(role.Reserved, name)), output.Only(unused, output.AmountCell(role.ReservedFree, name)),
			})
			if shares && used != nil {
				row = append(row, gauge(used.Get(name), r.Total.Get(name))...)
			}
			table.Row(row...)
			clear(labels)
		}
	}
	return table
}

// scopeOf says what a role's figure of use counts.
func scopeOf(role cluster.RoleUsage) string {
	switch {
	case role.Used == nil && role.LiveTasks == nil && role.Reserved == nil:
		return ""
	case role.CountsOffers:
		return "subtree, with offers"
	case role.CountsSubtree:
		return "subtree, no offers"
	}
	return "itself, no offers"
}

// frameworkTable shows what each framework holds, with its share of the cluster as a bar.
func (r usageReport) frameworkTable() *output.Table {
	offered := slices.ContainsFunc(r.ByFramework, func(f cluster.FrameworkUsage) bool { return hasAny(f.Offered) })
	table := output.NewTable("FRAMEWORK", "ROLES", ">TASKS", "RESOURCE", ">USED", output.Only(offered, ">OFFERED"),
		output.Only(r.Total != nil, "SHARE OF THE CLUSTER"), ">")
	for _, f := range r.ByFramework {
		labels := []output.Cell{
			output.Text(cmp.Or(f.Name, f.ID) + output.Only(!f.Active, " (inactive)")),
			output.Text(cmp.Or(strings.Join(f.Roles, ", "), "?")),
			output.Faint.Text("?"),
		}
		if f.Tasks != nil {
			labels[2] = output.Textf("%d", *f.Tasks)
		}
		names := output.ResourceNames(f.Used, f.Offered)
		if len(names) == 0 {
			table.Row(labels...)
		}
		for _, name := range names {
			row := slices.Concat(labels, []output.Cell{output.Text(name), output.AmountCell(f.Used, name), output.Only(offered, output.AmountCell(f.Offered, name))})
			if r.Total != nil && f.Used != nil {
				row = append(row, gauge(f.Used.Get(name), r.Total.Get(name))...)
			}
			table.Row(row...)
			clear(labels)
		}
	}
	return table
}

// quotaTable shows each quota, with how much of its limit is consumed as a bar.
func quotaTable(rows []cluster.RoleUsage) *output.Table {
	table := output.NewTable("QUOTA OF", "RESOURCE", ">GUARANTEE", ">LIMIT", ">CONSUMED", ">FREE", "", ">")
	for _, role := range rows {
		quota, label := role.Quota, output.Text(role.Name)
		if quota == nil || quota.Guarantee.IsEmpty() && quota.Limit.IsUnlimited() {
			continue
		}
		names := output.ResourceNames(&quota.Guarantee, quota.Consumed)
		for name := range quota.Limit.All() {
			names = append(names, name)
		}
		for _, name := range output.SortNames(names) {
			row := []output.Cell{
				label, output.Text(name), output.AmountCell(&quota.Guarantee, name),
				limitCell(&quota.Limit, name), output.AmountCell(quota.Consumed, name), limitCell(quota.Free, name),
			}
			if limit, limited := quota.Limit.Get(name); limited && quota.Consumed != nil {
				row = append(row, gauge(quota.Consumed.Get(name), limit)...)
			}
			table.Row(row...)
			label = output.Cell{}
		}
	}
	return table
}

func limitCell(limits *sdk.ResourceLimits, name string) output.Cell {
	if limits == nil {
		return output.AmountCell(nil, name)
	}
	if limit, limited := limits.Get(name); limited {
		return output.Text(strconv.FormatFloat(limit, 'f', -1, 64))
	}
	return output.Faint.Text("unlimited")
}
