package mastertest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// Subscribe subscribes a framework, as from [sdk.NewFrameworkInfo]. The stream
// starts with SUBSCRIBED, HEARTBEAT and any OFFERS. If info has the id of a
// framework that the master knows, the new stream takes it over.
//
// It is [Master.Connect], but for returning every [Refusal] as an error.
func (m *Master) Subscribe(info *pb.FrameworkInfo, suppressed ...string) (*Stream, error) {
	call := sdk.SubscribeCall(info, suppressed...)
	stream, refusal := m.subscribe(call)
	if refusal != nil {
		m.refuse(call, refusal)
		return nil, *refusal
	}
	return stream, nil
}

// MustSubscribe is [Master.Subscribe] for a framework known to be good. It panics
// on an error.
func (m *Master) MustSubscribe(info *pb.FrameworkInfo, suppressed ...string) *Stream {
	stream, err := m.Subscribe(info, suppressed...)
	if err != nil {
		panic(err)
	}
	return stream
}

// Connect does what a master does with a SUBSCRIBE call. A malformed call is an
// error, which is a [Refusal]. A framework that is refused gets a stream that holds
// an ERROR event and is closed.
func (m *Master) Connect(call *pb.Call) (*Stream, error) {
	stream, refusal := m.subscribe(call)
	if refusal == nil {
		return stream, nil
	}
	m.refuse(call, refusal)
	if refusal.Status != statusOK {
		return nil, *refusal
	}
	stream = m.newStream()
	stream.endWithError(refusal.Err.Error())
	return stream, nil
}

// AddFramework adds a framework that is not connected, as a master knows one from
// its agents. What its tasks use counts toward shares and quota. It gets no offers
// until it subscribes with the id in info, and it never times out before that.
func (m *Master) AddFramework(info *pb.FrameworkInfo) error {
	m.setUpIfZero()
	id := info.GetId().GetValue()
	f := m.frameworks[id]
	if f != nil && (f.info != nil || f.removed) {
		return fmt.Errorf("add framework %.80q: %w", id, allocator.ErrExists)
	}
	if err := m.allocator.AddFramework(info); err != nil {
		return err
	}
	m.expect(m.allocator.DeactivateFramework(id))
	m.knownFramework(id).describe(proto.CloneOf(info))
	return nil
}

func (m *Master) subscribe(call *pb.Call) (*Stream, *Refusal) {
	m.setUpIfZero()
	if err := validateCall(call); err != nil {
		return nil, &Refusal{Status: statusBadRequest, Cause: CauseMalformedCall, Err: err}
	}
	if call.GetType() != pb.Call_SUBSCRIBE {
		return nil, refusalf(statusBadRequest, CauseMalformedCall, "only a SUBSCRIBE opens a stream")
	}
	info := proto.CloneOf(call.Subscribe.FrameworkInfo)
	if info.GetId().GetValue() == "" {
		info.Id = &pb.FrameworkID{Value: proto.String(m.unusedFrameworkID())}
	}
	if known := m.frameworks[info.Id.GetValue()]; known != nil {
		if refusal := known.checkTakeover(info); refusal != nil {
			return nil, refusal
		}
		known.keepFixedFields(info)
	}
	if refusal := m.configure(info, call.Subscribe.SuppressedRoles, call.Subscribe.OfferConstraints); refusal != nil {
		refusal.Status = statusOK
		return nil, refusal
	}

	f := m.frameworks[info.Id.GetValue()]
	if f.stream != nil {
		f.stream.endWithError("another scheduler has taken the framework over")
	}
	f.failover.stop()
	f.abandoned = nil
	f.isRecovered = false
	if f.registered.IsZero() {
		f.registered = m.Now()
	} else {
		f.reregistered = m.Now()
	}
	m.voidOffers(f)
	stream := m.newStream()
	stream.open(f)
	m.expect(m.allocator.ActivateFramework(f.id))
	m.resumeUpdates(f.tasksByAge(), f.operationsByAge())
	m.Allocate()
	return stream, nil
}

// unusedFrameworkID skips the ids that frameworks have chosen for themselves.
func (m *Master) unusedFrameworkID() string {
	for m.frameworks[numbered("framework", m.issued.frameworks+1)] != nil {
		m.issued.frameworks++
	}
	return numbered("framework", m.issued.frameworks+1)
}

