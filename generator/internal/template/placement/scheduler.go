package placement

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// Config configures a [Scheduler]. Only Framework is needed.
type Config struct {
	// Framework is what to subscribe with, as from [sdk.NewFrameworkInfo]. Where it
	// does not say otherwise, its tasks survive a restart of their agent (checkpoint)
	// and a week without a scheduler (failover_timeout).
	//
	// Leave its id to the Store. If it has an id that the Store does not know, the
	// scheduler spends one heartbeat learning which tasks run. It cannot know who has
	// data, so a stateful task then waits for its reservation or for [Scheduler.Replace].
	Framework *pb.FrameworkInfo
	// Store keeps what has to outlast the scheduler. If it is nil, nothing does.
	Store Store
	// Options says how to place. Its Now is not used. Its Principal and Region are
	// by default the framework's and the master's.
	Options Options
	// Now gives the time by which maintenance windows are judged. The default is [time.Now].
	Now func() time.Time
	// Patience is how long to wait for a released reservation to be offered, counted
	// in the master's heartbeats. Zero means ten minutes. After that it no longer holds
	// up [Scheduler.Uninstall], or keeps the scheduler asking for offers.
	Patience time.Duration
}

const (
	defaultFailover  = 7 * 24 * time.Hour
	defaultPatience  = 10 * time.Minute
	defaultHeartbeat = 15 * time.Second
)

// A Scheduler keeps some tasks running. Send its [Scheduler.Subscribe] call, give
// each event to [Scheduler.Handle], and send the calls that come back, in order.
//
// It places the tasks with [Place], acknowledges updates, reconciles, starts again
// what has ended, and asks for offers only while it has a use for them. A task whose
// agent is unreachable is started elsewhere, unless it is stateful. If a task of a
// gang ends early, the gang's tasks that are not stateful all start again. A group
// runs on when one of its members finishes well.
//
// All that a call changes is in the [Store] before that call is returned. If the
// Store fails, so does every later method, and a new Scheduler has to take over. A
// Scheduler is not safe for concurrent use.
type Scheduler struct {
	config Config
	state
	// tasks is what should run, and wanted has the same by ID.
	tasks  []Task
	wanted map[string]*Task
	// byLaunchID has the ID of the task that each live Mesos task belongs to.
	byLaunchID map[string]string
	// orphans has what the latest offers from each agent and role showed.
	orphans map[poolKey][]Orphan

	session
	// outbox has the calls that the current method returns.
	outbox []*pb.Call
	// failure is the error that the Store gave, if any.
	failure     error
	uninstalled bool
}

// A session is what holds for one subscription.
type session struct {
	subscribed bool
	region     string
	// heartbeats counts those after the one that comes with SUBSCRIBED, from -1.
	heartbeats int
	interval   time.Duration
	suppressed bool
	// revived says that a REVIVE has been sent since the last offers came.
	revived bool
	// watchUntil is the heartbeat until which offers are wanted just to look at them.
	watchUntil int
	hold
}

type poolKey struct{ agentID, role string }

// NewScheduler returns a scheduler for some tasks, which goes on from whatever is in
// the Store. The tasks are as for [Scheduler.SetTasks].
func NewScheduler(config Config, tasks ...Task) (*Scheduler, error) {
	if config.Framework == nil {
		return nil, errors.New("new scheduler: the Config has no Framework")
	}
	if err := config.Options.check(); err != nil {
		return nil, fmt.Errorf("new scheduler: %w", err)
	}
	s := &Scheduler{config: config.withDefaults(), byLaunchID: map[string]string{}, orphans: map[poolKey][]Orphan{}}
	if err := s.load(); err != nil {
		return nil, fmt.Errorf("new scheduler: %w", err)
	}
	given := config.Framework.GetId().GetValue()
	if given != "" && s.framework.ID != "" && given != s.framework.ID {
		return nil, fmt.Errorf("new scheduler: the Framework has the id %.80q, but the Store is of %.80q", given, s.framework.ID)
	}
	if s.framework.Uninstalling {
		tasks = nil
	}
	if err := s.setTasks(tasks); err != nil {
		return nil, fmt.Errorf("new scheduler: %w", err)
	}
	if given != "" && s.framework.ID == "" {
		s.startRecovery(given)
	}
	return s, nil
}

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

// Subscribe returns the call that opens a stream of events. Send it at the start,
// and again whenever the stream has closed.
func (s *Scheduler) Subscribe() *pb.Call {
	s.session = session{}
	call := sdk.SubscribeCall(s.config.Framework)
	if s.framework.ID != "" {
		call.FrameworkId = &pb.FrameworkID{Value: proto.String(s.framework.ID)}
		call.Subscribe.FrameworkInfo.Id = proto.CloneOf(call.FrameworkId)
	}
	return call
}

