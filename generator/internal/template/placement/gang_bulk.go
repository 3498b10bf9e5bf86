package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// placeMost is placeEach for more gangs than fit. Of those that are plain amounts, it
// chooses the ones that place the most, and packs their tasks all at once.
func (p *gangPlacer) placeMost(gangs []*gang) {
	p.placeEach(slices.DeleteFunc(slices.Clone(gangs), (*gang).isBulk))
	gangs = slices.DeleteFunc(slices.Clone(gangs), func(g *gang) bool { return !g.isBulk() })

	models, parts := mergeShapes(gangs)
	problem := p.pools.packingProblem(models, p.pools.all)
	chosen, others := packing.ChooseGangs(problem, parts)
	for i := range problem.Shapes {
		problem.Shapes[i].Count = 0
	}
	for _, i := range chosen {
		for _, part := range parts[i] {
			problem.Shapes[part.Shape].Count += part.Count
		}
	}
	places := make([][]int, len(models))
	for pool, tasks := range packing.Pack(problem) {
		for _, model := range tasks {
			places[model] = append(places[model], pool)
		}
	}

	// Where packing has left tasks out, the best gangs get the places, and the rest try the gaps.
	var rest []*gang
	for _, i := range slices.Concat(chosen, others) {
		if !p.takePlaces(gangs[i], parts[i], places) {
			rest = append(rest, gangs[i])
		}
	}
	p.placeEach(rest)
}

// mergeShapes returns one shape for all that are alike but for their gangs, and each gang
// in terms of those. A gang's parts are parallel to its shapes.
func mergeShapes(gangs []*gang) (models []*shape, parts []packing.Gang) {
	positions := map[queryKey]int{}
	parts = make([]packing.Gang, len(gangs))
	for i, g := range gangs {
		for _, s := range g.shapes {
			position := numberFor(positions, newQueryKey(s.demand, s.filter.allowed, nil))
			if position == len(models) {
				models = append(models, s)
			}
			parts[i] = append(parts[i], packing.Part{Shape: position, Count: s.left()})
		}
	}
	return models, parts
}

// takePlaces puts each task of a gang on the next of the pools that its model has in
// places. If there are too few, it changes nothing and reports false.
func (p *gangPlacer) takePlaces(g *gang, parts packing.Gang, places [][]int) bool {
	if slices.ContainsFunc(parts, func(part packing.Part) bool { return len(places[part.Shape]) < part.Count }) {
		return false
	}
	mark := p.journal.mark()
	for i, part := range parts {
		taken := min(part.Count, len(places[part.Shape]))
		for _, pool := range places[part.Shape][:taken] {
			p.placer.tryOn(g.shapes[i], pool)
		}
		places[part.Shape] = places[part.Shape][taken:]
	}
	if tasksLeft(g.shapes) > 0 {
		p.journal.takeBack(mark)
		return false
	}
	return true
}
