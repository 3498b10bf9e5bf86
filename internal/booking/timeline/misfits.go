package timeline

import (
	"math/bits"
	"slices"
)

// A cell is the times whose bits, without the last size of them, are its number.
type cell struct {
	size   int
	number int64
}

// Each cell is made of 1<<cellBits smaller ones.
const (
	cellBits    = 2
	largestCell = 60
)

func (c cell) span() Span { return Span{c.number << c.size, (c.number + 1) << c.size} }

// lengthBound is more than the length of any misfit of the cell.
func (c cell) lengthBound() int64 { return 1 << (c.size - 1) }

// smallestCellFor returns the size of cells that are over twice as long as a length.
func smallestCellFor(length int64) int {
	return min((bits.Len64(uint64(length))/cellBits+1)*cellBits, largestCell)
}

// A misfit is a length of time for which a sum does not stay within a limit.
type misfit struct {
	length int64
	limit  []int64
}

// followsFrom reports whether m asks for no less than a known misfit.
func (m misfit) followsFrom(known misfit) bool {
	return m.length >= known.length && within(m.limit, known.limit)
}

// Limits on what is remembered.
const (
	maxMisfitsOfACell = 32
	maxCells          = 1 << 17
)

// What is known of fewer than fewCells is cheaper to learn again than to revise.
const fewCells = 64

// misfits remembers what cannot start anywhere in a cell, so that one search after
// another passes over a long backlog at once. That stays true while the sum only
// rises, and is revised where it falls. It decides no answer. The zero value knows nothing.
type misfits struct {
	cells map[cell][]misfit
	sizes uint64 // sizes has a bit for each size of cell that may be there.
}

// shortest returns the least length that is known not to fit a limit in a cell, or Forever.
func (k *misfits) shortest(c cell, limit []int64) int64 {
	length := int64(Forever)
	for _, known := range k.cells[c] {
		if known.length < length && within(limit, known.limit) {
			length = known.length
		}
	}
	return length
}

func (k *misfits) note(c cell, found misfit) {
	if k.cells == nil || len(k.cells) > maxCells {
		*k = misfits{cells: map[cell][]misfit{}}
	}
	known := slices.DeleteFunc(k.cells[c], func(old misfit) bool { return old.followsFrom(found) })
	if len(known) == maxMisfitsOfACell {
		known = slices.Delete(known, 0, 1)
	}
	k.cells[c] = append(known, misfit{found.length, slices.Clone(found.limit)})
	k.sizes |= 1 << c.size
}

// near returns the known cells in which something can start that reaches span.
func (k *misfits) near(span Span) (cells []cell) {
	for sizes := k.sizes; sizes != 0; sizes &= sizes - 1 {
		size := bits.TrailingZeros64(sizes)
		first, last := (span.Start-cell{size: size}.lengthBound())>>size, span.End>>size
		if last-first > int64(len(k.cells)) {
			for c := range k.cells {
				if c.size == size && c.number >= first && c.number <= last {
					cells = append(cells, c)
				}
			}
			continue
		}
		for number := first; number <= last; number++ {
			if c := (cell{size, number}); len(k.cells[c]) > 0 {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// reviseMisfits allows for the room that has opened, now that the value has fallen
// during span. A misfit stays, but must be longer than any opening there.
func (t *tree) reviseMisfits(span Span) {
	if len(t.misfits.cells) < fewCells {
		t.misfits = misfits{}
		return
	}
	cells, margin := t.misfits.near(span), int64(0)
	for _, c := range cells {
		for _, known := range t.misfits.cells[c] {
			margin = max(margin, known.length)
		}
	}
	isRead := t.readSteps(Span{span.Start - margin, span.End + margin})
	// Most cells have the same few limits, so the opening under each is measured once.
	var measured []misfit
	for _, c := range cells {
		kept := t.misfits.cells[c][:0]
		for _, known := range t.misfits.cells[c] {
			if !isRead {
				break
			}
			i := slices.IndexFunc(measured, func(m misfit) bool { return slices.Equal(m.limit, known.limit) })
			if i < 0 {
				i = len(measured)
				measured = append(measured, misfit{t.steps.longestOpening(span, known.limit) + 1, known.limit})
			}
			known.length = max(known.length, measured[i].length)
			// An opening of the margin's length may go on beyond what was read.
			if known.length <= margin && known.length < c.lengthBound() {
				kept = append(kept, known)
			}
		}
		t.misfits.cells[c] = kept
	}
}
