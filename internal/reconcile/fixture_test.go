package reconcile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// A bench plays the owner of a State by hand. It has no master: a test says what one would.
type bench struct {
	*State
	t   *testing.T
	now time.Time
	// ordered has all that has been ordered since a test last looked.
	ordered []string
}

func newBench(t *testing.T) *bench {
	b := &bench{State: New(Config{Patience: 10 * time.Minute, Drain: time.Hour, Refuse: 5 * time.Second}), t: t, now: time.Unix(1e9, 0)}
	b.Ticks = true
	b.Subscribed("shop", 15*time.Second, b.now)
	b.wait(2 * time.Minute).ordered = nil
	return b
}

func specOf(app, definition string, changes ...func(*Spec)) Spec {
	spec := Spec{
		App: app, Definition: definition, Class: app, CanSurge: true,
		Backoff: time.Second, MaxBackoff: time.Minute, StartTimeout: 10 * time.Minute, Rollout: Rollout{HealthyFor: 10 * time.Second},
	}
	for _, change := range changes {
		change(&spec)
	}
	return spec
}

func stateful(s *Spec) { s.Stateful, s.CanSurge = true, false }

func once(s *Spec) { s.Once, s.CanSurge = true, false }

func ganged(s *Spec) { s.Gang, s.CanSurge = "g", false }

func (b *bench) want(spec Spec, ids ...string) *bench {
	for _, id := range ids {
		b.Want(id, spec, func(string) bool { return true })
	}
	return b.settle()
}

func (b *bench) settle() *bench {
	b.Settle(b.now)
	b.Flush()
	orders := b.TakeOrders()
	note := func(applies bool, text string) {
		if applies {
			b.ordered = append(b.ordered, text)
		}
	}
	for _, launch := range orders.Kill {
		note(true, "kill "+launch.ID)
	}
	for _, launch := range orders.Reconcile {
		note(true, "reconcile "+launch.ID)
	}
	note(len(orders.ShutDown) > 0, fmt.Sprint("shut down ", orders.ShutDown))
	note(len(orders.ReconcileOperations) > 0, fmt.Sprint("ask about ", orders.ReconcileOperations))
	note(len(orders.Decline) > 0, fmt.Sprint("decline ", orders.Decline))
	note(len(orders.AcceptInverse) > 0, fmt.Sprint("accept ", orders.AcceptInverse))
	note(orders.Revive, "revive")
	note(orders.Suppress, "suppress")
	note(orders.Teardown, "teardown")
	return b
}

// wait settles whenever the state asks for it, and at no other time.
func (b *bench) wait(d time.Duration) *bench {
	end := b.settle().now.Add(d)
	for next := b.Next(); !next.IsZero() && !next.After(end); next = b.Next() {
		if !next.After(b.now) {
			b.t.Fatalf("it asks to be settled at %v, and the time is %v", next, b.now)
		}
		b.now = next
		b.settle()
	}
	b.now = end
	return b
}

// launch starts a task on an agent, as "ID.1", "ID.2" and so on.
func (b *bench) launch(id, agentID string) *bench {
	t, attempt := b.Task(id), b.NextAttempt()
	b.UsedAttempt()
	if t.Spec.Stateful && t.Claim == nil {
		b.Claimed(t, claimOf(id, agentID), attempt)
	}
	b.Launched(t, &Run{Attempt: attempt, Definition: t.NextDefinition(), AgentID: agentID, LaunchIDs: []string{fmt.Sprint(id, ".", attempt)}, Offers: []string{"offer"}}, b.now)
	return b.settle()
}

func claimOf(id, agentID string) Claim {
	return Claim{ClaimKey: ClaimKey{TaskID: id, Token: "token"}, AgentID: agentID, Volumes: []string{"data"}}
}

// runAll starts every task that waits for any offer on the agent "a", and has it report that it runs.
func (b *bench) runAll() *bench {
	var tasks []*Task
	for _, class := range b.Waiting() {
		for unit := range class.Units() {
			tasks = append(tasks, unit...)
		}
	}
	// The tasks of a gang are launched between two decisions.
	isSubscribed := b.isSubscribed
	b.isSubscribed = false
	for _, t := range tasks {
		b.launch(t.ID, "a")
	}
	b.isSubscribed = isSubscribed
	for _, t := range tasks {
		b.report(t.ID, IsRunning)
	}
	return b
}

// report sends an update about a task's launch, or about the Mesos task with that id.
func (b *bench) report(id string, outcome Outcome) *bench {
	if t := b.Task(id); t != nil {
		id = t.Run.LaunchIDs[0]
	}
	b.Updated(Update{Launch: Launch{ID: id}, Outcome: outcome, FromAgent: outcome == HasFailed, Answers: outcome == IsGone, Text: "it ended"}, b.now)
	return b.settle()
}

func (b *bench) offer(agentID string, reservations ...Claim) *bench {
	b.Offered(Offer{AgentID: agentID, Reservations: reservations}, b.now)
	return b.settle()
}

// wantOrders wants just some orders among those that begin with a word, and forgets all.
func (b *bench) wantOrders(word string, want ...string) *bench {
	b.t.Helper()
	got := slices.DeleteFunc(b.ordered, func(order string) bool { return !strings.HasPrefix(order, word) })
	if !slices.Equal(got, want) {
		b.t.Fatalf("got the orders %q, want %q", got, want)
	}
	b.ordered = nil
	return b
}

// wantPhases wants the likes of "a:running b:waiting".
func (b *bench) wantPhases(want string) *bench {
	b.t.Helper()
	var got []string
	for _, t := range b.sortedTasks() {
		got = append(got, t.ID+":"+string(t.Phase()))
	}
	return b.wantThat(strings.Join(got, " "), want)
}

func (b *bench) wantThat(got, want string) *bench {
	b.t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		b.t.Fatalf("got %q, want %q", got, want)
	}
	return b
}
