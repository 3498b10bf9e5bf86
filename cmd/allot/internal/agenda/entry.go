package agenda

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// An Op is what an entry does.
type Op string

// The ops.
const (
	Submit  Op = "submit"
	Update  Op = "update"
	Delete  Op = "delete"
	SetEnd  Op = "set_end"
	Shrink  Op = "shrink"
	Advance Op = "advance"
)

// An entry is a submission, or with Op another call.
type entry struct {
	User       string      `json:"user"`
	Definition *definition `json:"definition"`
	Op         Op          `json:"op"`
	Target     *int        `json:"target"`
	Capacity   *amounts    `json:"capacity"`
	Now        *instant    `json:"now_ms"`
	End        *instant    `json:"end_ms"`

	// A body of YARN's REST API may be pasted as an entry, bare or under its root name.
	body
	SubmitBody *body `json:"reservation-submission-context" scenario:"hidden"`
	UpdateBody *body `json:"reservation-update-context" scenario:"hidden"`
	DeleteBody *body `json:"reservation-delete-context" scenario:"hidden"`

	// A listing or a recording has these too, which say what YARN answered.
	AcceptedAt  ignored `json:"acceptance-time" scenario:"hidden"`
	Allocations ignored `json:"resource-allocations" scenario:"hidden"`
	Valid       ignored `json:"valid" scenario:"hidden"`
	Rule        ignored `json:"rule" scenario:"hidden"`
	Accepted    ignored `json:"accepted" scenario:"hidden"`
	Allocation  ignored `json:"allocation" scenario:"hidden"`
	Reason      ignored `json:"reason" scenario:"hidden"`
	Greedy      ignored `json:"greedy" scenario:"hidden"`
	Audit       ignored `json:"audit" scenario:"hidden"`
	Remaining   ignored `json:"remaining" scenario:"hidden"`
	Committed   ignored `json:"committed_memory_now" scenario:"hidden"`
}

// A body is a request of YARN's REST API to submit, update or delete.
type body struct {
	Queue          string      `json:"queue" scenario:"hidden"`
	ReservationID  string      `json:"reservation-id" scenario:"hidden"`
	BodyDefinition *definition `json:"reservation-definition" scenario:"hidden"`
}

// keysOfOps has the keys that each op needs. It takes no others but "user".
var keysOfOps = map[Op][]string{
	Submit:  {"definition"},
	Update:  {"definition", "target"},
	Delete:  {"target"},
	SetEnd:  {"target", "end_ms"},
	Shrink:  {"capacity"},
	Advance: {"now_ms"},
}

// normalize fills in what a pasted body implies, and makes sure that the entry
// has the keys of its op. earlier are the entries before it.
func (e *entry) normalize(earlier []entry) error {
	if err := e.adoptBody(earlier); err != nil {
		return err
	}
	e.Op = cmp.Or(e.Op, Submit)
	needed, isKnown := keysOfOps[e.Op]
	if !isKnown {
		return fmt.Errorf("unknown op %.80q; expected submit, update, delete, set_end, shrink or advance", e.Op)
	}
	for _, key := range []struct {
		name    string
		isGiven bool
	}{
		{"definition", e.Definition != nil},
		{"target", e.Target != nil},
		{"capacity", e.Capacity != nil},
		{"now_ms", e.Now != nil},
		{"end_ms", e.End != nil},
	} {
		switch isNeeded := slices.Contains(needed, key.name); {
		case isNeeded && !key.isGiven:
			return fmt.Errorf("%s needs the key %q", e.Op, key.name)
		case key.isGiven && !isNeeded:
			return fmt.Errorf("%s takes no key %q", e.Op, key.name)
		}
	}
	return e.checkTarget(earlier)
}

func (e *entry) checkTarget(earlier []entry) error {
	if e.Target == nil {
		return nil
	}
	if target := *e.Target; target < 0 || target >= len(earlier) || earlier[target].Definition == nil {
		return fmt.Errorf("target %d is not the index, from 0, of an earlier entry with a definition", target)
	}
	return nil
}

// adoptBody turns the keys of a pasted body into the entry's own.
func (e *entry) adoptBody(earlier []entry) error {
	for _, wrapped := range []struct {
		op   Op
		body *body
	}{{Submit, e.SubmitBody}, {Update, e.UpdateBody}, {Delete, e.DeleteBody}} {
		if wrapped.body == nil {
			continue
		}
		if e.body != (body{}) || e.Op != "" && e.Op != wrapped.op {
			return fmt.Errorf("the entry holds a body to %s, and another body or op besides", wrapped.op)
		}
		e.Op = wrapped.op
		e.body = *wrapped.body
	}
	if e.Definition != nil && e.BodyDefinition != nil {
		return errors.New("give either definition or reservation-definition")
	}
	e.Definition = cmp.Or(e.Definition, e.BodyDefinition)
	if e.ReservationID == "" || e.Target != nil || !slices.Contains(keysOfOps[e.Op], "target") {
		return nil
	}
	for i := len(earlier) - 1; i >= 0; i-- {
		if earlier[i].Op == Submit && earlier[i].ReservationID == e.ReservationID {
			e.Target = &i
			return nil
		}
	}
	return fmt.Errorf("no earlier entry submits the reservation-id %.80q", e.ReservationID)
}
