package simtest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A plan is all that a seed decides. Any of its steps can be left out.
type plan struct {
	Config
	seed uint64
	// drawnTasks and drawnAgents say that those are not the user's, and so may be shrunk.
	drawnTasks, drawnAgents bool
	realTiming              bool
	// neverTicks and unfenced stand for programs that do less than they could.
	neverTicks, unfenced bool
	// late has the tasks that the author leaves out at first.
	late  map[string]bool
	steps []step
}

// A step is one action, after a wait. An action uses what it needs of the other fields.
type step struct {
	wait   time.Duration
	action *action
	// host is empty for the one that the task was last launched on.
	host   string
	task   string
	lasts  time.Duration
	choice uint64
}

// dice draws from a seed.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// span draws a time that is as likely to be a moment as to be minutes.
func (d dice) span() time.Duration {
	limit := pick(d, time.Second, 10*time.Second, 10*time.Second, 30*time.Second, 30*time.Second, 2*time.Minute, 2*time.Minute)
	if d.oneIn(16) {
		limit = 15 * time.Minute
	}
	return time.Duration(d.between(1, 10)) * limit / 10
}

func drawPlan(config Config, seed uint64) (plan, error) {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	p := plan{
		Config:      config,
		seed:        seed,
		drawnTasks:  len(config.Tasks) == 0,
		drawnAgents: len(config.Tasks)+len(config.Agents) == 0,
		realTiming:  !d.oneIn(4),
		neverTicks:  d.oneIn(5),
		unfenced:    d.oneIn(5),
	}
	if config.Steps < 0 {
		return p, fmt.Errorf("the number of Steps is negative: %d", config.Steps)
	}
	if p.Scheduler.Framework == nil {
		p.Scheduler.Framework = sdk.NewFrameworkInfo("simulated", "simulated")
		p.Scheduler.NewIDIfRemoved = true
	}
	p.Scheduler.Framework = proto.CloneOf(p.Scheduler.Framework)
	p.Scheduler.Framework.Id = nil
	if p.drawnTasks {
		p.Tasks = drawTasks(d)
		p.late = map[string]bool{}
		for _, task := range p.Tasks {
			p.late[task.ID] = d.oneIn(6)
		}
	}
	switch {
	case p.drawnAgents:
		p.Agents = drawAgents(d)
	case len(p.Agents) == 0:
		p.Agents = largeAgents()
	}
	allowed, err := actionsWithout(config.Without)
	if err != nil {
		return p, err
	}
	p.drawSteps(d, allowed)
	return p, nil
}

// drawSteps uses only some of the actions, so that rare ones meet each other.
func (p *plan) drawSteps(d dice, allowed []*action) {
	var deck []*action
	share := d.between(1, 3)
	for _, a := range allowed {
		if d.oneIn(share) {
			deck = append(deck, slices.Repeat([]*action{a}, a.weight)...)
		}
	}
	if len(deck) == 0 {
		deck = allowed
	}
	if len(deck) == 0 {
		return
	}
	most := cmp.Or(p.Steps, 40)
	// Half of the steps are about one task and its agent, so that their effects meet.
	focus := pick(d, p.Tasks...).ID
	for range d.between((most+3)/4, most) {
		next := step{
			action: pick(d, deck...),
			host:   hostnameOf(pick(d, p.Agents...)),
			task:   pick(d, p.Tasks...).ID,
			lasts:  d.span() * time.Duration(d.between(1, 3)),
			choice: d.Uint64(),
		}
		if d.oneIn(2) {
			next.task = focus
		}
		if d.oneIn(2) {
			next.host = ""
		}
		if !d.oneIn(3) {
			next.wait = d.span()
		}
		if d.oneIn(8) {
			next.action = calm
		}
		p.steps = append(p.steps, next)
	}
	p.steps = append(p.steps, step{action: wait, wait: d.span()})
}

