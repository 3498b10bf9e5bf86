package cluster

import (
	"cmp"
	"slices"

	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// changes is what the bodies that operators post would change. They take effect
// after all other dumps, in the order in which they are given.
type changes struct {
	roles []roleRecord
	// schedule replaces the whole schedule, unless it is nil.
	schedule *[]windowRecord
	machines []machineChange
}

// A machineChange starts or stops the maintenance of a machine.
type machineChange struct {
	machine
	down bool
}

// change reads a body that an operator posts, or returns "" if o is none. A call of
// the operator API may come with or without its envelope.
func (r *reader) change(o jsondoc.Object) Kind {
	switch {
	case o.Has("update_quota"):
		return r.quotaConfigs(o.Get("update_quota").Get("quota_configs"))
	case o.Has("quota_configs"):
		return r.quotaConfigs(o.Get("quota_configs"))
	case o.Has("set_quota"):
		return r.quotaRequest(o.Get("set_quota").Get("quota_request"))
	case o.Has("quota_request"):
		return r.quotaRequest(o.Get("quota_request"))
	case o.Has("remove_quota"):
		r.changeQuota(o.Get("remove_quota"), &quotaRecord{})
		return QuotaList
	case o.Has("update_weights"):
		r.changes.roles = weightsIn(o.Get("update_weights").Get("weight_infos"))
		return WeightList
	case o.Has("update_maintenance_schedule"):
		r.changes.schedule = pointer(windowsIn(o.Get("update_maintenance_schedule").Get("schedule").Get("windows")))
		r.says |= saysMaintenance
		return Schedule
	case o.Has("start_maintenance"):
		return r.changeMachines(o.Get("start_maintenance").Get("machines"), true)
	case o.Has("stop_maintenance"):
		return r.changeMachines(o.Get("stop_maintenance").Get("machines"), false)
	}
	return ""
}

// isQuotaBody reports whether o is what is posted to /quota, or one config of UPDATE_QUOTA.
func isQuotaBody(o jsondoc.Object) bool {
	return o.Has("role") && !o.Has("resources") && (o.Has("guarantee") || o.Has("guarantees") || o.Has("limits"))
}

func (r *reader) quotaConfigs(list jsondoc.Value) Kind {
	for config := range list.Items() {
		r.quotaRequest(config)
	}
	return QuotaList
}

// quotaRequest reads one role's new quota. In the old form, a guarantee is also the limit.
func (r *reader) quotaRequest(v jsondoc.Value) Kind {
	o := v.Object()
	quota := r.quota(o)
	if o.Has("guarantee") && !o.Has("limit") && !o.Has("limits") {
		quota.limits = limitsOf(r.quotaItems(o.Get("guarantee")))
	}
	r.changeQuota(v, quota)
	return QuotaList
}

// changeQuota notes the new quota of the role that v names, unless a master would refuse it.
func (r *reader) changeQuota(v jsondoc.Value, quota *quotaRecord) {
	if !v.Get("role").Exists() {
		v.Expected(`a quota with a "role"`)
	}
	role := Role{Name: textOf(v.Get("role")), Guarantees: quota.guarantees, Limits: quota.limits}
	var judge allocator.Allocator
	switch err := judge.SetQuota(role.quotaConfig()); {
	case isNested(role.Name):
		v.Failf("a master would refuse this, since only a top-level role can have quota, and %.80q is none", role.Name)
	case err != nil:
		v.Failf("a master would refuse this: %w", err)
	}
	r.changes.roles = append(r.changes.roles, roleRecord{name: role.Name, quota: quota})
}

func (r *reader) changeMachines(list jsondoc.Value, down bool) Kind {
	for item := range list.Items() {
		r.changes.machines = append(r.changes.machines, machineChange{machineOf(item), down})
	}
	return MaintenanceStatus
}

// applyChanges makes the changes of one dump to a combined one.
func (d *Dump) applyChanges(made changes) {
	if len(made.roles) > 0 && d.rolesBefore == nil {
		d.rolesBefore = map[string]bool{}
		for _, role := range d.roles {
			d.rolesBefore[role.name] = true
		}
	}
	d.roles = mergeLists(d.roles, made.roles, roleRecord.key, func(role, change roleRecord) roleRecord {
		role.weight = cmp.Or(change.weight, role.weight)
		if change.quota != nil {
			quota := *change.quota
			quota.consumed = cmp.Or(role.quota, &quota).consumed
			role.quota = &quota
		}
		return role
	})
	if made.schedule != nil {
		d.windows = *made.schedule
		d.draining = nil
	}
	d.changes.roles = append(d.changes.roles, made.roles...)
	d.changes.machines = append(d.changes.machines, made.machines...)
}

// checkChanges warns of new quota that a master takes only if it is forced.
func (b *builder) checkChanges(c *Cluster) error {
	changed := slices.DeleteFunc(slices.Clone(b.changes.roles), func(role roleRecord) bool { return role.quota == nil })
	if len(changed) == 0 {
		return nil
	}
	a, err := c.allocatorWithoutOffers(c.Options)
	if err != nil {
		return err
	}
	if excess := a.Headroom().Guaranteed.Sub(a.Total()); !excess.IsEmpty() {
		b.warnings.add(`a master takes the new quota only with "force", since the guarantees exceed the whole cluster by %v`, excess)
	}
	for _, role := range changed {
		status, err := a.Role(role.name)
		if err != nil {
			return err
		}
		if !status.Limits.Allows(status.Consumed) {
			b.warnings.add(`a master takes the new quota of %.80s only with "force", since it consumes %s`, role.name, consumption(status))
		}
	}
	return nil
}

// changeGaps notes the roles that only a change names, which may be slips.
func (d *Dump) changeGaps(c *Cluster) []Gap {
	var names []string
	for _, role := range d.changes.roles {
		names = append(names, role.name)
	}
	before := *c
	before.Roles = slices.DeleteFunc(slices.Clone(c.Roles), func(role Role) bool { return !d.rolesBefore[role.Name] })
	gaps := before.roleGaps(names...)
	for i := range gaps {
		gaps[i].Topic = TopicQuota
	}
	return gaps
}
