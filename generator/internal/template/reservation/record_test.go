package reservation_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/allot/allot/generator/internal/template/reservation"
)

func TestTransactKeepsOnlyWhatIsStored(t *testing.T) {
	p := planOfTen(t, reservation.Config{})
	first := p.book(t, "ana", within(0, 9, gang(8, 9)))
	cancelled := p.book(t, "cy", within(20, 29, gang(1, 9)))
	before := p.saved(t)
	change := func(tx *reservation.Plan) error {
		config := tx.Config()
		config.UserPeakPercent = 50
		_, configErr := tx.Reconfigure(config)
		_, submitErr := tx.Submit(tx.NewID(), "ben", within(0, 9, gang(5, 9)))
		return errors.Join(configErr, submitErr, tx.Delete(cancelled.ID()))
	}

	wantError(t, "a store that fails", p.Transact(change, func([]reservation.Record) error { return errors.New("disk full") }), "disk full")
	ok(0, p.Transact(change, nil))(t)
	wantSame(t, "the plan after a failure and a dry run", before, p.saved(t))

	deleted := map[string]bool{}
	ok(0, p.Transact(change, func(changed []reservation.Record) error {
		for _, record := range changed {
			deleted[record.Key] = record.Value == nil
		}
		return nil
	}))(t)
	wantSame(t, "the changed records", map[string]bool{"plan": false, first.ID().String(): false, cancelled.ID().String(): true, p.all()[0].ID().String(): false}, deleted)
}

func TestRecordsLoadWholeOrNotAtAll(t *testing.T) {
	p := planOfTen(t, reservation.Config{})
	p.book(t, "ana", within(0, 9, gang(8, 9)))
	p.book(t, "ben", reservation.Definition{Stages: reservation.AllOf(gang(8, 9)), Earliest: true})
	records := ok(p.Records())(t)
	loaded := &testPlan{Plan: ok(reservation.LoadRecords(records, p.clock))(t)}
	wantSame(t, "the loaded plan", p.saved(t), loaded.saved(t))
	wantSame(t, "the bookings of a snapshot", p.all(), (&testPlan{Plan: ok(reservation.Load(bytes.NewReader(p.saved(t)), p.clock))(t)}).all())

	for name, damaged := range map[string][]reservation.Record{
		"no settings":      records[1:],
		"a booking is out": records[:2],
		"one twice":        {records[0], records[1], records[1]},
		"the wrong key":    {records[0], records[1], {Key: "reservation_1_0009", Value: records[2].Value}},
		"cut short":        {records[0], records[1], {Key: records[2].Key, Value: records[2].Value[:20]}},
	} {
		if _, err := reservation.LoadRecords(damaged, p.clock); !errors.Is(err, reservation.ErrBadSnapshot) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestANilReaderOrWriterIsAnError(t *testing.T) {
	wantError(t, "Save", planOfTen(t, reservation.Config{}).Save(nil), "nil")
	_, err := reservation.Load(nil, nil)
	wantError(t, "Load", err, "nil")
}
