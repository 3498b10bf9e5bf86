package placement

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/reconcile"
)

// Config configures a [Scheduler]. Only Framework is needed.
type Config struct {
	// Framework is what to subscribe with, as from [sdk.NewFrameworkInfo]. Where it
	// does not say otherwise, its tasks survive a restart of their agent (checkpoint)
	// and a week without a scheduler (failover_timeout). The scheduler adds the
	// capabilities that its tasks need.
	//
	// Leave its id to the Store. If it has an id that the Store does not know, the
	// scheduler spends 15 seconds learning which tasks run. It cannot know who has
	// data, so a stateful task then waits for its reservation or for [Scheduler.Replace].
	Framework *pb.FrameworkInfo
	// Store keeps what has to outlast the scheduler. If it is nil, nothing does.
	Store Store
	// Options says how to place. Its Now is not used. Its Principal and Region are
	// by default the framework's and the master's.
	Options Options
	// Now gives the time. The default is [time.Now].
	Now func() time.Time
	// Patience is how long to wait for a released reservation to be offered. Zero
	// means ten minutes. After that it no longer holds up [Scheduler.Uninstall], and
	// the scheduler looks for it only every ten minutes.
	Patience time.Duration
	// NewIDIfRemoved has the scheduler go on if the master has removed the framework.
	// Its next subscription then makes a new one, whose tasks start on the old volumes.
	NewIDIfRemoved bool
	// OnChange, if set, is told of each task whose [Status] has changed, once that is
	// stored. It must not change the scheduler.
	OnChange func(Status)
}

const (
	defaultFailover = 7 * 24 * time.Hour
	defaultPatience = 10 * time.Minute
)