func (f *framework) checkTakeover(info *pb.FrameworkInfo) *Refusal {
	if f.removed {
		return refusalf(statusOK, CauseFrameworkRemoved, "the framework has been removed")
	}
	if f.info != nil && f.info.GetPrincipal() != info.GetPrincipal() {
		return refusalf(statusOK, CauseImmutableField, "the principal cannot change from %.80q", f.info.GetPrincipal())
	}
	return nil
}

// keepFixedFields undoes the changes in info that a master ignores in a SUBSCRIBE.
func (f *framework) keepFixedFields(info *pb.FrameworkInfo) {
	if f.info != nil {
		info.User = f.info.User
		info.Checkpoint = f.info.Checkpoint
	}
}

func (m *Master) updateFramework(f *framework, update *pb.Call_UpdateFramework) *Refusal {
	info := proto.CloneOf(update.FrameworkInfo)
	if field := changedFixedField(f.info, info); field != "" {
		return refusalf(statusBadRequest, CauseImmutableField, "the %s of a framework cannot change", field)
	}
	if refusal := m.configure(info, update.SuppressedRoles, update.OfferConstraints); refusal != nil {
		return refusal
	}
	for _, o := range oldestFirst(f.offers) {
		if !slices.Contains(rolesOf(info), o.role) {
			m.rescind(o)
		}
	}
	return nil
}

func changedFixedField(before, after *pb.FrameworkInfo) string {
	switch {
	case before.GetPrincipal() != after.GetPrincipal():
		return "principal"
	case before.GetUser() != after.GetUser():
		return "user"
	case before.GetCheckpoint() != after.GetCheckpoint():
		return "checkpoint"
	}
	return ""
}

// configure adds or updates the framework that info names, and keeps info. It
// changes nothing if it refuses.
func (m *Master) configure(info *pb.FrameworkInfo, suppressed []string, message *pb.OfferConstraints) *Refusal {
	if err := checkFrameworkInfo(info); err != nil {
		return &Refusal{Status: statusBadRequest, Cause: CauseBadFramework, Err: err}
	}
	constraints, err := constraintsOf(info, message)
	if err != nil {
		return &Refusal{Status: statusBadRequest, Cause: CauseBadConstraints, Err: err}
	}
	id := info.Id.GetValue()
	register := m.allocator.AddFramework
	if f := m.frameworks[id]; f != nil && f.info != nil {
		register = m.allocator.UpdateFramework
	}
	if err := register(info, suppressed...); err != nil {
		return &Refusal{Status: statusBadRequest, Cause: CauseBadFramework, Err: err}
	}
	m.expect(m.allocator.SetOfferConstraints(id, constraints))
	f := m.knownFramework(id)
	f.describe(info)
	f.constraints = proto.CloneOf(message)
	f.suppressed = map[string]bool{}
	for _, role := range suppressed {
		f.suppressed[role] = true
	}
	return nil
}

// checkFrameworkInfo has the rules that a master adds to the allocator's.
func checkFrameworkInfo(info *pb.FrameworkInfo) error {
	if info.Role != nil && sdk.FrameworkCapabilitiesFromProto(info.Capabilities...).MultiRole {
		return errors.New("a framework with the MULTI_ROLE capability sets roles, and not role")
	}
	if timeout := info.GetFailoverTimeout(); math.IsNaN(timeout) || math.Abs(timeout) > longestDuration.Seconds() {
		return fmt.Errorf("failover_timeout is %v seconds, which is not a time of at most 292 years", timeout)
	}
	return nil
}

func constraintsOf(info *pb.FrameworkInfo, message *pb.OfferConstraints) (allocator.OfferConstraints, error) {
	constraints, err := allocator.NewOfferConstraints(message)
	if err != nil {
		return allocator.OfferConstraints{}, err
	}
	subscribed := slices.Sorted(slices.Values(rolesOf(info)))
	for _, name := range constraints.Roles() {
		if _, found := slices.BinarySearch(subscribed, name); !found {
			return allocator.OfferConstraints{}, fmt.Errorf("there are offer constraints for role %.80q, which is not the framework's", name)
		}
	}
	return constraints, nil
}

func rolesOf(info *pb.FrameworkInfo) []string {
	if sdk.FrameworkCapabilitiesFromProto(info.Capabilities...).MultiRole {
		return info.Roles
	}
	return []string{info.GetRole()}
}
