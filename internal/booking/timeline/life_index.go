package timeline

import (
	"iter"
	"math/bits"
	"slices"
)

// A lifeIndex finds the loads that are alive at some time without looking at the
// others. A long outage can break each recurrence into hundreds of short lives.
// The zero value is empty.
type lifeIndex struct {
	count  int
	scales []lifeScale
}

// A lifeScale has the loads whose lives are shorter than 1<<bits, and not much.
type lifeScale struct {
	bits int
	// cells has them by the start of their lives, without so many of its bits.
	cells map[int64][]indexedLoad
}

type indexedLoad struct {
	life Span
	load *Load
}

// scaleOf returns the scale for a life, which it adds if need be.
func (x *lifeIndex) scaleOf(life Span) lifeScale {
	const bitsPerScale = 3
	width := int(ceilDiv(int64(bits.Len64(uint64(life.Length()))), bitsPerScale)) * bitsPerScale
	width = min(width, 62)
	for _, scale := range x.scales {
		if scale.bits == width {
			return scale
		}
	}
	scale := lifeScale{bits: width, cells: map[int64][]indexedLoad{}}
	x.scales = append(x.scales, scale)
	return scale
}

func (x *lifeIndex) add(load *Load) {
	life := load.Life()
	scale := x.scaleOf(life)
	cell := life.Start >> scale.bits
	scale.cells[cell] = append(scale.cells[cell], indexedLoad{life, load})
	x.count++
}

func (x *lifeIndex) remove(load *Load) {
	life := load.Life()
	scale := x.scaleOf(life)
	cell := life.Start >> scale.bits
	loads := scale.cells[cell]
	i := slices.Index(loads, indexedLoad{life, load})
	scale.cells[cell] = slices.Delete(loads, i, i+1)
	if len(loads) == 1 {
		delete(scale.cells, cell)
	}
	x.count--
}

// alive yields the loads whose lives meet span, in no order.
func (x *lifeIndex) alive(span Span) iter.Seq[*Load] {
	return func(yield func(*Load) bool) {
		for _, scale := range x.scales {
			if !scale.yieldAlive(span, yield) {
				return
			}
		}
	}
}

func (s lifeScale) yieldAlive(span Span, yield func(*Load) bool) bool {
	yieldFrom := func(loads []indexedLoad) bool {
		for _, indexed := range loads {
			if indexed.life.Start < span.End && indexed.life.End > span.Start && !yield(indexed.load) {
				return false
			}
		}
		return true
	}
	first, last := span.Start>>s.bits-1, span.End>>s.bits
	if last-first > int64(len(s.cells))+4 {
		for _, loads := range s.cells {
			if !yieldFrom(loads) {
				return false
			}
		}
		return true
	}
	for cell := first; cell <= last; cell++ {
		if !yieldFrom(s.cells[cell]) {
			return false
		}
	}
	return true
}
