package planner

import (
	"cmp"
	"iter"
	"slices"
)

// A Batch is gangs of one stage that start together.
type Batch struct {
	Stage             int
	Start, End, Gangs int64
}

// Batches yields every wave of every run, ordered by start and then stage.
// Waves of one stage that start together are one batch.
func (b *Booking) Batches() iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		var due []int // the runs under way, by the start of their next wave
		next := slices.Clone(b.Runs)
		order := func(i, j int) int {
			return cmp.Or(cmp.Compare(next[i].Start, next[j].Start), cmp.Compare(next[i].Stage, next[j].Stage))
		}
		var batch Batch
		for begun := 0; begun < len(next) || len(due) > 0; {
			i := begun
			if len(due) > 0 && (begun == len(next) || order(due[0], begun) < 0) {
				i, due = due[0], due[1:]
			} else {
				begun++
			}
			run, piece := &next[i], b.load.Pieces[i]
			if batch.Gangs > 0 && (run.Start != batch.Start || run.Stage != batch.Stage) {
				if !yield(batch) {
					return
				}
				batch.Gangs = 0
			}
			batch = Batch{run.Stage, run.Start, run.Start + (piece.End-piece.Start)/b.Runs[i].Waves, batch.Gangs + run.Gangs}
			if run.Start = batch.End; run.Start < piece.End {
				at, _ := slices.BinarySearchFunc(due, i, order)
				due = slices.Insert(due, at, i)
			}
		}
		if batch.Gangs > 0 {
			yield(batch)
		}
	}
}
