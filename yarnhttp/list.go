package yarnhttp

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A listQuery says which bookings to list, and how fully.
type listQuery struct {
	// id, if it is not nil, names the one booking to list, whatever the times.
	id *reservation.ID
	// from and to are as [reservation.Plan.List] takes them.
	from, to        time.Time
	withAllocations bool
}

func (h *Handler) list(w http.ResponseWriter, r *http.Request, _ string) error {
	parameters := r.URL.Query()
	query, err := parseListQuery(parameters)
	if err != nil {
		return err
	}
	if err := h.checkQueue(cmp.Or(parameters.Get("queue"), "default")); err != nil {
		return err
	}

	var bookings []reservation.Booking
	var gpus string
	var now time.Time
	err = h.store.View(func(plan *reservation.Plan) error {
		gpus, now = gpuName(plan), plan.Config().Now()
		bookings = query.find(plan)
		return nil
	})
	if err != nil {
		return err
	}

	body := []byte(`{"reservations":[`)
	for i, booking := range bookings {
		entry, err := marshalEntry(entryOf(booking, now), gpus, query.withAllocations)
		if err != nil {
			return err
		}
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, entry...)
	}
	writeJSON(w, http.StatusOK, append(body, "]}"...))
	return nil
}

func parseListQuery(parameters url.Values) (listQuery, error) {
	var query listQuery
	if text := parameters.Get("reservation-id"); text != "" {
		id, err := parseID(text)
		if err != nil {
			return query, err
		}
		query.id = &id
	}

	start, err := parseMilliseconds(parameters, "start-time", "0")
	if err != nil {
		return query, err
	}
	end, err := parseMilliseconds(parameters, "end-time", "-1")
	if err != nil {
		return query, err
	}
	if end >= 0 && end < start {
		return query, badRequest.errorf("the end-time %d is before the start-time %d", end, start)
	}
	query.from = time.UnixMilli(max(start, 0))
	if end >= 0 && end < math.MaxInt64 {
		// YARN's range includes its end, and a plan's does not.
		query.to = time.UnixMilli(end + 1)
	}

	const allocations = "include-resource-allocations"
	switch value := strings.ToLower(parameters.Get(allocations)); value {
	case "true":
		query.withAllocations = true
	case "false", "":
	default:
		return query, badRequest.errorf("%s is %.40q, and must be true or false", allocations, value)
	}
	return query, nil
}

func parseMilliseconds(parameters url.Values, name, otherwise string) (int64, error) {
	text := cmp.Or(parameters.Get(name), otherwise)
	milliseconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, badRequest.errorf("%s is %.40q, and must be Unix milliseconds", name, text)
	}
	return milliseconds, nil
}

func (q listQuery) find(plan *reservation.Plan) []reservation.Booking {
	if q.id == nil {
		return plan.List(q.from, q.to)
	}
	if booking, exists := plan.Get(*q.id); exists {
		return []reservation.Booking{booking}
	}
	return nil
}

// entryOf returns a booking as a listing has it. A client takes a period for fixed,
// so a repeat that follows a zone's clocks gets the allocations of the period from now on.
func entryOf(booking reservation.Booking, now time.Time) *pb.YarnReservationAllocationState {
	entry, definition := booking.Proto(), booking.Definition()
	next, isToCome := booking.Next(now)
	if definition.Zone == nil || !isToCome {
		return entry
	}
	last := next
	for occurrence := range booking.Occurrences(next.Start, time.Time{}) {
		if occurrence.Index >= next.Index+int64(max(len(definition.Days), 1)) {
			break
		}
		last = occurrence
	}
	entry.AllocationRequests = nil
	for held := range booking.AllocationsDuring(next.Start, last.End) {
		entry.AllocationRequests = append(entry.AllocationRequests, &pb.YarnResourceAllocationRequest{
			StartTime: proto.Int64(held.Start.UnixMilli()), EndTime: proto.Int64(held.End.UnixMilli()), Resource: reservation.QuantitiesProto(held.Amount),
		})
	}
	return entry
}

// marshalEntry writes one booking of a listing. Gpus get YARN's name for them.
func marshalEntry(entry *pb.YarnReservationAllocationState, gpus string, withAllocations bool) ([]byte, error) {
	if !withAllocations {
		entry.AllocationRequests = nil
	}
	renameInStages(entry.GetReservationDefinition(), gpus, yarnGPUs)
	for _, allocation := range entry.GetAllocationRequests() {
		rename(allocation.GetResource(), gpus, yarnGPUs)
	}
	data, err := reservation.MarshalREST(entry)
	if err != nil || withAllocations {
		return data, err
	}

	// MarshalREST writes an empty list, where YARN's listing has no key at all.
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, err
	}
	delete(members, "resource-allocations")
	return json.Marshal(members)
}
