package main

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/allot/allot/cmd/allot/internal/dump"
	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
)

// roleTable shows what each role holds, with its share of the cluster as a bar.
func roleTable(r *dump.Report) *output.Table {
	some := func(has func(*dump.Role) bool) bool { return slices.ContainsFunc(r.ByRole, has) }
	weights := some(func(role *dump.Role) bool { return role.Weight != nil })
	tasks := some(func(role *dump.Role) bool { return role.Used == nil && role.LiveTasks != nil })
	reserved := some(func(role *dump.Role) bool { return hasAny(role.Reserved) })
	unused := reserved && some(func(role *dump.Role) bool { return role.ReservedFree != nil })
	shares := r.Total != nil && some(func(role *dump.Role) bool { return cmp.Or(role.Used, role.LiveTasks) != nil })

	t := output.NewTable("ROLE", only(weights, ">WEIGHT"), "RESOURCE", ">USED", only(tasks, ">LIVE TASKS"),
		only(reserved, ">RESERVED"), only(unused, ">OF WHICH FREE"), only(shares, "SHARE OF THE CLUSTER"), ">")
	for _, role := range r.ByRole {
		label, used := []output.Cell{output.Text(role.Name), {}}, cmp.Or(role.Used, role.LiveTasks)
		if role.Weight != nil {
			label[1] = output.Textf("%g", *role.Weight)
		}
		names := resourceNames(used, role.Reserved)
		if len(names) == 0 && role.Weight != nil {
			t.Row(label...)
		}
		for _, name := range names {
			row := slices.Concat(label, []output.Cell{
				output.Text(name), amountCell(role.Used, name), only(tasks, amountCell(role.LiveTasks, name)),
				only(reserved, amountCell(role.Reserved, name)), only(unused, amountCell(role.ReservedFree, name)),
			})
			if shares && used != nil {
				row = append(row, gauge(used.Get(name), r.Total.Get(name))...)
			}
			t.Row(row...)
			clear(label)
		}
	}
	return t
}

// quotaTable shows each quota, with how much of its limit is consumed as a bar.
func quotaTable(roles []*dump.Role) *output.Table {
	t := output.NewTable("QUOTA OF", "RESOURCE", ">GUARANTEE", ">LIMIT", ">CONSUMED", ">FREE", "", ">")
	for _, role := range roles {
		q, label := role.Quota, output.Text(role.Name)
		if q == nil || q.Guarantee.IsEmpty() && q.Limit.IsUnlimited() {
			continue
		}
		names := resourceNames(&q.Guarantee, q.Consumed)
		for name := range q.Limit.All() {
			names = append(names, name)
		}
		for _, name := range sortNames(names) {
			row := []output.Cell{
				label, output.Text(name), amountCell(&q.Guarantee, name),
				limitCell(&q.Limit, name), amountCell(q.Consumed, name), limitCell(q.Free, name),
			}
			if limit, limited := q.Limit.Get(name); limited && q.Consumed != nil {
				row = append(row, gauge(q.Consumed.Get(name), limit)...)
			}
			t.Row(row...)
			label = output.Cell{}
		}
	}
	return t
}

func limitCell(limits *sdk.ResourceLimits, name string) output.Cell {
	if limits == nil {
		return amountCell(nil, name)
	}
	if limit, limited := limits.Get(name); limited {
		return output.Text(strconv.FormatFloat(limit, 'f', -1, 64))
	}
	return output.Faint.Text("unlimited")
}
