package cluster

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// A roleRecord is what the dumps say of one role. What they do not say is nil.
type roleRecord struct {
	name   string
	weight *float64
	quota  *quotaRecord
	// frameworks has the IDs of the role's own frameworks.
	frameworks []string

	// The amounts come from a list of roles, and cover the roles below this one too.
	used, offered, reserved *listing
	// usedHasOffers says that used is what is allocated plus what is offered.
	usedHasOffers bool
}

func (r roleRecord) key() string { return r.name }

type quotaRecord struct {
	guarantees sdk.ResourceQuantities
	limits     sdk.ResourceLimits
	consumed   *listing
}

// roleList reads the roles of /roles or GET_ROLES.
func (r *reader) roleList(list jsondoc.Value) Kind {
	listed := map[string]bool{}
	for item := range list.Items() {
		o := item.MaybeObject()
		if !o.Has("name") {
			item.Expected(`a role with a "name"`)
		}
		role := roleRecord{
			name:          textOf(o.Get("name")),
			weight:        numberOf(o.Get("weight")),
			used:          cmp.Or(r.listing(o.Get("allocated").Or(o.Get("resources"))), emptyListing),
			usedHasOffers: !o.Has("allocated"),
			offered:       r.listing(o.Get("offered")),
			reserved:      r.listing(o.Get("reserved")),
		}
		for id := range o.Get("frameworks").Items() {
			role.frameworks = append(role.frameworks, idOf(id))
		}
		if quota := o.Get("quota").Object(); len(quota.Members) > 0 {
			role.quota = r.roleQuota(quota)
			r.says |= saysQuota
		}
		if role.weight != nil {
			r.says |= saysWeights
		}
		if listed[role.name] {
			r.warnings.add("role %.80s is listed again; each row is shown", role.name)
		}
		listed[role.name] = true
		r.roles = append(r.roles, role)
	}
	return RoleList
}

// roleQuota reads the quota in a row of /roles. Before Mesos 1.9 that had no
// limit, because the guarantee was the limit too. It was padded with zeros for
// the usual names, which limit nothing.
func (r *reader) roleQuota(o jsondoc.Object) *quotaRecord {
	quota := r.quota(o)
	if !o.Has("limit") && !o.Has("limits") {
		items := r.quotaItems(o.Get("guarantee").Or(o.Get("guarantees")))
		quota.limits = limitsOf(slices.DeleteFunc(items, func(item flat.Item) bool { return item.Amount == 0 }))
	}
	return quota
}

// quotaList reads /quota or GET_QUOTA. Since Mesos 1.9, configs is the truth and
// infos only repeats the guarantees. Before that there was only infos, in which
// a guarantee is also the limit for each name that it lists.
func (r *reader) quotaList(o jsondoc.Object) Kind {
	r.says |= saysQuota
	var infos []jsondoc.Value
	configs := slices.Collect(o.Get("configs").Items())
	for item := range o.Get("infos").Items() {
		// Mesos's manual prints configs inside infos.
		info := item.MaybeObject()
		configs = slices.AppendSeq(configs, info.Get("configs").Items())
		if info.Has("role") || !info.Has("configs") {
			infos = append(infos, item)
		}
	}
	positions := map[string]int{}
	for _, item := range slices.Concat(infos, configs) {
		object := item.MaybeObject()
		if !object.Has("role") {
			item.Expected(`a quota with a "role"`)
		}
		role := roleRecord{name: textOf(object.Get("role")), quota: r.quota(object)}
		if len(configs) == 0 && role.quota.limits.IsUnlimited() {
			role.quota.limits = limitsOf(r.quotaItems(object.Get("guarantee")))
		}
		if at, listed := positions[role.name]; listed {
			r.roles[at] = role
			continue
		}
		positions[role.name] = len(r.roles)
		r.roles = append(r.roles, role)
	}
	return QuotaList
}

func (r *reader) quota(o jsondoc.Object) *quotaRecord {
	return &quotaRecord{
		guarantees: sumOfItems(r.quotaItems(o.Get("guarantee").Or(o.Get("guarantees")))),
		limits:     limitsOf(r.quotaItems(o.Get("limit").Or(o.Get("limits")))),
		consumed:   r.listing(o.Get("consumed")),
	}
}

// quotaItems reads a flat map or an array of resources. It keeps the amounts
// that are zero, since a limit of zero is a limit.
func (r *reader) quotaItems(v jsondoc.Value) []flat.Item {
	if !v.IsArray() {
		items, isWhole := flat.Items(v)
		if !isWhole {
			v.Failf("an amount of the quota is null; give a number, or leave the name out")
		}
		return items
	}
	sums := r.listing(v).quantities
	var items []flat.Item
	listed := map[string]bool{}
	for resource := range v.Items() {
		name := resource.Get("name").Text()
		if !listed[name] {
			items = append(items, flat.Item{Name: name, Amount: sums.Thousandths(name)})
		}
		listed[name] = true
	}
	return items
}

func limitsOf(items []flat.Item) sdk.ResourceLimits {
	limits := make([]quantity.Item, len(items))
	for i, item := range items {
		limits[i] = quantity.Item{Name: item.Name, Amount: item.Amount}
	}
	return sdk.ResourceLimits(quantity.LimitsOf(limits...))
}

// weightList reads /weights or GET_WEIGHTS.
func (r *reader) weightList(list jsondoc.Value) Kind {
	r.says |= saysWeights
	r.roles = weightsIn(list)
	return WeightList
}

func weightsIn(list jsondoc.Value) []roleRecord {
	var records []roleRecord
	for item := range list.Items() {
		o := item.MaybeObject()
		if !o.Has("role", "weight") {
			item.Expected(`a "role" with its "weight"`)
		}
		weight := numberOf(o.Get("weight"))
		if weight != nil && *weight <= 0 {
			o.Get("weight").Expected("a weight above zero")
		}
		records = append(records, roleRecord{name: textOf(o.Get("role")), weight: weight})
	}
	return records
}

// roleUse returns the most that each role and those below it may be using, by a list
// of roles. It is nil if there is no such list.
func (d *Dump) roleUse() map[string]sdk.ResourceQuantities {
	if !d.given[RoleList] {
		return nil
	}
	use := map[string]sdk.ResourceQuantities{}
	for _, role := range d.roles {
		if role.used == nil {
			continue
		}
		// An old list has a row only for each role itself, so its ancestors are given the sum.
		for name := range lineage(role.name) {
			if name == role.name || role.usedHasOffers {
				use[name] = use[name].Add(role.used.quantities)
			}
		}
	}
	return use
}

func numberOf(v jsondoc.Value) *float64 {
	if !v.Exists() {
		return nil
	}
	number, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		v.Expected("a number")
	}
	return &number
}
