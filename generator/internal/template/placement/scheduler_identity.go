package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/wire/mastererror"
)

// An identity is who the framework is.
type identity struct {
	storedIdentity
	// info is the framework as it was given, with the capabilities that its tasks need.
	info *pb.FrameworkInfo
	// announced is how many capabilities the last SUBSCRIBE had.
	announced int
	// isRemoved says that the master has confirmed the end of an uninstall.
	isRemoved bool
}

type storedIdentity struct {
	Name string `json:"name,omitempty"`
	// FirstID is the id that the framework had first, if it has been removed since.
	FirstID string `json:"first_id,omitempty"`
	// Owner is Options.Owner.
	Owner *string `json:"owner,omitempty"`
}

// owner returns what marks the framework's reservations.
func (r *records) owner() string {
	return cmp.Or(r.config.Options.Owner, r.identity.FirstID, r.state.Framework.ID)
}

// checkIdentity refuses the records of another framework.
func (r *records) checkIdentity() error {
	given, stored := r.config.Framework, r.identity.storedIdentity
	id := given.GetId().GetValue()
	ids := []string{r.state.Framework.ID, stored.FirstID}
	hasClaims := len(r.state.Orphans())+len(r.state.Releases()) > 0 // No task is wanted yet.
	switch {
	case id != "" && cmp.Or(ids...) != "" && !slices.Contains(ids, id):
		return fmt.Errorf("the Framework has the id %.80q, but the Store is of %.80q", id, cmp.Or(ids...))
	case id == "" && stored.Name != "" && stored.Name != given.GetName():
		return fmt.Errorf("the Store is of the framework %.80q, not %.80q: to rename a framework, also give it its id, %.80q", stored.Name, given.GetName(), cmp.Or(ids...))
	case hasClaims && stored.Owner != nil && cmp.Or(*stored.Owner, stored.FirstID, ids[0]) != r.owner():
		return fmt.Errorf("the Store's reservations were made with the Owner %.80q, not %.80q", *stored.Owner, r.config.Options.Owner)
	}
	return nil
}

// beginIdentity goes on as the framework that the Store or the Config names, if either does.
func (r *records) beginIdentity(now time.Time) {
	r.identity.Name = r.config.Framework.GetName()
	r.identity.Owner = &r.config.Options.Owner
	if given := r.config.Framework.GetId().GetValue(); given != "" && r.state.Framework.ID == "" && r.identity.FirstID == "" {
		r.state.Recover(given)
	}
	if r.state.Framework.ID != "" {
		r.state.SkipAttempts(now)
	}
}

// Subscribe returns the call that opens a stream of events. Send it at the start,
// and again whenever the stream has closed.
//
// It first reads the Store again, so a standby goes on from where its predecessor
// stopped. If [Scheduler.Err] is then not nil, there is no use in sending the call. It
// is one that every master refuses, so that it cannot displace a rightful scheduler.
func (s *Scheduler) Subscribe() *pb.Call {
	if s.Err() == nil {
		s.endSession()
		s.failure = s.catchUp()
	}
	if s.Err() != nil {
		return sdk.SubscribeCall(sdk.NewFrameworkInfo(s.config.Framework.GetName(), "no role for a scheduler that has stopped"))
	}
	s.records.identity.announced = len(s.records.identity.info.Capabilities)
	return sdk.SubscribeCall(s.records.frameworkInfo())
}

func (r *records) frameworkInfo() *pb.FrameworkInfo {
	info := proto.CloneOf(r.identity.info)
	info.Id = nil
	if id := r.state.Framework.ID; id != "" {
		info.Id = &pb.FrameworkID{Value: &id}
	}
	return info
}

// FrameworkID returns the id that the master has given the framework, or "" if it
// has yet to.
func (s *Scheduler) FrameworkID() string {
	if s.records == nil {
		return ""
	}
	return s.records.state.Framework.ID
}

func (s *Scheduler) endSession() {
	s.outbox = &outbox{records: s.records}
	s.offers = newDispatcher(s.records, s.outbox)
	s.records.state.Unsubscribed()
}

