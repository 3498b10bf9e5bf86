package agenda

import (
	"fmt"

	"github.com/allot/allot/sdk/v1/reservation"
)

// MaxBatches bounds the entries under "gangs" in the whole of one report.
const MaxBatches = 2_000_000

// ReportJSON is what --json prints. Times are Unix milliseconds.
type ReportJSON struct {
	Tally
	Submissions []outcomeJSON `json:"submissions"`
	Warnings    []string      `json:"warnings,omitempty"`
}

type outcomeJSON struct {
	Op        Op           `json:"op"`
	Target    *int         `json:"target,omitempty"`
	User      string       `json:"user,omitempty"`
	Name      string       `json:"name,omitempty"`
	Accepted  bool         `json:"accepted"`
	Gangs     []batchJSON  `json:"gangs"`
	Period    int64        `json:"period_ms,omitempty"`
	Fate      Fate         `json:"fate,omitempty"`
	FateBy    int          `json:"fate_by,omitempty"`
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
	report := ReportJSON{Tally: r.Tally(), Submissions: make([]outcomeJSON, len(r.Outcomes)), Warnings: r.Warnings}
	var lister batchLister
	for i, outcome := range r.Outcomes {
		report.Submissions[i] = outcome.json(&lister)
		if lister.count > MaxBatches {
			return report, fmt.Errorf("submissions[%d]: the gangs start at more than %d times, which is too many for --json", i, MaxBatches)
		}
	}
	return report, nil
}

func (o Outcome) json(lister *batchLister) outcomeJSON {
	item := outcomeJSON{
		Op:       o.Op,
		Target:   o.Target,
		User:     o.User,
		Name:     o.Name,
		Accepted: o.Refusal == nil,
		Gangs:    lister.list(o.Booking),
		Period:   o.Booking.Definition().Period.Milliseconds(),
		Fate:     o.Fate,
		FateBy:   o.FateBy,
	}
	if o.Refusal != nil {
		item.Reason = string(o.Refusal.Reason)
		item.Resource = o.Refusal.Resource
		item.Detail = o.Refusal.Detail
		if o.Refusal.Stage >= 0 {
			item.Stage = &o.Refusal.Stage
		}
	}
	if !o.Suggested.IsZero() {
		millis := o.Suggested.UnixMilli()
		item.Suggested = &millis
	}
	for _, change := range o.Changes {
		item.Changes = append(item.Changes, changeJSON{Target: Index(change.Before), Evicted: change.Evicted, Gangs: lister.list(change.After)})
	}
	return item
}

// A batchLister lists the batches of bookings until it has passed MaxBatches in all.
type batchLister struct{ count int }

func (l *batchLister) list(booking reservation.Booking) []batchJSON {
	batches := []batchJSON{}
	for batch := range booking.Batches() {
		l.count++
		if l.count > MaxBatches {
			break
		}
		batches = append(batches, batchJSON{batch.Stage, batch.Start.UnixMilli(), batch.End.UnixMilli(), batch.Gangs})
	}
	return batches
}
