package reservation

import (
	"errors"

	"google.golang.org/protobuf/proto"
)

// Transact makes several changes as one, and keeps them only once they are stored.
//
// It calls change with a Plan that stands for p, and may be used in every way
// until change returns. Then it calls store with the records that now differ
// from those of [Plan.Records] before, unless there are none. If either returns an
// error or panics, p is left as it was, and Transact returns that error. With a
// nil store the changes are always undone, which makes a dry run of any of them.
//
// Its cost grows with the changes, not with the plan. p is locked meanwhile, so
// nobody sees a change that is not stored, and neither function may use p itself.
func (p *Plan) Transact(change func(tx *Plan) error, store func(changed []Record) error) error {
	if change == nil {
		return errors.New("transact: the change is nil")
	}
	p.lock()
	defer p.mu.Unlock()
	settingsBefore := p.settingsMessage()
	checkpoint, kept := p.planner.Checkpoint(), false
	tx := &Plan{planner: p.planner, clock: p.clock, last: p.last, issued: p.issued}
	defer func() {
		// A Plan that outlives the call must not reach p.
		tx.planner = nil
		if kept {
			checkpoint.Keep()
		} else {
			checkpoint.Undo()
		}
	}()

	if err := change(tx); err != nil || store == nil {
		return err
	}
	settings := tx.settingsMessage()
	if proto.Equal(settings, settingsBefore) {
		settings = nil
	}
	records, err := recordsOf(settings, checkpoint.Changes(tx.planner))
	if err == nil && len(records) > 0 {
		err = store(records)
	}
	if err != nil {
		return err
	}
	p.planner, p.last, p.issued = tx.planner, tx.last, tx.issued
	kept = true
	return nil
}
