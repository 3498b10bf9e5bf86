package suite

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// placeRulesAllow says whether a task's rules let it join some tasks on an offer's
// agent. It follows the rules as they are written, and shares no code with the SDK.
func placeRulesAllow(problem placement.Problem, task placement.Task, offer sdk.Offer, others []placement.Running) bool {
	if !placeFixedRulesAllow(task, offer) {
		return false
	}
	agent := placement.AgentOf(offer)
	var here, app, gang []placement.Running
	for _, other := range others {
		if other.Agent.ID == agent.ID {
			here = append(here, other)
		}
		if other.App == task.App {
			app = append(app, other)
		}
		if other.Gang == task.Gang && task.Gang != "" {
			gang = append(gang, other)
		}
	}
	for _, constraint := range task.Constraints {
		rule := placeReadRule(constraint)
		if !rule.countAllows(agent, app, placeEligibleValues(problem, task, rule)) {
			return false
		}
		if rule.operator == "CLUSTER" && !rule.countAllows(agent, gang, nil) {
			return false
		}
	}
	return task.Allow == nil || task.Allow(placement.Candidate{Agent: agent, Here: here, Peers: app})
}

// placeFixedRulesAllow applies the rules that do not depend on other tasks.
func placeFixedRulesAllow(task placement.Task, offer sdk.Offer) bool {
	window := offer.Unavailability()
	draining := !window.IsZero() && !placeNow.Before(window.Start.Add(-time.Hour)) && placeNow.Before(window.End)
	remote := offer.Domain().Region == "us" && !task.AllowRemote && !strings.Contains(task.Constraints.String(), "@zone")
	if draining && !task.AllowMaintenance || remote || task.Role != "" && task.Role != offer.Role() {
		return false
	}
	return !slices.ContainsFunc(task.Constraints, func(c placement.Constraint) bool { return !placeReadRule(c).matches(placement.AgentOf(offer)) })
}

func placeEligibleValues(problem placement.Problem, task placement.Task, rule placeRule) []string {
	var values []string
	for _, offer := range problem.Offers {
		if rule.operator == "MAX_SKEW" && placeFixedRulesAllow(task, offer) {
			values = append(values, rule.valueOf(placement.AgentOf(offer)))
		}
	}
	return values
}

type placeRule struct{ field, operator, operand string }

func placeReadRule(constraint placement.Constraint) placeRule {
	parts := append(strings.Split(constraint.String(), ":"), "")
	return placeRule{parts[0], parts[1], parts[2]}
}

// valueOf returns "" for an agent that lacks the field.
func (r placeRule) valueOf(agent placement.Agent) string {
	rack, _ := agent.Attributes.Text("rack")
	return map[string]string{"hostname": agent.Hostname, "@zone": agent.Domain.Zone, "rack": rack}[r.field]
}

func (r placeRule) matches(agent placement.Agent) bool {
	value := r.valueOf(agent)
	switch {
	case value == "":
		return r.operator == "UNLIKE"
	case r.operator == "LIKE" || r.operator == "UNLIKE":
		return regexp.MustCompile("^(?:"+r.operand+")$").MatchString(value) == (r.operator == "LIKE")
	case r.operator == "IS" || r.operator == "CLUSTER" && r.operand != "":
		return value == r.operand
	}
	return true
}

func (r placeRule) countAllows(agent placement.Agent, others []placement.Running, eligible []string) bool {
	value := r.valueOf(agent)
	number, _ := strconv.Atoi(r.operand)
	counts := map[string]int{}
	for _, other := range others {
		counts[r.valueOf(other.Agent)]++
	}
	switch r.operator {
	case "UNIQUE":
		return counts[value] == 0
	case "MAX_PER":
		return counts[value] < number
	case "CLUSTER":
		return r.operand != "" || len(others) == 0 || r.valueOf(others[0].Agent) == value
	case "GROUP_BY":
		return counts[value] == 0 || len(counts) >= number && counts[value] == slices.Min(slices.Collect(maps.Values(counts)))
	case "MAX_SKEW":
		delete(counts, "")
		for _, other := range eligible {
			counts[other] += 0
		}
		return counts[value]+1-slices.Min(slices.Collect(maps.Values(counts))) <= number
	}
	return true
}

// placeWholeRequest returns all that a task takes from an agent, with or without its executor.
func placeWholeRequest(t tb, task placement.Task, withExecutor bool) sdk.Request {
	request := task.Request
	for _, member := range task.Group {
		request = ok(request.Add(member.Request))(t)
	}
	for _, volume := range task.Volumes {
		request = ok(request.Add(ok(sdk.NewRequest(sdk.Need{Name: "disk", Amount: volume.Size}))(t)))(t)
	}
	switch {
	case !withExecutor:
		return request
	case len(task.Group) > 0:
		return ok(request.Add(sdk.GroupExecutor("").Request))(t)
	}
	return ok(request.Add(task.Executor.Request))(t)
}

// placeCanPlaceAll tries every order of some plain tasks, and every offer for each.
func placeCanPlaceAll(problem placement.Problem, tasks []placement.Task, offers []sdk.Offer, others []placement.Running) bool {
	for i, task := range tasks {
		// Tasks with one Command are alike.
		if i > 0 && tasks[i-1].Command == task.Command {
			continue
		}
		for at, offer := range offers {
			fit, err := offer.Fit(task.Request)
			if err != nil || !placeRulesAllow(problem, task, offer, others) {
				continue
			}
			left := slices.Clone(offers)
			left[at] = fit.Remaining
			placed := placement.Running{App: task.App, Gang: task.Gang, Agent: placement.AgentOf(offer)}
			if placeCanPlaceAll(problem, slices.Delete(slices.Clone(tasks), i, i+1), left, append(slices.Clip(others), placed)) {
				return true
			}
		}
	}
	return len(tasks) == 0
}
