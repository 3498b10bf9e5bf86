package placement

import (
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A rarity is a resource that few pools may have, and that has no dimension. It is a name
// alone, or with a volume, or with one label.
type rarity struct{ name, volume, key, value string }

// rarityOf returns something that a pool must have to meet a need for labels or a volume.
func rarityOf(need sdk.Need) rarity {
	if need.Volume != "" {
		return rarity{name: need.Name, volume: need.Volume}
	}
	key := slices.Min(slices.Collect(maps.Keys(need.Labels)))
	return rarity{name: need.Name, key: key, value: need.Labels[key]}
}

// raritiesOf returns all the rarities that a resource is.
func raritiesOf(resource sdk.Resource) []rarity {
	name := resource.Name()
	all := []rarity{{name: name}, {name: name, volume: resource.VolumeID()}}
	if resource.IsLabelled() {
		reservations := resource.Reservations()
		for _, label := range reservations[len(reservations)-1].GetLabels().GetLabels() {
			all = append(all, rarity{name: name, key: label.GetKey(), value: label.GetValue()})
		}
	}
	return all
}

// offering returns the pools that were offered some of a resource, in rising order.
func (p *poolSet) offering(wanted rarity) []int {
	if p.byRarity != nil {
		return p.byRarity[wanted]
	}
	p.byRarity = map[rarity][]int{}
	for pool := range p.list {
		for resource := range p.list[pool].given.Resources().Counts() {
			for _, held := range raritiesOf(resource) {
				if pools := p.byRarity[held]; len(pools) == 0 || pools[len(pools)-1] != pool {
					p.byRarity[held] = append(pools, pool)
				}
			}
		}
	}
	return p.byRarity[wanted]
}
