package reconcile

import (
	"fmt"
	"time"
)

// Progress says how far an app's rollout is.
type Progress struct {
	App string
	// Updated counts the tasks that are as they are wanted, of Total.
	Updated, Total int
	// IsStopped says that a new version is failing, and IsReverted that one was given up.
	IsStopped, IsReverted bool
	// Reason says why it is stopped or reverted, or what it waits for.
	Reason string
}

// Rollouts returns the progress of each app that is not at rest as it is wanted.
func (s *State) Rollouts() []Progress {
	var all []Progress
	for app := range s.unsettled.all() {
		progress := app.progress()
		for t := range app.with[inApp].all() {
			if !t.IsOutOfDate() && !t.is(unproven) {
				progress.Updated++
			}
		}
		all = append(all, progress)
	}
	return all
}

// Progress returns that of a wanted task's app, without counting what is Updated.
func (t *Task) Progress() Progress { return t.app.progress() }

func (g *group) progress() Progress {
	progress := Progress{App: g.name, Total: g.count(inApp)}
	switch {
	case g.count(suspect) > 0:
		progress.IsStopped = true
		progress.Reason = g.with[suspect].first().trouble()
	case g.count(rejected) > 0 && g.count(onTrial) == 0:
		progress.IsReverted = true
		progress.Reason = g.with[rejected].first().Why
	case g.count(unproven) > 0:
		progress.Reason = fmt.Sprintf("waiting for %.80q to come up", g.with[unproven].first().ID)
	case g.count(down) > 0:
		progress.Reason = fmt.Sprintf("waiting for %.80q, which is down", g.with[down].first().ID)
	case g.count(failing) > 0 && g.count(stale) == 0:
		progress.Reason = fmt.Sprintf("waiting for %.80q to stay up after its failure", g.with[failing].first().ID)
	case g.count(staleBusy) > 0 && g.policy().Floor > 0:
		progress.Reason = fmt.Sprintf("%d tasks serve, and the floor is %d", g.count(up), g.policy().Floor)
	}
	return progress
}

// Holdup says what keeps a waiting task from being tried on any offer, if anything does.
func (t *Task) Holdup(now time.Time) string {
	switch {
	case t.isExhausted():
		return "it has used up its attempts: " + t.LastEnd
	case t.Run == nil && now.Before(t.NotBefore):
		return fmt.Sprintf("backing off for %v after %s", t.NotBefore.Sub(now).Round(time.Second), t.LastEnd)
	case t.Unconfirmed && t.Lost != nil:
		return "its agent left before it confirmed the reservation, so it may have data there: Replace gives that up"
	case t.seeksData():
		return "it may have data from before the Store was lost, so it waits for its reservation or for Replace"
	case t.gang == nil || t.gang.class != nil:
		return ""
	case t.gang.count(exhausted) > 0:
		return fmt.Sprintf("%.80q of its gang has used up its attempts", t.gang.with[exhausted].first().ID)
	}
	return fmt.Sprintf("%d of the %d tasks of its gang are not ready to start", t.gang.count(inGang)-t.gang.count(ready), t.gang.count(inGang))
}