func hostnameOf(agent mastertest.Agent) string { return cmp.Or(agent.Hostname, agent.ID) }

func largeAgents() []mastertest.Agent {
	var agents []mastertest.Agent
	for index := range 6 {
		agents = append(agents, mastertest.Agent{
			ID:         fmt.Sprint("a", index+1),
			Resources:  sdk.MustParse("cpus:64; mem:262144; disk:4194304; ports:[31000-31999]"),
			Attributes: sdk.MustParseAttributes(fmt.Sprintf("rack:r%d;zone:z%[1]d", index/2+1)),
		})
	}
	return agents
}

// checkSetup plays the user's agents and tasks without a fault, and wants each task to start.
func (p plan) checkSetup() error {
	if p.drawnAgents {
		return nil
	}
	p.steps = nil
	w, err := newWorld(p, false)
	if err != nil {
		return err
	}
	if _, err := placement.NewScheduler(w.schedulerConfig(), p.Tasks...); err != nil {
		return err
	}
	w.run()
	if idle := w.neverLaunched(); len(idle) > 0 && !p.drawnTasks {
		return errors.New("give Agents on which every task can start: " + strings.Join(idle[:min(len(idle), 3)], "; "))
	}
	return nil
}

// neverLaunched returns the status of each such task. It returns none if a rule was
// broken, which the seed's own history will then show.
func (w *world) neverLaunched() []string {
	if w.failure != nil {
		return nil
	}
	var idle []string
	for _, status := range w.leader.Status() {
		if len(w.ledger.launchesOf[status.ID]) == 0 {
			idle = append(idle, status.String())
		}
	}
	return idle
}

// describe returns a line for the way of running, and one for each agent and each app.
func (p plan) describe() []string {
	lines := []string{fmt.Sprintf("real timing: %v, calls Tick: %v, fenced Store: %v", p.realTiming, !p.neverTicks, !p.unfenced)}
	for _, agent := range p.Agents {
		lines = append(lines, fmt.Sprintf("agent %s: %v; %v", agent.ID, agent.Resources.Quantities(), agent.Attributes))
	}
	for _, app := range appsOf(p.Tasks) {
		tasks := slices.DeleteFunc(slices.Clone(p.Tasks), func(task placement.Task) bool { return appOf(task) != app })
		lines = append(lines, fmt.Sprintf("app %s x%d: %s", app, len(tasks), describeTask(tasks[0])))
	}
	for _, task := range p.Tasks {
		if p.late[task.ID] {
			lines = append(lines, task.ID+" is left out at first")
		}
	}
	return lines
}

func describeTask(task placement.Task) string {
	parts := []string{task.Request.String()}
	add := func(isSet bool, format string, value ...any) {
		if isSet {
			parts = append(parts, fmt.Sprintf(format, value...))
		}
	}
	add(len(task.Group) > 0, "a group of %d", len(task.Group))
	add(isStateful(task), "stateful with %d volumes", len(task.Volumes))
	add(task.Gang != "", "gang %s", task.Gang)
	add(task.Once, "once")
	add(task.Health != placement.HealthCheck{}, "health check")
	add(len(task.Constraints) > 0, "%v", task.Constraints)
	add(task.Priority != 0, "priority %d", task.Priority)
	add(task.Preempt, "preempts")
	add(task.Restart != placement.RestartPolicy{}, "restart %+v", task.Restart)
	add(task.Rollout != placement.RolloutPolicy{}, "rollout %+v", task.Rollout)
	return strings.TrimPrefix(strings.Join(parts, ", "), ", ")
}

func appOf(task placement.Task) string { return cmp.Or(task.App, task.ID) }

func appsOf(tasks []placement.Task) []string {
	var apps []string
	for _, task := range tasks {
		if !slices.Contains(apps, appOf(task)) {
			apps = append(apps, appOf(task))
		}
	}
	return apps
}

func isStateful(task placement.Task) bool { return task.Keep || len(task.Volumes) > 0 }
