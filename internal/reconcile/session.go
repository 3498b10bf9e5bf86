package reconcile

import (
	"maps"
	"slices"
	"time"
)

// A session is what holds for one subscription.
type session struct {
	isSubscribed bool
	subscribedAt time.Time
	// heartbeat is the time between two, or zero if none come.
	heartbeat time.Duration

	// nextSurvey is when to ask the master about every task, and surveys how often that was done.
	nextSurvey time.Time
	surveys    int
	teardown   retry

	isSuppressed bool
	// hasNewNeed says that something has begun to wait, which declined offers may suit.
	hasNewNeed bool
	// revivedAt is when the last REVIVE went out, unless offers have come since.
	revivedAt time.Time
	revive    retry
	// watchUntil is until when offers are wanted just to look at them.
	watchUntil time.Time
	// isPlacing says that the owner may yet use the offers in hand.
	isPlacing bool
	hold      hold

	// idleExecutors has those that the latest offers listed, and that no launch used.
	idleExecutors []Executor

	zombies      map[string]*zombie
	zombieAgenda agenda[*zombie]
	answers      map[string]*answer
	answerAgenda agenda[*answer]
}

// A hold is the keeping of unused offers for a gang, whose offers may not come together.
type hold struct {
	// isWanted says that the latest offers were too few for a gang.
	isWanted bool
	// until is when the present hold ends. It is zero if there is none.
	until   time.Time
	endedAt time.Time
	// rounds counts the holds since anything changed that could help the gang.
	rounds int
}

// A zombie is a Mesos task that runs, and is no launch of any task.
type zombie struct {
	Launch
	kill retry
	look appointment[*zombie]
}

// An answer is an offer that has been answered by a call that may have been lost.
type answer struct {
	offerID string
	repeats int
	look    appointment[*answer]
}

// watchTime is long enough to see the offers of every agent, even if a call is lost.
const watchTime = 30 * time.Second

// IsSubscribed reports whether there is a subscription.
func (s *State) IsSubscribed() bool { return s.isSubscribed }

// Subscribed records a new subscription. The heartbeat is zero if none will come.
func (s *State) Subscribed(frameworkID string, heartbeat time.Duration, now time.Time) {
	s.Framework.ID = frameworkID
	s.session = session{
		isSubscribed: true,
		subscribedAt: now,
		heartbeat:    heartbeat,
		revivedAt:    now,
		watchUntil:   now.Add(watchTime / 2), // The first offers show any orphans.
		zombies:      map[string]*zombie{},
		answers:      map[string]*answer{},
	}
	s.revive.sent(now, frameworkID)
	// The master sends again the inverse offers that still apply.
	for _, a := range s.agents {
		a.window = Window{}
		a.inverseOffers = nil
	}
	for _, t := range s.sortedTasks() {
		for _, run := range t.Runs() {
			run.doubted = true
			run.unheard = true
			run.ask = retry{}
			run.Offers = nil
		}
		if !t.IsBlank() {
			s.touch(t)
		}
	}
	for _, release := range s.Releases() {
		s.releaseAgenda.markDue(&release.look)
	}
}

// Unsubscribed records the end of the subscription. Nothing is decided until the next.
func (s *State) Unsubscribed() {
	s.session = session{}
	s.orders = Orders{}
}

// Removed records that the master has removed the framework, which ends all its tasks.
// The next subscription makes a new one.
func (s *State) Removed(now time.Time) {
	s.Unsubscribed()
	s.Framework.ID = ""
	s.Framework.Recovering = false
	for _, t := range s.sortedTasks() {
		for _, run := range []*Run{t.Run, t.Outgoing, t.Lost} {
			if run != nil {
				s.noteEnd(t, run, false, "the framework was removed", now)
				s.drop(t, run)
			}
		}
	}
	for _, release := range s.releases {
		s.Unreserved(release.Operation, false)
	}
}

// Recover takes over a framework of which nothing is recorded. The wanted tasks may
// run already, and the stateful ones may have data.
func (s *State) Recover(frameworkID string) {
	s.Framework.ID = frameworkID
	s.Framework.Recovering = true
	for _, t := range s.sortedTasks() {
		if t.KeepsClaim() {
			t.MayHaveData = true
			s.change(t)
		}
	}
}

// SkipAttempts moves the count of attempts up to the clock. The records may be lost or
// from a backup, so only the clock is sure to be past every id that has been used.
func (s *State) SkipAttempts(now time.Time) {
	s.Framework.Attempts = max(s.Framework.Attempts, now.UnixMilli())
	if s.Framework.Recovering {
		s.Framework.AdoptsBelow = s.Framework.Attempts + 1
	}
}

// NextAttempt returns a number that no launch has had.
func (s *State) NextAttempt() int64 { return s.Framework.Attempts + 1 }

// UsedAttempt records that calls with the number from NextAttempt are going out.
func (s *State) UsedAttempt() { s.Framework.Attempts++ }

// watch asks for offers for long enough to see those of every agent.
func (s *State) watch(now time.Time) {
	s.watchUntil = now.Add(watchTime)
	s.hasNewNeed = true
}

// IsHolding reports whether unused offers are to be kept for a gang.
func (s *State) IsHolding() bool { return !s.hold.until.IsZero() }

// IsSuppressed reports whether the last word to the master was SUPPRESS.
func (s *State) IsSuppressed() bool { return s.isSuppressed }

// HasNewNeed reports whether something has begun to wait since offers were last asked for.
func (s *State) HasNewNeed() bool { return s.hasNewNeed }

// Refusal returns for how long to decline offers. That is less than usual if the next
// offer is to wake a task: see needsOffersAsClock.
func (s *State) Refusal(now time.Time) time.Duration {
	t := s.imminent.first()
	if t == nil || !t.NotBefore.After(now) {
		return s.config.Refuse
	}
	return min(s.config.Refuse, t.NotBefore.Sub(now))
}

// Releases returns the claims that are being torn down, sorted.
func (s *State) Releases() []*Release {
	return slices.SortedFunc(maps.Values(s.releases), func(a, b *Release) int { return a.Claim.Compare(b.Claim.ClaimKey) })
}

// Release returns a release, or nil.
func (s *State) Release(key ClaimKey) *Release { return s.releases[key] }

// Stray returns a stray, or nil.
func (s *State) Stray(key ClaimKey) *Stray {
	for _, stray := range s.strays[key.TaskID] {
		if stray.Claim.Token == key.Token {
			return stray
		}
	}
	return nil
}

// Orphans returns the reservations that no wanted task has and that are not released, sorted.
func (s *State) Orphans() []Claim {
	var orphans []Claim
	for _, t := range s.tasks {
		if t.Claim != nil && !t.KeepsClaim() {
			orphans = append(orphans, *t.Claim)
		}
	}
	for _, strays := range s.strays {
		for _, stray := range strays {
			orphans = append(orphans, stray.Claim)
		}
	}
	slices.SortFunc(orphans, func(a, b Claim) int { return a.Compare(b.ClaimKey) })
	return orphans
}