func (c Config) withDefaults() Config {
	c.Framework = proto.CloneOf(c.Framework)
	if c.Framework.Checkpoint == nil {
		c.Framework.Checkpoint = proto.Bool(true)
	}
	if c.Framework.FailoverTimeout == nil {
		c.Framework.FailoverTimeout = proto.Float64(defaultFailover.Seconds())
	}
	if c.Store == nil {
		c.Store = &MemoryStore{}
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	c.Patience = cmp.Or(c.Patience, defaultPatience)
	c.Options.Principal = cmp.Or(c.Options.Principal, c.Framework.GetPrincipal())
	return c
}

// A Scheduler keeps some tasks running. Send its [Scheduler.Subscribe] call, give
// each event to [Scheduler.Handle], and send the calls that come back, in order.
//
// After each event it compares what is wanted with what it has recorded. It places what
// waits with [Place], starts again what has ended, rolls out changes, and repeats any
// call that has shown no effect. It asks for offers only while it has a use for them.
//
// All that a call changes is in the [Store] before that call is returned. If the
// Store fails or another scheduler takes over, every later method fails: see
// [Scheduler.Err]. So does every method of the zero Scheduler. A Scheduler starts no
// goroutine, and is not safe for concurrent use.
type Scheduler struct {
	config Config
	// An event goes into the records (scheduler_events.go), whose state decides. The
	// dispatcher places what is to start (scheduler_round.go), the outbox turns the other
	// orders into calls, and the archive saves what has changed.
	records *records
	archive *archive
	offers  *dispatcher
	outbox  *outbox
	// failure is why it has stopped for good, if it has.
	failure error
}

// records is what a scheduler wants and knows. Its state decides. The rest has what only
// this protocol can say of the same tasks and agents.
type records struct {
	config   Config
	state    *reconcile.State
	roster   *roster
	machines machineSet
	census   census
	versions versionSet
	identity identity
}

func newRecords(config Config) *records {
	drain := max(cmp.Or(config.Options.Drain, defaultDrain), 0)
	return &records{
		config:   config,
		state:    reconcile.New(reconcile.Config{Patience: config.Patience, Drain: drain, Refuse: config.Options.refusal()}),
		roster:   &roster{entries: map[string]*entry{}, agreements: map[topic]agreement{}, isWatched: config.OnChange != nil},
		machines: machineSet{},
		census:   census{},
		versions: versionSet{},
		identity: identity{info: proto.CloneOf(config.Framework)},
	}
}

// NewScheduler returns a scheduler for some tasks, which goes on from whatever is in
// the Store. The tasks are as for [Scheduler.SetTasks]. It writes nothing, so a standby
// can be made at any time.
func NewScheduler(config Config, tasks ...Task) (*Scheduler, error) {
	if config.Framework == nil {
		return nil, errors.New("new scheduler: the Config has no Framework")
	}
	if err := config.Options.check(); err != nil {
		return nil, fmt.Errorf("new scheduler: %w", err)
	}
	s := &Scheduler{config: config.withDefaults()}
	stored, err := s.config.Store.Load()
	if err != nil {
		return nil, fmt.Errorf("new scheduler: load the Store: %w", err)
	}
	if err := s.open(stored, tasks); err != nil {
		return nil, fmt.Errorf("new scheduler: %w", err)
	}
	return s, nil
}

// open begins from some records, in place of any that the scheduler had.
func (s *Scheduler) open(stored map[string][]byte, tasks []Task) error {
	now := s.config.Now()
	records := newRecords(s.config)
	archive := &archive{records: records, pending: map[string][]byte{}, claimKeys: map[string]bool{}}
	if err := archive.load(stored, now); err != nil {
		return err
	}
	if err := records.checkIdentity(); err != nil {
		return err
	}
	if records.state.Framework.Uninstalling {
		tasks = nil
	}
	if err := records.changeTasks(tasks, nil); err != nil {
		return err
	}
	records.beginIdentity(now)
	records.state.Settle(now)
	if err := archive.collect(); err != nil {
		return err
	}

	if s.records != nil {
		records.state.Ticks = s.records.state.Ticks
		records.identity.announced = s.records.identity.announced
	}
	s.records, s.archive = records, archive
	s.endSession()
	return nil
}

// Err returns why the scheduler has stopped for good, or nil. That is an error from the
// Store, or one that wraps [ErrStale], [ErrTakenOver] or [ErrRemoved]. Only a new
// Scheduler can then go on.
func (s *Scheduler) Err() error {
	if s.records == nil {
		return errors.New("the Scheduler was not made by NewScheduler")
	}
	return s.failure
}

// Handle takes in one event, and returns the calls that answer it. Send those even
// if there is an error too, as when offers that cannot be used are declined. An
// ERROR event is returned as an error, unless it is one that the scheduler was waiting
// for: see [Config].NewIDIfRemoved and [Scheduler.Removed].
func (s *Scheduler) Handle(event *pb.Event) ([]*pb.Call, error) { return s.HandleAll(event) }

// HandleAll is [Scheduler.Handle] for several events in order, with a single save.
func (s *Scheduler) HandleAll(events ...*pb.Event) ([]*pb.Call, error) {
	what := "handle events"
	if len(events) == 1 {
		what = "handle " + events[0].GetType().String()
	}
	return s.do(what, byMaster, func(now time.Time) error {
		var faults []error
		for _, event := range events {
			faults = append(faults, s.record(event, now))
			if s.failure != nil {
				break
			}
		}
		return errors.Join(faults...)
	})
}

// Tick does what is due by now, and returns the calls for that. Every other method does
// so too, so a program that never calls it only acts a few seconds late.
func (s *Scheduler) Tick() ([]*pb.Call, error) {
	return s.do("tick", byProgram, func(time.Time) error {
		s.records.state.Ticks = true
		return nil
	})
}

// NextTick returns when [Scheduler.Tick] next has something to do. That is the zero time
// if there is no subscription. Any other method may change it.
func (s *Scheduler) NextTick() time.Time {
	if s.Err() != nil {
		return time.Time{}
	}
	next := s.records.state.Next()
	if at := s.offers.room.nextPreemption; !at.IsZero() && at.Before(next) {
		return at
	}
	return next
}

// An origin says what has led to a step of the scheduler.
type origin int

const (
	// byMaster is for events, which show that the scheduler still has its subscription.
	byMaster origin = iota
	// byProgram is for the clock and the list of tasks, which a standby keeps to itself.
	byProgram
	// byOperator is for orders that have to be stored even without a subscription.
	byOperator
)

// do is the one way through the scheduler. It has a change recorded, lets the state
// decide, tries any offers, stores what has changed, and returns the calls.
func (s *Scheduler) do(what string, from origin, change func(now time.Time) error) ([]*pb.Call, error) {
	if s.Err() == nil && from == byOperator && !s.archive.isOwn {
		s.failure = s.catchUp()
	}
	if err := s.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	now := s.config.Now()
	refused := change(now)
	err := refused
	if s.failure == nil {
		err = errors.Join(err, s.offers.act(now))
		s.failure = s.archive.collect()
	}
	if s.failure == nil && (s.archive.isOwn || s.records.state.IsSubscribed() || from == byOperator && refused == nil) {
		s.failure = s.archive.save(from)
	}
	calls := s.outbox.calls
	s.outbox.calls = nil
	if s.failure != nil {
		return nil, fmt.Errorf("%s: %w", what, s.failure)
	}
	if s.archive.isOwn {
		// A standby has nothing to tell.
		reporterOf(s).tell(now)
	}
	if err != nil {
		return calls, fmt.Errorf("%s: %w", what, err)
	}
	return calls, nil
}
