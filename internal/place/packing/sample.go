package packing

import "slices"

// sampleSize bounds the shapes that are compared for one agent, which keeps the
// work linear when every task is different.
const sampleSize = 192

// A shapeList hands out samples of the shapes that still wait, in rotation.
type shapeList struct {
	shapes  []int
	next    int
	dropped map[int]bool
}

// sample appends up to sampleSize shapes that may use an agent and fit room.
func (list *shapeList) sample(found []int, p *packing, agent int, room Vector) []int {
	limit := len(found) + sampleSize
	for range min(len(list.shapes), 2*sampleSize) {
		if list.next >= len(list.shapes) {
			list.next = 0
		}
		shape := list.shapes[list.next]
		if p.waiting[shape] == 0 {
			list.drop()
			continue
		}
		list.next++
		if room.Contains(p.Shapes[shape].Demand) && p.Shapes[shape].Allowed.Has(agent) {
			found = append(found, shape)
		}
		if len(found) == limit {
			break
		}
	}
	return found
}

// drop removes the next shape. A short list keeps its order, so that a sample
// sees each shape once.
func (list *shapeList) drop() {
	if list.dropped == nil {
		list.dropped = map[int]bool{}
	}
	list.dropped[list.shapes[list.next]] = true
	last := len(list.shapes) - 1
	if last < 2*sampleSize {
		list.shapes = slices.Delete(list.shapes, list.next, list.next+1)
		return
	}
	list.shapes[list.next] = list.shapes[last]
	list.shapes = list.shapes[:last]
}

// restore brings back a shape that waits again.
func (list *shapeList) restore(shape int) {
	if list.dropped[shape] {
		delete(list.dropped, shape)
		list.shapes = append(list.shapes, shape)
	}
}
