package suite

// A master's events are compared apart from prose, ids, times and orders that
// Mesos leaves to chance. This file takes those out.

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// comparableOffer returns a copy of an offer with its resources and executors in a
// fixed order. Their format stays as it is.
func comparableOffer(offer *pb.Offer) *pb.Offer {
	offer = proto.CloneOf(offer)
	slices.SortFunc(offer.Resources, compareByWire)
	slices.SortFunc(offer.ExecutorIds, compareByWire)
	return offer
}

func compareByWire[M proto.Message](a, b M) int {
	options := proto.MarshalOptions{Deterministic: true, AllowPartial: true}
	// Messages that were decoded or built in memory always marshal.
	first, _ := options.Marshal(a)
	second, _ := options.Marshal(b)
	return bytes.Compare(first, second)
}

// comparableEvents returns one framework's events of one step, with each offer in an
// event of its own. Offers that came together are in order of host name, and the
// first heartbeat comes before them. It leaves out inverse offers, which the replay
// with real agents compares, and it counts later heartbeats instead of listing them.
func comparableEvents(events []*pb.Event) (listed []*pb.Event, heartbeats int) {
	for _, event := range events {
		switch event.GetType() {
		case pb.Event_INVERSE_OFFERS, pb.Event_RESCIND_INVERSE_OFFER:
		case pb.Event_HEARTBEAT:
			if awaitsFirstHeartbeat(listed) {
				listed = slices.Insert(listed, 1, event)
			} else {
				heartbeats++
			}
		case pb.Event_OFFERS:
			for _, offer := range event.Offers.Offers {
				alone := &pb.Event_Offers{Offers: []*pb.Offer{comparableOffer(offer)}}
				listed = append(listed, &pb.Event{Type: event.Type, Offers: alone})
			}
		default:
			listed = append(listed, withoutProseOrTimes(event))
		}
	}
	sortRuns(listed, func(event *pb.Event) (string, bool) {
		offer := onlyOffer(event)
		return offer.GetHostname() + " " + offer.GetAllocationInfo().GetRole(), offer != nil
	})
	return listed, heartbeats
}

// awaitsFirstHeartbeat reports whether events are SUBSCRIBED and then only offers.
func awaitsFirstHeartbeat(events []*pb.Event) bool {
	isOther := func(event *pb.Event) bool { return event.GetType() != pb.Event_OFFERS }
	return len(events) > 0 && events[0].Subscribed != nil && !slices.ContainsFunc(events[1:], isOther)
}

func onlyOffer(event *pb.Event) *pb.Offer {
	if event.Offers == nil {
		return nil
	}
	return event.Offers.Offers[0]
}

func withoutProseOrTimes(event *pb.Event) *pb.Event {
	event = proto.CloneOf(event)
	if info := event.Subscribed.GetMasterInfo(); info != nil {
		info.Id = nil
		info.Hostname = nil
		info.Address.Hostname = nil
		// This one is about the operator API, which is out of scope.
		info.Capabilities = slices.DeleteFunc(info.Capabilities, func(capability *pb.MasterInfo_Capability) bool {
			return capability.GetType() == pb.MasterInfo_Capability_QUOTA_V2
		})
	}
	if status := event.Update.GetStatus(); status != nil {
		status.Message = nil
		status.Timestamp = nil
		if status.UnreachableTime != nil {
			status.UnreachableTime.Nanoseconds = nil
		}
	}
	if status := event.UpdateOperationStatus.GetStatus(); status != nil {
		status.Message = nil
		// A real agent sends these, but the recording's stand-ins did not.
		status.ConvertedResources = nil
	}
	if event.Error != nil {
		event.Error.Message = nil
	}
	return event
}

// sortByID orders by id what Mesos lists from a hash table of ids: the offers that
// it rescinds at once, and the tasks that it reports on without being told which.
func sortByID(events []*pb.Event, tasksWereNamed bool) {
	sortRuns(events, func(event *pb.Event) (string, bool) {
		return event.Rescind.GetOfferId().GetValue(), event.Rescind != nil
	})
	if tasksWereNamed {
		return
	}
	sortRuns(events, func(event *pb.Event) (string, bool) {
		status := event.Update.GetStatus()
		return status.GetTaskId().GetValue(), status != nil && status.GetSource() == pb.TaskStatus_SOURCE_MASTER
	})
}

