package framework

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/mastererror"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// A Scheduler is one of the author's own. [Run] subscribes for it, and keeps its
// framework's id. Its methods are called one at a time, and must not use the [Framework].
type Scheduler interface {
	// Handle answers an event with calls, which are sent in order and at most once.
	// They need no framework id. Each subscription begins with SUBSCRIBED: the offers
	// and unsent calls of the one before are then gone, and it is time to reconcile.
	//
	// An error ends Run, and so does a TEARDOWN call once the master has confirmed it.
	Handle(event *pb.Event) ([]*pb.Call, error)
}

// A Ticker is a [Scheduler] that also acts by the clock, while it is subscribed.
type Ticker interface {
	Scheduler
	// NextTick returns when Tick is next due, or the zero time for never.
	NextTick() time.Time
	// Tick does what is due. Its results are as those of Handle.
	Tick() ([]*pb.Call, error)
}

// idKey is the key of the record that has the id of an author's framework.
const idKey = "framework-id"

// An ownMachine makes an author's scheduler into what the loop drives.
type ownMachine struct {
	scheduler Scheduler
	store     placement.Store
	info      *pb.FrameworkInfo
	// id is the framework's, and storedID what the Store has of it.
	id, storedID   string
	newIDIfRemoved bool

	isTornDown, isRemoved bool
	err                   error
}

func newOwnMachine(config Config, store placement.Store, records map[string][]byte) (*ownMachine, error) {
	m := &ownMachine{store: store, newIDIfRemoved: config.NewIDIfRemoved}
	if records[idKey] != nil && json.Unmarshal(records[idKey], &m.storedID) != nil {
		return nil, fmt.Errorf("the Store's record %q is damaged", idKey)
	}
	given := config.Framework.GetId().GetValue()
	if given != "" && m.storedID != "" && given != m.storedID {
		return nil, fmt.Errorf("the Framework has the id %.80q, but the Store is of %.80q", given, m.storedID)
	}
	m.id = cmp.Or(m.storedID, given)

	// It gets the defaults by which tasks outlive their scheduler.
	withDefaults, err := placement.NewScheduler(config.forPlacement())
	if err != nil {
		return nil, err
	}
	m.info = withDefaults.Subscribe().GetSubscribe().GetFrameworkInfo()

	m.scheduler, err = config.NewScheduler(store)
	if err == nil && m.scheduler == nil {
		err = errors.New("the Config's NewScheduler returned nil")
	}
	return m, err
}

func (m *ownMachine) FrameworkID() string { return m.id }
func (m *ownMachine) Uninstalled() bool   { return m.isTornDown }
func (m *ownMachine) Removed() bool       { return m.isRemoved }
func (m *ownMachine) Err() error          { return m.err }

func (m *ownMachine) Subscribe() *pb.Call {
	m.info.Id = nil
	if m.id != "" {
		m.info.Id = &pb.FrameworkID{Value: proto.String(m.id)}
	}
	return sdk.SubscribeCall(m.info)
}

func (m *ownMachine) HandleAll(events ...*pb.Event) ([]*pb.Call, error) {
	var all []*pb.Call
	for _, event := range events {
		calls, err := m.handle(event)
		if err != nil {
			m.err = err
			return nil, err
		}
		all = append(all, calls...)
	}
	// A steady flow of events must not put off what is due.
	calls, err := m.Tick()
	return append(all, calls...), err
}

func (m *ownMachine) handle(event *pb.Event) ([]*pb.Call, error) {
	if event.GetType() == pb.Event_ERROR {
		return nil, m.handleError(mastererror.Parse(event.GetError().GetMessage()))
	}
	if event.GetType() != pb.Event_SUBSCRIBED {
		return m.scheduler.Handle(event)
	}
	if err := m.keepID(event.GetSubscribed().GetFrameworkId().GetValue()); err != nil {
		return nil, err
	}
	if m.isTornDown {
		// The master still has the framework, so the call was lost.
		return []*pb.Call{sdk.TeardownCall(m.id)}, nil
	}
	return m.scheduler.Handle(event)
}

func (m *ownMachine) handleError(refusal error) error {
	isExpected := m.isTornDown || m.newIDIfRemoved
	if !errors.Is(refusal, placement.ErrRemoved) || !isExpected {
		return refusal
	}
	m.isRemoved = m.isTornDown
	return m.keepID("")
}

// keepID stores the framework's id, or forgets it if that is empty.
func (m *ownMachine) keepID(id string) error {
	m.id = id
	if id == m.storedID {
		return nil
	}
	var record []byte
	if id != "" {
		record, _ = json.Marshal(id) // Any string can be written.
	}
	if err := m.store.Save(map[string][]byte{idKey: record}); err != nil {
		return fmt.Errorf("save the framework's id: %w", err)
	}
	m.storedID = id
	return nil
}

// noteCalls sees whether the author has ended the framework.
func (m *ownMachine) noteCalls(calls []*pb.Call) {
	for _, call := range calls {
		m.isTornDown = m.isTornDown || call.GetType() == pb.Call_TEARDOWN
	}
}

func (m *ownMachine) NextTick() time.Time {
	if ticker, ticks := m.scheduler.(Ticker); ticks && !m.isTornDown {
		return ticker.NextTick()
	}
	return time.Time{}
}

func (m *ownMachine) Tick() ([]*pb.Call, error) {
	next := m.NextTick()
	if next.IsZero() || next.After(time.Now()) {
		return nil, nil
	}
	calls, err := m.scheduler.(Ticker).Tick()
	m.err = err
	return calls, err
}