// FrameworkID returns the id that the master has given the framework, or "" if it
// has yet to.
func (s *Scheduler) FrameworkID() string { return s.framework.ID }

// Handle takes in one event, and returns the calls that answer it. Send those even
// if there is an error too, as when offers that cannot be used are declined. An
// ERROR event is returned as an error.
func (s *Scheduler) Handle(event *pb.Event) ([]*pb.Call, error) {
	return s.do("handle "+event.GetType().String(), func() error {
		switch {
		case event == nil:
			return errors.New("the event is nil")
		case s.uninstalled:
			return nil
		case event.GetType() == pb.Event_ERROR:
			s.session = session{}
			return fmt.Errorf("the master says %.400q", event.GetError().GetMessage())
		case event.GetType() == pb.Event_SUBSCRIBED:
			return s.handleSubscribed(event.GetSubscribed())
		case !s.subscribed:
			return errors.New("it came before SUBSCRIBED")
		}
		return s.dispatch(event)
	})
}

func (s *Scheduler) dispatch(event *pb.Event) error {
	if acknowledgement := sdk.AcknowledgeCall(s.framework.ID, event); acknowledgement != nil {
		s.send(acknowledgement)
	}
	switch event.GetType() {
	case pb.Event_OFFERS:
		return s.handleOffers(event.GetOffers().GetOffers())
	case pb.Event_RESCIND:
		s.forgetOffer(event.GetRescind().GetOfferId().GetValue())
	case pb.Event_UPDATE:
		s.handleUpdate(event.GetUpdate().GetStatus())
	case pb.Event_HEARTBEAT:
		s.handleHeartbeat()
	default:
		// A lost agent or executor also shows in the updates of its tasks.
	}
	return nil
}

// do makes a change, saves it, and returns the calls that it led to.
func (s *Scheduler) do(what string, change func() error) ([]*pb.Call, error) {
	if s.failure != nil {
		return nil, fmt.Errorf("%s: %w", what, s.failure)
	}
	err := change()
	s.finishUninstall()
	calls := s.outbox
	s.outbox = nil
	s.failure = s.save()
	if s.failure != nil {
		return nil, fmt.Errorf("%s: %w", what, s.failure)
	}
	if err != nil {
		return calls, fmt.Errorf("%s: %w", what, err)
	}
	return calls, nil
}

// send queues calls. Without a subscription it drops them, since all that they do
// is done again after SUBSCRIBED.
func (s *Scheduler) send(calls ...*pb.Call) {
	if s.subscribed {
		s.outbox = append(s.outbox, calls...)
	}
}

func (s *Scheduler) handleSubscribed(subscribed *pb.Event_Subscribed) error {
	id := subscribed.GetFrameworkId().GetValue()
	switch {
	case id == "":
		return errors.New("it has no framework id")
	case s.framework.ID != "" && s.framework.ID != id:
		return fmt.Errorf("it is for the framework %.80q, not %.80q", id, s.framework.ID)
	}
	s.framework.ID = id
	s.frameworkChanged = true
	s.session = session{
		subscribed: true,
		region:     sdk.DomainFromProto(subscribed.GetMasterInfo().GetDomain()).Region,
		heartbeats: -1,
		interval:   defaultHeartbeat,
		watchUntil: 1, // The first offers show any orphans.
	}
	if seconds := subscribed.GetHeartbeatIntervalSeconds(); seconds > 0 {
		s.interval = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	s.reconcileAll()
	return nil
}

// heartbeatsPerReconciliation makes that every ten minutes, at Mesos's usual rate.
const heartbeatsPerReconciliation = 40

// handleHeartbeat does all that goes by the clock, and repeats what may have been lost.
func (s *Scheduler) handleHeartbeat() {
	s.heartbeats++
	if s.heartbeats == 0 {
		return
	}
	if s.heartbeats%heartbeatsPerReconciliation == 0 {
		s.reconcileAll()
	} else {
		s.reconcileUnsure()
	}
	s.ageReleases()
	s.endHoldIfDue()

	resumes := s.framework.Recovering
	s.frameworkChanged = s.frameworkChanged || resumes
	s.framework.Recovering = false
	for _, record := range s.records {
		resumes = resumes || record.isPaused()
		record.recentEnds = 0
	}
	if resumes {
		s.revived = false
		s.askForOffers()
	}
	s.suppressIfIdle()
}
