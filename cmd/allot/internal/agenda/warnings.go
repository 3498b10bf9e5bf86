package agenda

import (
	"fmt"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

// A mistake is a sort of thing that is allowed, and seldom meant.
type mistake int

const (
	timeInSeconds mistake = iota
	bareLength
	omittedResource
	secondQueue
	repeatedID
)

// maxAlike is how many warnings of one mistake are given. The rest are counted.
const maxAlike = 3

// A warner gathers the warnings about a scenario.
type warner struct {
	texts [repeatedID + 1][]string
	more  [repeatedID + 1]int

	queue string          // It is the first queue that an entry named.
	ids   map[string]bool // It has the reservation-ids that were submitted.
}

func (w *warner) warn(sort mistake, format string, args ...any) {
	if len(w.texts[sort]) == maxAlike {
		w.more[sort]++
		return
	}
	w.texts[sort] = append(w.texts[sort], fmt.Sprintf(format, args...))
}

func (w *warner) list() []string {
	var list []string
	for sort, texts := range w.texts {
		list = append(list, texts...)
		if w.more[sort] > 0 {
			list[len(list)-1] += " (and " + output.Count(w.more[sort], "more case") + " like this)"
		}
	}
	return list
}

// checkEntry looks at the entry with the given index, before its call is made.
func (w *warner) checkEntry(index int, e *entry, capacity sdk.ResourceQuantities) {
	path := fmt.Sprintf("submissions[%d]", index)
	w.checkInstant(path+": now_ms", e.Now)
	w.checkInstant(path+": end_ms", e.End)
	if e.Definition != nil {
		w.checkDefinition(path, e.Definition)
	}
	if e.Op == Shrink {
		w.checkShrink(path, e.Capacity, capacity)
	}
	if w.queue == "" {
		w.queue = e.Queue
	} else if e.Queue != "" && e.Queue != w.queue {
		w.warn(secondQueue, "%s: the queues %.80q and %.80q are booked against one capacity", path, w.queue, e.Queue)
	}
	if e.Op == Submit && e.ReservationID != "" {
		if w.ids[e.ReservationID] {
			w.warn(repeatedID, "%s: the reservation-id %.80q is submitted again, and is taken for another reservation", path, e.ReservationID)
		}
		w.ids[e.ReservationID] = true
	}
}

func (w *warner) checkShrink(path string, given *amounts, capacity sdk.ResourceQuantities) {
	var omitted []string
	for name := range capacity.All() {
		if !given.names(name) {
			omitted = append(omitted, name)
		}
	}
	if len(omitted) > 0 {
		w.warn(omittedResource, "%s: the shrink omits %.200s, and what it omits becomes zero; give the whole new capacity, which was %.200s",
			path, strings.Join(omitted, " and "), capacity)
	}
}

func (w *warner) checkDefinition(path string, d *definition) {
	message := d.message
	w.checkTime(path+": arrival", message.GetArrival())
	w.checkTime(path+": deadline", message.GetDeadline())
	w.checkTime(path+": recurrence-end", message.GetRecurrenceEnd())

	// With no deadline, there is all the time in the world.
	hasLongWindow := message.Deadline == nil || message.GetDeadline()-message.GetArrival() >= time.Hour.Milliseconds()
	for _, stage := range d.givenStages {
		w.checkLength(path+": duration", stage.Get("duration"), hasLongWindow)
	}
	for _, key := range []string{"period", "recurrence-expression"} {
		w.checkLength(path+": "+key, d.given.Get(key), hasLongWindow)
	}
}

func (w *warner) checkInstant(where string, given *instant) {
	if given != nil {
		w.checkTime(where, given.UnixMilli())
	}
}

// checkTime warns of a time that is early in 1970, but would be recent in seconds.
func (w *warner) checkTime(where string, millis int64) {
	const from2001, to2286 = 1_000_000_000, 10_000_000_000
	if from2001 <= millis && millis < to2286 {
		w.warn(timeInSeconds, "%s %d is read as milliseconds, which is %s; if it is Unix seconds, write %s",
			where, millis, time.UnixMilli(millis).UTC().Format(time.DateOnly), time.Unix(millis, 0).UTC().Format(time.RFC3339))
	}
}

// checkLength warns of a bare number that is more likely hours, minutes or
// seconds. As milliseconds it is short and no whole number of seconds, or else it
// is under a minute where there are hours to spare.
func (w *warner) checkLength(where string, given jsondoc.Value, hasLongWindow bool) {
	const weekInSeconds = 7 * 24 * 3600
	millis, isBare := given.Int(64)
	isRagged := millis%1000 != 0 && millis <= 5*weekInSeconds
	isBrief := millis < time.Minute.Milliseconds() && hasLongWindow
	if isBare && millis > 0 && (isRagged || isBrief) {
		w.warn(bareLength, "%s %d is read as %[2]d milliseconds; for anything else give a unit, as in %[2]ds, %[2]dm or %[2]dh", where, millis)
	}
}
