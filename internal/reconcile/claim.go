package reconcile

import (
	"cmp"
	"slices"
	"time"
)

// A Claim says where a stateful task has its reservation. It is never changed in place.
type Claim struct {
	ClaimKey
	Role, AgentID string
	// Volumes has the paths of its volumes, sorted.
	Volumes []string
}

// A ClaimKey names a reservation. The Token is empty for that of an adopted task, until
// an offer shows it.
type ClaimKey struct{ TaskID, Token string }

// Compare orders keys by task, and then by token.
func (k ClaimKey) Compare(other ClaimKey) int {
	return cmp.Or(cmp.Compare(k.TaskID, other.TaskID), cmp.Compare(k.Token, other.Token))
}

func (c *Claim) volumes() []string {
	if c == nil {
		return nil
	}
	return c.Volumes
}

// with returns a copy of the claim that has some volumes too.
func (c Claim) with(volumes []string) *Claim {
	c.Volumes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Volumes, volumes))))
	return &c
}

// A doubt is the evidence that a reservation was never made.
type doubt struct {
	// attempt is that of the call that was to make it.
	attempt int64
	// refused says that the master or the agent has reported the RESERVE as failed.
	refused bool
	// unusedSince is when its launch turned out never to have run.
	unusedSince time.Time
	absence
}

// An absence counts the time for which an agent's offers have lacked a reservation.
// One offer proves little, since it may have been made while the reservation was in use.
type absence struct{ missedSince time.Time }

// miss notes one more such offer, and reports whether they now span some time.
func (a *absence) miss(now time.Time, span time.Duration) bool {
	if a.missedSince.IsZero() {
		a.missedSince = now
	}
	return now.Sub(a.missedSince) >= span
}

// A Release is a claim that is being torn down.
type Release struct {
	Claim Claim `json:"-"`
	// ExecutorID names an executor that may hold a part of it.
	ExecutorID string `json:"executor_id,omitempty"`
	// Seen says that offers without it show that it is gone, since it has been torn
	// down once or may never have been made.
	Seen bool `json:"seen,omitempty"`
	// Operation is the id of its last UNRESERVE, while feedback on that is awaited.
	// Whole says that nothing is left once that has finished.
	Operation string `json:"operation,omitempty"`
	Whole     bool   `json:"whole,omitempty"`

	// destroying has the volumes that left Claim.Volumes with that operation's call.
	destroying []string
	// hasFailed says that a teardown was lost or refused, whose offer may still hold a part of it.
	hasFailed bool

	since time.Time
	absence
	teardown, ask retry

	look            appointment[*Release]
	active, onAgent node[*Release]
}

// A Stray is a reservation of the framework's that is in no task's record.
type Stray struct {
	Claim Claim `json:"-"`
	// Unused says that its task never ran on it, and has gone on without it.
	Unused bool `json:"unused,omitempty"`

	absence
	onAgent node[*Stray]
}
