package agenda

import (
	"fmt"

	"github.com/allot/allot/sdk/v1/reservation"
)

// MaxBatches bounds the entries under "gangs" in the whole of one report.
const MaxBatches = 2_000_000

// ReportJSON is what --json prints. Times are Unix milliseconds.
type ReportJSON struct {
	Accepted    int           `json:"accepted"`
	Refused     int           `json:"refused"`
	Submissions []outcomeJSON `json:"submissions"`
}

type outcomeJSON struct {
	Op        string       `json:"op"`
	Target    *int         `json:"target,omitempty"`
	User      string       `json:"user,omitempty"`
	Name      string       `json:"name,omitempty"`
	Accepted  bool         `json:"accepted"`
	Gangs     []batchJSON  `json:"gangs"`
	Period    int64        `json:"period_ms,omitempty"`
	Reason    string       `json:"reason,omitempty"`
	Stage     *int         `json:"stage,omitempty"`
	Resource  string       `json:"resource,omitempty"`
	Detail    string       `json:"detail,omitempty"`
	Suggested *int64       `json:"suggested_deadline,omitempty"`
	Changes   []changeJSON `json:"changes,omitempty"`
}

type batchJSON struct {
	Stage int   `json:"stage"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	Count int   `json:"count"`
}

type changeJSON struct {
	Target  int         `json:"target"`
	Evicted bool        `json:"evicted"`
	Gangs   []batchJSON `json:"gangs"`
}

// JSON returns the report for --json.
func (r *Report) JSON() (ReportJSON, error) {
	out, room := ReportJSON{Submissions: make([]outcomeJSON, len(r.Outcomes))}, MaxBatches
	out.Accepted, out.Refused = r.Tally()
	for i, o := range r.Outcomes {
		if out.Submissions[i] = o.json(&room); room < 0 {
			return out, fmt.Errorf("submissions[%d]: the gangs start at more than %d times, which is too many for --json", i, MaxBatches)
		}
	}
	return out, nil
}

func (o Outcome) json(room *int) outcomeJSON {
	out := outcomeJSON{
		Op: o.Op, Target: o.Target, User: o.User, Name: o.Name, Accepted: o.Refusal == nil,
		Gangs: batches(o.Booking, room), Period: o.Booking.Definition().Period.Milliseconds(),
	}
	if r := o.Refusal; r != nil {
		if out.Reason, out.Resource, out.Detail = string(r.Reason), r.Resource, r.Detail; r.Stage >= 0 {
			out.Stage = &r.Stage
		}
	}
	if ms := o.Suggested.UnixMilli(); !o.Suggested.IsZero() {
		out.Suggested = &ms
	}
	for _, c := range o.Changes {
		out.Changes = append(out.Changes, changeJSON{Index(c.Before), c.Evicted, batches(c.After, room)})
	}
	return out
}

// batches lists b's batches, for as long as there is room.
func batches(b reservation.Booking, room *int) []batchJSON {
	list := []batchJSON{}
	for batch := range b.Batches() {
		if *room--; *room < 0 {
			break
		}
		list = append(list, batchJSON{batch.Stage, batch.Start.UnixMilli(), batch.End.UnixMilli(), batch.Gangs})
	}
	return list
}
