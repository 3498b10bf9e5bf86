package cluster

import (
	"cmp"
	"fmt"
	"slices"
)

// A LostTask is a task of a lost agent that does not run again.
type LostTask struct {
	ID string `json:"id"`
	// Framework is the name of its framework, and Hostname that of its agent.
	Framework string `json:"framework"`
	Hostname  string `json:"hostname"`
	// Reason says why, as in "it has the persistent volume orders".
	Reason string `json:"reason"`
}

// A lostUnit is a unit and the agent that it was on.
type lostUnit struct {
	*unit
	agent *Agent
}

// queueLostTasks has frameworks ask again for the tasks of lost agents, with the
// largest first, as those are the hardest to place.
func (s *simulation) queueLostTasks(lost []Agent) error {
	if len(lost) == 0 {
		return nil
	}
	var total tally
	for i := range lost {
		total.add(lost[i].Total.Quantities())
	}
	basis := total.total()
	size := func(alike []lostUnit) float64 { return DominantShare(pointer(alike[0].request.Quantities()), &basis) }
	groups := s.groupLostUnits(lost)
	slices.SortStableFunc(groups, func(a, b []lostUnit) int { return cmp.Compare(size(b), size(a)) })
	for _, alike := range groups {
		first := alike[0]
		workload := Workload{Framework: first.framework, Role: first.role, Task: first.request, Tasks: len(alike)}
		if err := s.addWorkload(s.schedulersByID[first.framework], workload); err != nil {
			return err
		}
		q := s.queues[len(s.queues)-1]
		q.relaunches, q.members = alike, len(first.tasks)
	}
	return nil
}

// groupLostUnits returns the units that can run again, with those together that are alike.
func (s *simulation) groupLostUnits(lost []Agent) [][]lostUnit {
	type kind struct {
		framework, role, request string
		tasks                    int
	}
	var groups [][]lostUnit
	positions := map[kind]int{}
	census := newPortCensus(s.cluster.Agents)
	for i := range lost {
		m := census.moverFrom(&lost[i], false)
		for _, u := range lost[i].units() {
			m.prepare(u)
			next := lostUnit{u, &lost[i]}
			owner := s.schedulersByID[u.framework]
			if owner != nil {
				owner.lost += len(u.tasks)
			}
			switch {
			case u.obstacle != "":
				s.loseForGood(next, "it "+u.obstacle)
			case owner == nil || u.request.IsEmpty():
				s.loseForGood(next, "the dumps do not give its framework or its resources")
			case s.NoRelaunch:
				s.loseForGood(next, "the scenario launches no task again")
			default:
				u.role = cmp.Or(u.role, owner.onlyRole(), "*")
				key := kind{u.framework, u.role, u.request.String(), len(u.tasks)}
				if _, found := positions[key]; !found {
					positions[key] = len(groups)
					groups = append(groups, nil)
				}
				groups[positions[key]] = append(groups[positions[key]], next)
			}
		}
	}
	return groups
}

func (s *simulation) loseForGood(lost lostUnit, reason string) {
	framework := lost.framework
	if owner := s.schedulersByID[framework]; owner != nil {
		framework = cmp.Or(owner.Name, owner.ID)
	}
	for _, id := range lost.tasks {
		s.lostForGood = append(s.lostForGood, LostTask{ID: id, Framework: framework, Hostname: lost.agent.Name(), Reason: reason})
	}
}

// listLostForGood returns the tasks that cannot move, and if the run has settled, those that still wait.
func (s *simulation) listLostForGood(isSettled bool) []LostTask {
	for _, q := range s.queues {
		if len(q.relaunches) == 0 || !isSettled {
			continue
		}
		for _, lost := range q.relaunches[len(q.relaunches)-q.left:] {
			s.loseForGood(lost, fmt.Sprintf("no agent offers it %.200s", lost.request))
		}
	}
	return s.lostForGood
}
