package mastertest

import (
	"errors"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A Stream is one subscription of a framework: the events that the master sends
// it, and the right to send calls. Get one from [Master.Subscribe] or
// [Master.Connect]. The zero Stream is closed, and has no master to send to.
type Stream struct {
	master *Master
	id     string
	// framework is nil if the subscription was refused.
	framework *framework
	heartbeat *timer
	// isOpen says that neither side has closed it, and broken that events are lost.
	isOpen, broken bool

	events  []*pb.Event
	handler func(*pb.Event)
	// isReady says that the stream is in the master's ready list.
	isReady bool
}

// ID returns the stream's id, which HTTP carries in the Mesos-Stream-Id header.
func (s *Stream) ID() string { return s.id }

// FrameworkID returns the id of the framework, or "" if it was refused.
func (s *Stream) FrameworkID() string {
	if s.framework == nil {
		return ""
	}
	return s.framework.id
}

// Send is [Master.Call] on this stream. It gives the framework's id to a call that
// has none. The call takes effect before Send returns.
func (s *Stream) Send(call *pb.Call) error {
	if s.master == nil {
		return errors.New("the stream has no master: get one from Master.Subscribe")
	}
	if call != nil && call.FrameworkId == nil && s.framework != nil {
		call = proto.CloneOf(call)
		call.FrameworkId = s.framework.idMessage()
	}
	return s.master.Call(s.id, call)
}

// Events returns the events that have come and have not been read, in order. Those
// that came before the stream was closed can still be read.
func (s *Stream) Events() []*pb.Event {
	events := s.events
	s.events = nil
	return events
}

// OnEvent has [Master.Advance] give each unread event to handler, in order. The
// handler may send calls and use the master. Since it is never run from within a
// call, a scheduler is not entered twice. A nil handler ends this.
func (s *Stream) OnEvent(handler func(*pb.Event)) {
	s.handler = handler
	s.markReady()
}

// Offers returns the offers that the framework holds now, oldest first, whether
// or not their events have been read.
func (s *Stream) Offers() []sdk.Offer {
	if !s.isOpen {
		return nil
	}
	var offers []sdk.Offer
	for _, o := range oldestFirst(s.framework.offers) {
		offers = append(offers, o.sent)
	}
	return offers
}

// AcknowledgeAll acknowledges every update of a task or an operation that the
// framework has been sent, and then those that were held back behind them. The
// events stay to be read. It does nothing on a closed stream.
func (s *Stream) AcknowledgeAll() {
	if !s.isOpen {
		return
	}
	for _, t := range s.framework.tasksByAge() {
		for t.agent.isHeard() && len(t.updates.pending) > 0 {
			s.master.acknowledgeTaskUpdate(t, 0)
		}
	}
	for _, op := range s.framework.operationsByAge() {
		if op.agent.isHeard() {
			s.master.forgetOperation(op)
			s.master.finishDrain(op.agent)
		}
	}
}

// Close drops the connection, as when a scheduler crashes. The framework loses its
// offers and filters, and its tasks run on. Unless it subscribes again within its
// failover_timeout, which is 0 by default, it is removed as by TEARDOWN.
func (s *Stream) Close() {
	if s.isOpen {
		s.master.disconnectFramework(s.framework)
		s.master.awaitFailover(s.framework)
	}
}

// Break has the connection fail with neither side noticing, as when a firewall forgets
// it. From now on every event is lost, heartbeats and ERROR too, and the master goes
// on making offers. Calls still arrive, since each has a connection of its own. To
// lose those as well, use [Master.LoseCalls].
func (s *Stream) Break() { s.broken = true }

// Closed reports whether either side has closed the stream.
func (s *Stream) Closed() bool { return !s.isOpen }

func (m *Master) newStream() *Stream {
	m.issued.streams++
	return &Stream{master: m, id: numbered("stream", m.issued.streams)}
}

// open makes s the stream of a framework, and greets it.
func (s *Stream) open(f *framework) {
	m := s.master
	s.framework = f
	s.isOpen = true
	f.stream = s
	m.streams = append(m.streams, s)
	s.push(&pb.Event{Type: pb.Event_SUBSCRIBED.Enum(), Subscribed: &pb.Event_Subscribed{
		FrameworkId:              f.idMessage(),
		HeartbeatIntervalSeconds: proto.Float64(heartbeatInterval.Seconds()),
		MasterInfo:               m.info(),
	}})
	s.beat()
	s.heartbeat = m.clock.every(heartbeatInterval, s.beat)
}

func (s *Stream) beat() { s.push(&pb.Event{Type: pb.Event_HEARTBEAT.Enum()}) }

// end closes s, and leaves its framework without a stream.
func (s *Stream) end() {
	s.isOpen = false
	s.heartbeat.stop()
	s.master.streams = without(s.master.streams, s)
	if s.framework != nil {
		s.framework.stream = nil
	}
}

func (s *Stream) endWithError(message string) {
	s.push(&pb.Event{Type: pb.Event_ERROR.Enum(), Error: &pb.Event_Error{Message: &message}})
	s.end()
}

func (s *Stream) push(event *pb.Event) {
	if s.broken {
		return
	}
	s.events = append(s.events, event)
	s.markReady()
}

func (s *Stream) markReady() {
	if s.handler != nil && len(s.events) > 0 && !s.isReady {
		s.isReady = true
		s.master.ready = append(s.master.ready, s)
	}
}

// runHandler hands over the events that wait now. Those that the handler causes
// wait for the next round, so that frameworks take turns.
func (s *Stream) runHandler() {
	s.isReady = false
	for range len(s.events) {
		if s.handler == nil || len(s.events) == 0 {
			return
		}
		event := s.events[0]
		s.events = s.events[1:]
		s.handler(event)
	}
}
