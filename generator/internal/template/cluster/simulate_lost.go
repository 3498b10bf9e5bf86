package cluster

import (
	"cmp"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// queueLostTasks has frameworks ask again for the tasks of lost agents, with the
// largest first, as those are the hardest to place.
func (s *simulation) queueLostTasks(lost []Agent) error {
	var workloads []Workload
	positions := map[[3]string]int{}
	for i := range lost {
		for _, task := range lost[i].tasksWithExecutors() {
			owner := s.schedulersByID[task.Framework]
			if owner == nil {
				continue
			}
			owner.lost++
			request, canMove := requestFor(task.Resources)
			if !canMove {
				owner.stuck++
			}
			if !canMove || s.NoRelaunch || request.IsEmpty() {
				continue
			}
			role := cmp.Or(task.Role, owner.onlyRole(), "*")
			key := [3]string{owner.ID, role, request.String()}
			if _, found := positions[key]; !found {
				positions[key] = len(workloads)
				workloads = append(workloads, Workload{Framework: owner.ID, Role: role, Task: request})
			}
			workloads[positions[key]].Tasks++
		}
	}
	var total tally
	for i := range lost {
		total.add(lost[i].Total.Quantities())
	}
	basis := total.total()
	size := func(w Workload) float64 { return DominantShare(pointer(w.Task.Quantities()), &basis) }
	slices.SortStableFunc(workloads, func(a, b Workload) int { return cmp.Compare(size(b), size(a)) })
	for _, workload := range workloads {
		if err := s.addWorkload(s.schedulersByID[workload.Framework], workload); err != nil {
			return err
		}
	}
	return nil
}

// tasksWithExecutors returns the agent's tasks. The first task of each executor has the executor's resources too.
func (a *Agent) tasksWithExecutors() []Task {
	executors := map[[2]string]sdk.Resources{}
	for _, executor := range a.Executors {
		executors[[2]string{executor.Framework, executor.ID}] = executor.Resources
	}
	tasks := slices.Clone(a.Tasks)
	for i := range tasks {
		key := [2]string{tasks[i].Framework, tasks[i].Executor}
		tasks[i].Resources = tasks[i].Resources.Add(executors[key])
		delete(executors, key)
	}
	return tasks
}

// requestFor returns a request for the same amounts elsewhere, or false if the
// resources cannot be had elsewhere, as a volume cannot.
func requestFor(resources sdk.Resources) (sdk.Request, bool) {
	var needs []sdk.Need
	for resource := range resources.All() {
		if resource.IsPersistentVolume() {
			return sdk.Request{}, false
		}
		need := sdk.Need{Name: resource.Name(), Amount: sdk.Of(resource).Quantities().Get(resource.Name()), Revocable: resource.IsRevocable()}
		if source := resource.Disk().GetSource(); source.GetType() != pb.Resource_DiskInfo_Source_UNKNOWN {
			need.Disk, need.Profile = sdk.DiskType(source.GetType().String()), source.GetProfile()
		}
		needs = append(needs, need)
	}
	request, err := sdk.NewRequest(needs...)
	return request, err == nil
}
