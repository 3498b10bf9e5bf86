package yarnhttp

import (
	"net/http"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/sdk/v1/reservation"
)

var emptyEntity = []byte("{}")

func (h *Handler) newReservation(w http.ResponseWriter, _ *http.Request, _ string) error {
	id, err := h.ids.next(h.store)
	if err != nil {
		return err
	}
	body, err := reservation.MarshalREST(&pb.YarnGetNewReservationResponse{ReservationId: id.Proto()})
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, body)
	return nil
}

func (h *Handler) submit(w http.ResponseWriter, r *http.Request, user string) error {
	body := &pb.YarnReservationSubmissionRequest{}
	id, err := readRequest(w, r, body)
	if err != nil {
		return err
	}
	if err := checkDefinition(body.GetReservationDefinition()); err != nil {
		return err
	}
	if err := h.checkQueue(body.GetQueue()); err != nil {
		return err
	}
	h.ids.withhold(id)

	err = h.store.Update(func(plan *reservation.Plan) error {
		definition, err := definitionFor(plan, body.GetReservationDefinition())
		if err != nil {
			return err
		}
		booked, isRetry := plan.Get(id)
		if isRetry && booked.User() != user {
			return badRequest.errorf("%v belongs to %q; get an id of your own from new-reservation", id, booked.User())
		}
		if !isRetry {
			if err := h.checkBookingLimit(plan, user, id); err != nil {
				return err
			}
		}
		_, err = plan.Submit(id, user, definition)
		return refused(err)
	})
	if err != nil {
		return err
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}

func (h *Handler) update(w http.ResponseWriter, r *http.Request, user string) error {
	body := &pb.YarnReservationUpdateRequest{}
	id, err := readRequest(w, r, body)
	if err != nil {
		return err
	}
	if err := checkDefinition(body.GetReservationDefinition()); err != nil {
		return err
	}

	err = h.store.Update(func(plan *reservation.Plan) error {
		booking, err := h.findToChange(plan, user, id)
		if err != nil {
			return err
		}
		definition, err := definitionFor(plan, body.GetReservationDefinition())
		if err != nil {
			return err
		}
		// A client cannot send a repeat's zone and days, so they stay while its period does.
		if old := booking.Definition(); old.Period == definition.Period {
			definition.Zone, definition.Days = old.Zone, old.Days
		}
		// An update can bring back a booking that is over, which then counts again.
		if err := h.checkBookingLimit(plan, booking.User(), id); err != nil {
			return err
		}
		// The booking stays its owner's, also when an administrator changes it.
		_, err = plan.Update(id, booking.User(), definition)
		return refused(err)
	})
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, emptyEntity)
	return nil
}

func (h *Handler) delete(w http.ResponseWriter, r *http.Request, user string) error {
	id, err := readRequest(w, r, &pb.YarnReservationDeleteRequest{})
	if err != nil {
		return err
	}

	err = h.store.Update(func(plan *reservation.Plan) error {
		if h.wasDeleted(plan, id) {
			return illegalArgument.errorf("%v has been deleted already", id)
		}
		return h.deleteBooking(plan, user, id)
	})
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, emptyEntity)
	return nil
}

// wasDeleted reports whether this handler has deleted a booking, which has not come back.
func (h *Handler) wasDeleted(plan *reservation.Plan, id reservation.ID) bool {
	_, exists := plan.Get(id)
	_, isRemembered := h.deleted.get(id)
	return isRemembered && !exists
}

func (h *Handler) deleteBooking(plan *reservation.Plan, user string, id reservation.ID) error {
	if _, err := h.findToChange(plan, user, id); err != nil {
		return err
	}
	h.deleted.put(id, struct{}{})
	return refused(plan.Delete(id))
}

// findToChange returns a booking, if the user may change it. YARN answers a denial with status 400.
func (h *Handler) findToChange(plan *reservation.Plan, user string, id reservation.ID) (reservation.Booking, error) {
	booking, exists := plan.Get(id)
	switch {
	case !exists:
		return booking, refused(calendarview.NoSuchBooking(plan, id, calendarview.FullClock{Zone: h.options.Zone}))
	case !h.mayChange(user, booking):
		return booking, badRequest.errorf("%v belongs to %q, and %q is not an administrator", id, booking.User(), user)
	}
	return booking, nil
}

// checkQueue accepts the queue's name, and its path from YARN's root queue.
func (h *Handler) checkQueue(name string) error {
	served := h.options.Queue
	if name == "" {
		return badRequest.errorf("no queue is named; this server has the queue %q", served)
	}
	if name != served && name != "root."+served {
		return badRequest.errorf("the queue %.80q is not reservable; this server has the queue %q", name, served)
	}
	return nil
}

// checkBookingLimit refuses to book id for a user who has enough other bookings.
func (h *Handler) checkBookingLimit(plan *reservation.Plan, user string, id reservation.ID) error {
	if plan.Count(user) < h.options.MaxBookings {
		return nil // This saves listing the whole plan.
	}
	others := 0
	for _, booking := range plan.List(plan.Config().Now(), time.Time{}) {
		if booking.User() != user {
			continue
		}
		if booking.ID() == id {
			return nil
		}
		others++
	}
	if others >= h.options.MaxBookings {
		return badRequest.errorf("%q has %d bookings that are not over, and the limit is %d", user, others, h.options.MaxBookings)
	}
	return nil
}

// definitionFor converts a definition, giving its gpus the plan's name for them.
func definitionFor(plan *reservation.Plan, message *pb.YarnReservationDefinition) (reservation.Definition, error) {
	renameInStages(message, yarnGPUs, gpuName(plan))
	definition, err := reservation.DefinitionFromProto(message)
	return definition, refused(err)
}

// refused returns YARN's error for whatever a plan refuses, or nil for nil.
func refused(err error) error {
	if err == nil {
		return nil
	}
	return badRequest.errorf("%v", err)
}
