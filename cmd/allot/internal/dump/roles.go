package dump

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
)

// role returns the role of that name, which it adds if it is new.
func (r *reader) role(name string) *Role {
	if r.roles[name] == nil {
		r.roles[name] = &Role{Name: name}
		r.ByRole = append(r.ByRole, r.roles[name])
	}
	return r.roles[name]
}

// roleList reads the roles of /roles or GET_ROLES.
func (r *reader) roleList(list jsonview.Value) {
	r.Kind = "roles"
	for item := range list.Items() {
		o := item.Peek()
		if !o.Has("name") {
			item.Expected(`a role with a "name"`)
		}
		name := o.Get("name").Text()
		if r.roles[name] != nil {
			r.warn("role %.80s is listed again; each row is shown", name)
			delete(r.roles, name)
		}
		role := r.role(name)
		role.Weight = weight(o.Get("weight"))
		role.Used = pointer(r.amounts(o.Get("allocated").Or(o.Get("resources"))))
		role.Reserved = r.given(o.Get("reserved"))
		if quota := o.Get("quota").Object(); len(quota) > 0 {
			role.Quota = r.quota(quota)
		}
	}
}

func weight(v jsonview.Value) *float64 {
	if !v.Exists() {
		return nil
	}
	w, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || math.IsNaN(w) || math.IsInf(w, 0) {
		v.Expected("a number")
	}
	return &w
}

// quotas reads /quota or GET_QUOTA. Where a role is in both lists, configs is the newer form.
func (r *reader) quotas(o jsonview.Object) {
	r.Kind = "quota"
	for _, key := range []string{"infos", "configs"} {
		for item := range o.Get(key).Items() {
			quota := item.Peek()
			if !quota.Has("role") {
				item.Expected(`a quota with a "role"`)
			}
			r.role(quota.Get("role").Text()).Quota = r.quota(quota)
		}
	}
}

func (r *reader) quota(o jsonview.Object) *Quota {
	q := &Quota{
		Guarantee: r.amounts(o.Get("guarantee").Or(o.Get("guarantees"))),
		Limit:     limits(o.Get("limit").Or(o.Get("limits"))),
		Consumed:  r.given(o.Get("consumed")),
	}
	if q.Consumed != nil {
		q.Free = pointer(q.Limit.Sub(*q.Consumed))
	}
	return q
}

// sumRoles gives each role what the agents and frameworks said of it, unless
// the file's own list of roles has that figure.
func (r *reader) sumRoles() {
	if r.badSplit {
		r.reserved = nil
	}
	if r.used == nil {
		r.used = r.frameworksUse
	}
	for _, l := range []ledger{r.used, r.roleTasks, r.reserved} {
		for name := range l {
			r.role(name)
		}
	}
	for _, role := range r.ByRole {
		role.Used = cmp.Or(role.Used, r.used.take(role.Name))
		role.LiveTasks = r.roleTasks.take(role.Name)
		role.Reserved = cmp.Or(role.Reserved, r.reserved.take(role.Name))
		if used := r.reservedUsed.take(role.Name); used != nil && role.Reserved != nil {
			role.ReservedFree = pointer(role.Reserved.Sub(*used))
		}
	}
	slices.SortStableFunc(r.ByRole, func(a, b *Role) int { return cmp.Compare(a.Name, b.Name) })
}
