package reconcile

import (
	"slices"
	"time"
)

// roomLasts is how long it counts that offers have shown room for a task that is to move.
const roomLasts = 10 * time.Second

// moversPerApp limits how many of an app's tasks are tried on each set of offers.
const moversPerApp = 16

// Movers returns tasks that are to leave their agents once there is room elsewhere.
func (s *State) Movers() []*Task {
	var movers []*Task
	for app := range s.draining.all() {
		limit := len(movers) + moversPerApp
		for t := range app.with[leaving].all() {
			if len(movers) == limit {
				break
			}
			movers = append(movers, t)
		}
	}
	return movers
}

// FoundRoom records that a mover would fit the offers.
func (s *State) FoundRoom(t *Task, now time.Time) {
	t.roomUntil = now.Add(roomLasts)
	s.touch(t)
}

// InverseOffered records that the master wants an agent cleared for a window.
func (s *State) InverseOffered(agentID, offerID string, window Window) {
	a := s.agentNamed(agentID)
	a.inverseOffers = append(a.inverseOffers, offerID)
	a.due.moveTo(&s.dueAgents)
	s.setWindow(a, window)
}

// InverseOfferRescinded records that a window has been changed or called off.
func (s *State) InverseOfferRescinded(offerID string) {
	for _, a := range s.agents {
		if slices.Contains(a.inverseOffers, offerID) {
			a.inverseOffers = without(a.inverseOffers, offerID)
			s.setWindow(a, Window{})
		}
	}
}

func (s *State) setWindow(a *agent, window Window) {
	if a.window.Start.Equal(window.Start) && a.window.End.Equal(window.End) {
		return
	}
	a.window = window
	for _, t := range s.TasksOn(a.id) {
		s.touch(t)
	}
}