// sortRuns sorts each unbroken run of events that have a key, and moves no other.
func sortRuns(events []*pb.Event, keyOf func(*pb.Event) (key string, has bool)) {
	start := 0
	for end := 0; end <= len(events); end++ {
		if end < len(events) {
			if _, has := keyOf(events[end]); has {
				continue
			}
		}
		slices.SortStableFunc(events[start:end], func(a, b *pb.Event) int {
			first, _ := keyOf(a)
			second, _ := keyOf(b)
			return cmp.Compare(first, second)
		})
		start = end + 1
	}
}

// An idPairing pairs the ids of a recording with those that the master gives for the
// same things, one to one.
type idPairing struct {
	ours, recorded map[string]string
}

// pair notes that two ids go together, unless either is paired already. It returns
// the recorded id that ours stands for.
func (p idPairing) pair(recorded, ours string) string {
	if recorded != "" && ours != "" && p.ours[recorded] == "" && p.recorded[ours] == "" {
		p.ours[recorded] = ours
		p.recorded[ours] = recorded
	}
	return cmp.Or(p.recorded[ours], "unpaired "+ours)
}

// rename gives got the recording's ids. It learns new ones from want, which is the
// recorded event in the same place.
func (p idPairing) rename(got, want *pb.Event) {
	if got.Subscribed != nil {
		id := got.Subscribed.FrameworkId
		id.Value = proto.String(p.pair(want.GetSubscribed().GetFrameworkId().GetValue(), id.GetValue()))
	}
	if offer := onlyOffer(got); offer != nil {
		offer.Id.Value = proto.String(p.pair(onlyOffer(want).GetId().GetValue(), offer.Id.GetValue()))
		offer.FrameworkId.Value = proto.String(p.pair("", offer.FrameworkId.GetValue()))
	}
	if got.Rescind != nil {
		got.Rescind.OfferId.Value = proto.String(p.pair("", got.Rescind.OfferId.GetValue()))
	}
	if status := got.Update.GetStatus(); status.GetUuid() != nil {
		status.Uuid = p.renameUUID(status.Uuid, want.GetUpdate().GetStatus().GetUuid())
	}
	if uuid := got.UpdateOperationStatus.GetStatus().GetUuid(); uuid != nil {
		uuid.Value = p.renameUUID(uuid.Value, want.GetUpdateOperationStatus().GetStatus().GetUuid().GetValue())
	}
}

// renameUUID pairs uuids in base 64, as JSON has them.
func (p idPairing) renameUUID(got, want []byte) []byte {
	recorded, err := base64.StdEncoding.DecodeString(p.pair(base64.StdEncoding.EncodeToString(want), base64.StdEncoding.EncodeToString(got)))
	if err != nil {
		return []byte("unpaired")
	}
	return recorded
}

// translate puts the master's ids into the JSON text of a recorded call.
func (p idPairing) translate(text string) string {
	var pairs []string
	for recorded, ours := range p.ours {
		pairs = append(pairs, strconv.Quote(recorded), strconv.Quote(ours))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// forgiveShrink makes got like want if all that it has more is plain disk, and no
// more of it than shrinking has freed. Mesos can fail to offer that disk.
func forgiveShrink(t tb, got, want *pb.Offer, freed float64) {
	if got == nil || want == nil || freed == 0 {
		return
	}
	ours, theirs := ok(sdk.FromProto(got.Resources...))(t), ok(sdk.FromProto(want.Resources...))(t)
	more := ours.Sub(theirs)
	limit := sdk.Of(sdk.Scalar("disk", freed).MustBuild()).Quantities()
	isFreedDisk := more.Equal(more.Scalars()) && more.PersistentVolumes().IsEmpty() && limit.Contains(more.Quantities())
	if !more.IsEmpty() && isFreedDisk && ours.Contains(theirs) {
		got.Resources = want.Resources
	}
}