func (s *Scheduler) recordSubscribed(subscribed *pb.Event_Subscribed, now time.Time) error {
	id := subscribed.GetFrameworkId().GetValue()
	if id == "" {
		return errors.New("it has no framework id")
	}
	// Until now, another scheduler may have had the subscription.
	s.failure = s.catchUp()
	switch known := s.records.state.Framework.ID; {
	case s.failure != nil:
		return s.failure
	case known == "" || known == id:
	case s.archive.isOwn:
		return fmt.Errorf("it is for the framework %.80q, not %.80q", id, known)
	default:
		s.failure = fmt.Errorf("the Store has become that of the framework %.80q, and this is %.80q: %w", known, id, ErrStale)
		return s.failure
	}

	var heartbeat time.Duration
	if seconds := subscribed.GetHeartbeatIntervalSeconds(); seconds > 0 {
		heartbeat = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	s.endSession()
	s.offers.region = sdk.DomainFromProto(subscribed.GetMasterInfo().GetDomain()).Region
	// Only the HTTP API has heartbeats. A master aborts a driver that asks for feedback.
	s.offers.hasFeedback = heartbeat > 0
	s.records.state.Subscribed(id, heartbeat, now)
	// A save that changes nothing else still fences off the scheduler before this one.
	s.archive.framework = nil
	return nil
}

func (s *Scheduler) recordError(message string, now time.Time) error {
	err := mastererror.Parse(message)
	wasSubscribed := s.records.state.IsSubscribed()
	s.endSession()
	switch {
	case errors.Is(err, ErrTakenOver) && wasSubscribed:
		// Without a subscription, it is the last word on a stream that this scheduler has replaced.
		s.failure = err
	case !errors.Is(err, ErrRemoved) || s.records.state.Framework.ID == "":
	case s.records.state.Framework.TornDown:
		s.failure = s.archive.emptyStore()
		s.records.identity.isRemoved = s.failure == nil
		return s.failure
	case s.config.NewIDIfRemoved || s.records.state.Framework.Uninstalling:
		// An uninstall needs a framework, too, to be offered what it has to tear down.
		s.records.identity.FirstID = cmp.Or(s.records.identity.FirstID, s.records.state.Framework.ID)
		s.records.state.Removed(now)
		s.archive.isOwn = true
		return nil
	default:
		s.failure = fmt.Errorf("%w; with Config.NewIDIfRemoved, the scheduler goes on under a new id", err)
	}
	return err
}

// roles returns those that the framework subscribes to.
func (i *identity) roles() []string {
	if len(i.info.Roles) > 0 {
		return i.info.Roles
	}
	return []string{i.info.GetRole()}
}

// addCapabilities gives the framework those without which a task would not be offered
// what it needs, or would be reported as lost when it is only unreachable.
func (i *identity) addCapabilities(task *Task) {
	namesDomain := func(c Constraint) bool { return c.Field() == "@region" || c.Field() == "@zone" }
	i.addIf(task.AllowRemote || slices.ContainsFunc(task.Constraints, namesDomain), pb.FrameworkInfo_Capability_REGION_AWARE)
	i.addIf(task.isStateful() || task.Restart.UnreachableAfter > 0, pb.FrameworkInfo_Capability_PARTITION_AWARE)
	// The task has been checked, so its requests add up.
	request, _ := task.totalRequest(true)
	i.addIf(request.Quantities().Get("gpus") > 0, pb.FrameworkInfo_Capability_GPU_RESOURCES)
	if request.IsAmountsOnly() {
		return
	}
	for _, need := range request.Needs() {
		i.addIf(need.Name == "gpus", pb.FrameworkInfo_Capability_GPU_RESOURCES)
		i.addIf(need.Revocable, pb.FrameworkInfo_Capability_REVOCABLE_RESOURCES)
		i.addIf(need.Volume != "", pb.FrameworkInfo_Capability_SHARED_RESOURCES)
	}
}

func (i *identity) addIf(isNeeded bool, capability pb.FrameworkInfo_Capability_Type) {
	has := func(c *pb.FrameworkInfo_Capability) bool { return c.GetType() == capability }
	if isNeeded && !slices.ContainsFunc(i.info.Capabilities, has) {
		i.info.Capabilities = append(i.info.Capabilities, &pb.FrameworkInfo_Capability{Type: capability.Enum()})
	}
}
