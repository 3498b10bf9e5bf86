package reservation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/booking/planner"
)

// A Record is one part of a plan, for a store of keys and values. A large plan
// is cheaper to keep as records than with [Plan.Save], since a change rewrites
// only a few. Every later release of either SDK can read them.
type Record struct {
	// Key is "plan" for the settings, the outages and the last id, and otherwise
	// the text of a booking's [ID].
	Key string
	// Value has a version and a checksum. A nil Value says to delete the key.
	Value []byte
}

const settingsKey = "plan"

// Records returns the whole plan, other than its clock: the settings, and then
// each booking, oldest first.
func (p *Plan) Records() ([]Record, error) {
	p.lock()
	settings, list := p.settingsMessage(), p.planner.Bookings()
	p.mu.Unlock()
	changes := make([]planner.Change, len(list))
	for i, b := range list {
		changes[i].After = b
	}
	return recordsOf(settings, changes)
}

// settingsMessage returns the content of the record "plan".
func (p *Plan) settingsMessage() *pb.PlanState {
	m := saveSettings(p.planner.Settings(), p.last)
	m.BookingCount = proto.Int64(int64(p.planner.Len()))
	return m
}

// recordsOf returns the records of the settings, unless they are nil, and of changes.
func recordsOf(settings *pb.PlanState, changes []planner.Change) ([]Record, error) {
	records := make([]Record, 0, len(changes)+1)
	if settings != nil {
		value, err := seal(secondVersion, settings)
		if err != nil {
			return nil, fmt.Errorf("record %q: %w", settingsKey, err)
		}
		records = append(records, Record{Key: settingsKey, Value: value})
	}
	for _, change := range changes {
		if change.After == nil {
			records = append(records, Record{Key: ID(change.Before.ID).String()})
			continue
		}
		key, m := ID(change.After.ID).String(), saveBooking(change.After)
		m.Order = &change.After.Order
		value, err := seal(max(secondVersion, versionFor(change.After)), m)
		if err != nil {
			return nil, fmt.Errorf("record %q: %w", key, err)
		}
		records = append(records, Record{Key: key, Value: value})
	}
	return records, nil
}

// LoadRecords returns the plan that the records make up, in any order, with now
// as its clock. A nil clock is [time.Now]. It checks them as [Load] does, and also
// that none is missing. The plan shares no memory with them.
func LoadRecords(records []Record, now func() time.Time) (*Plan, error) {
	p, err := loadRecords(records)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadSnapshot, err)
	}
	p.setClock(now)
	return p, nil
}

func loadRecords(records []Record) (*Plan, error) {
	var (
		l        loader
		settings *pb.PlanState
		list     = make([]*planner.Booking, 0, len(records))
	)
	for _, record := range records {
		if record.Key == settingsKey && settings == nil {
			settings = &pb.PlanState{}
			if err := record.unseal(settings); err != nil {
				return nil, err
			}
			continue
		}
		m := &pb.PlanState_Booking{}
		if err := record.unseal(m); err != nil {
			return nil, err
		}
		if record.Key != IDFromProto(m.GetId()).String() {
			return nil, fmt.Errorf("record %.80q: it is not the booking that its key names", record.Key)
		}
		list = append(list, l.booking(m))
	}
	if settings == nil || settings.BookingCount == nil || len(settings.GetBookings()) > 0 {
		return nil, fmt.Errorf("the record %q is missing, or is something else", settingsKey)
	}
	slices.SortFunc(list, func(a, b *planner.Booking) int { return cmp.Compare(a.Order, b.Order) })
	return l.plan(settings, list)
}

func (r Record) unseal(content proto.Message) error {
	version, err := unseal(r.Value, content)
	if err == nil && version < secondVersion {
		err = errors.New("its version is from before there were records")
	}
	if err != nil {
		return fmt.Errorf("record %.80q: %w", r.Key, err)
	}
	return nil
}
