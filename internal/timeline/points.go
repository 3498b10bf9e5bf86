package timeline

import (
	"math"
	"slices"
)

// blockSize is the most points in one block, which bounds what an insertion moves.
const blockSize = 128

// points is a step function over all of time. A point gives the vector from
// its time until the next point. The first lies before every real time, and no
// point repeats the vector of the one before.
type points struct {
	dims   int
	firsts []int64 // the first time of each block
	blocks []block // none is empty
}

type block struct{ times, values []int64 }

// A cursor names one point.
type cursor struct{ block, index int }

func newPoints(dims int) points {
	return points{dims, []int64{math.MinInt64}, []block{{[]int64{math.MinInt64}, make([]int64, dims)}}}
}

// find returns the point in force at t.
func (p *points) find(t int64) cursor {
	b := Index(p.firsts, t)
	return cursor{b, Index(p.blocks[b].times, t)}
}

// next returns the point after c and its time, which is Forever if there is none.
func (p *points) next(c cursor) (cursor, int64) {
	switch times := p.blocks[c.block].times; {
	case c.index+1 < len(times):
		return cursor{c.block, c.index + 1}, times[c.index+1]
	case c.block+1 < len(p.blocks):
		return cursor{c.block + 1, 0}, p.firsts[c.block+1]
	}
	return c, Forever
}

func (p *points) value(c cursor) []int64 {
	return p.blocks[c.block].values[c.index*p.dims : (c.index+1)*p.dims]
}

func (p *points) add(piece Piece, sign int64) {
	p.split(piece.Start)
	p.split(piece.End)
	for c, t := p.find(piece.Start), piece.Start; t < piece.End; c, t = p.next(c) {
		addTo(p.value(c), piece.Unit, sign*piece.Count)
	}
	p.join(piece.Start)
	p.join(piece.End)
}

// split makes sure that there is a point at t.
func (p *points) split(t int64) {
	c := p.find(t)
	b := &p.blocks[c.block]
	if b.times[c.index] == t {
		return
	}
	b.times = slices.Insert(b.times, c.index+1, t)
	b.values = append(b.values, p.value(c)...)
	copy(b.values[(c.index+1)*p.dims:], b.values[c.index*p.dims:])
	if len(b.times) > blockSize {
		const half = blockSize / 2
		upper := block{slices.Clone(b.times[half:]), slices.Clone(b.values[half*p.dims:])}
		b.times, b.values = b.times[:half], b.values[:half*p.dims]
		p.blocks = slices.Insert(p.blocks, c.block+1, upper)
		p.firsts = slices.Insert(p.firsts, c.block+1, upper.times[0])
	}
}

// join removes the point at t if it changes nothing.
func (p *points) join(t int64) {
	c := p.find(t)
	if !slices.Equal(p.value(c), p.value(p.find(t-1))) {
		return
	}
	b := &p.blocks[c.block]
	b.times = slices.Delete(b.times, c.index, c.index+1)
	b.values = slices.Delete(b.values, c.index*p.dims, (c.index+1)*p.dims)
	if len(b.times) > 0 {
		p.firsts[c.block] = b.times[0]
		return
	}
	p.blocks = slices.Delete(p.blocks, c.block, c.block+1)
	p.firsts = slices.Delete(p.firsts, c.block, c.block+1)
}

// read extends dst until to.
func (p *points) read(dst *Steps, to int64) {
	for c := p.find(dst.End()); dst.End() < to; {
		value := p.value(c)
		var end int64
		c, end = p.next(c)
		dst.Extend(min(end, to), value)
	}
}

// FirstFit returns the earliest time from from on at which the loads that do
// not repeat stay within most for a whole length, or a time after latest.
func (t *Timeline) FirstFit(from, latest, length int64, most []int64) int64 {
	p, full := &t.once, false // full is whether the point before was past most
	for c := p.find(from); c.block < len(p.blocks) && from <= latest; c = (cursor{c.block + 1, 0}) {
		b := &p.blocks[c.block]
		for i := c.index; i < len(b.times); i++ {
			if full {
				from = b.times[i]
			} else if b.times[i] >= from+length {
				return from
			}
			spare := int64(0)
			for d, value := range b.values[i*len(most) : (i+1)*len(most)] {
				spare |= most[d] - value
			}
			full = spare < 0
		}
	}
	return from
}
