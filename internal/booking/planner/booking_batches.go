package planner

import (
	"cmp"
	"iter"
	"slices"
)

// A Batch is gangs of one stage that start together.
type Batch struct {
	Stage int
	Span
	Gangs int64
}

// Batches yields the waves of the first occurrence, ordered by start and then
// stage. Waves of one stage that start together are one batch.
func (b *Booking) Batches() iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		var batch Batch
		for wave := range b.waves() {
			wave.Span = b.applyEnd(0, wave.Span)
			if wave.IsEmpty() {
				break
			}
			if batch.Gangs > 0 && wave.Start == batch.Start && wave.Stage == batch.Stage {
				batch.Gangs += wave.Gangs
				continue
			}
			if batch.Gangs > 0 && !yield(batch) {
				return
			}
			batch = wave
		}
		if batch.Gangs > 0 {
			yield(batch)
		}
	}
}

// waves yields every wave of every run as it was placed, ordered by start and then stage.
func (b *Booking) waves() iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		next := slices.Clone(b.Runs) // The start of each is that of its next wave.
		compare := func(i, j int) int {
			return cmp.Or(cmp.Compare(next[i].Start, next[j].Start), cmp.Compare(next[i].Stage, next[j].Stage))
		}
		var underWay []int // These runs have more waves to come, and are sorted by compare.
		for begun := 0; begun < len(next) || len(underWay) > 0; {
			i := begun
			if len(underWay) > 0 && (begun == len(next) || compare(underWay[0], begun) < 0) {
				i, underWay = underWay[0], underWay[1:]
			} else {
				begun++
			}
			run, whole := &next[i], b.placed.Pieces[i].Span()
			span := Span{Start: run.Start, End: run.Start + whole.Length()/run.Waves}
			if !yield(Batch{Stage: run.Stage, Span: span, Gangs: run.Gangs}) {
				return
			}
			run.Start = span.End
			if run.Start < whole.End {
				at, _ := slices.BinarySearchFunc(underWay, i, compare)
				underWay = slices.Insert(underWay, at, i)
			}
		}
	}
}
