package simtest

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A world is one history as it is played.
type world struct {
	plan
	master *mastertest.Master
	start  time.Time
	// hosts has each machine that is not gone, by the name that the steps know it by.
	hosts   map[string]*host
	outages []*outage
	// stalls is how many of the next launches never start.
	stalls int
	// ambush, if not nil, strikes the agent that the next ACCEPT is for, just before it arrives.
	ambush func(*host)

	author
	driver
	ledger ledger

	failure *Failure
	// history and trace are kept only if traces is set.
	traces         bool
	history, trace []string
}

// A host is a machine, whatever id its agent has.
type host struct {
	mastertest.Agent
	// name is the one that steps know it by. A machine that replaces it has the same.
	name string
	// away says that a fault keeps its agent from working, and broken that launches fail.
	away, broken bool
	gone         bool
	// returns counts the ids that it has had.
	returns int
	// seen is what it had when the rules last looked.
	seen sdk.Resources
}

// An outage is a fault that has yet to end.
type outage struct {
	end  func()
	stop func()
}

// play returns nil if every rule holds.
func play(p plan, traces bool) *Failure {
	w, err := newWorld(p, traces)
	if err != nil {
		return &Failure{Seed: p.seed, Rule: GoodConduct, Detail: err.Error()}
	}
	w.run()
	if w.failure != nil && traces {
		w.failure.Setup = p.describe()
		w.failure.History = w.history
		w.failure.Trace = w.trace
	}
	return w.failure
}

func newWorld(p plan, traces bool) (*world, error) {
	w := &world{plan: p, traces: traces, hosts: map[string]*host{}, author: newAuthor(p), ledger: newLedger(p.Tasks)}
	options := mastertest.Options{RealTiming: p.realTiming, OnLaunch: w.launched, OnRefusal: w.judgeRefusal}
	options.Domain.Region = p.Scheduler.Options.Region
	for _, agent := range slices.Backward(p.Agents) {
		if p.Scheduler.Options.Region == "" && !agent.Domain.IsZero() {
			options.Domain = agent.Domain
		}
	}
	var err error
	w.master, err = mastertest.New(options)
	if err != nil {
		return nil, err
	}
	w.start = w.master.Now()
	for _, agent := range p.Agents {
		agent.Hostname = hostnameOf(agent)
		if w.hosts[agent.Hostname] != nil {
			return nil, fmt.Errorf("two agents have the host name %.80q", agent.Hostname)
		}
		if err := w.join(agent.Hostname, agent); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// join adds a new machine, which steps know by the given name.
func (w *world) join(name string, agent mastertest.Agent) error {
	h := &host{Agent: agent, name: name}
	w.hosts[name] = h
	w.ledger.hostOf[agent.ID] = h
	return w.master.AddAgent(agent)
}

// errBroken unwinds a history once a rule is broken.
var errBroken = errors.New("a rule is broken")

func (w *world) run() {
	defer func() {
		if cause := recover(); cause != nil && w.failure == nil {
			w.failure = &Failure{Seed: w.seed, Rule: GoodConduct, Detail: fmt.Sprint("panic: ", cause)}
		}
	}()
	w.startScheduler()
	for _, s := range w.steps {
		if s.wait > 0 {
			w.master.Advance(s.wait)
		}
		if last := w.ledger.latestLaunch(s.task); s.host == "" && last != nil {
			s.host = last.host.name
		}
		s.action.do(w, s)
		w.supervise()
		w.checkState()
	}
	w.settle()
}

// broke ends the history.
func (w *world) broke(rule Rule, format string, args ...any) {
	w.failure = &Failure{Seed: w.seed, Rule: rule, Detail: fmt.Sprintf("at %v, ", w.elapsed()) + fmt.Sprintf(format, args...)}
	panic(errBroken)
}

// must takes the error of a step that the world's own state allows.
func (w *world) must(err error) {
	if err != nil {
		w.broke(GoodConduct, "the simulation cannot go on: %v", err)
	}
}

func (w *world) elapsed() time.Duration { return w.master.Now().Sub(w.start) }

// did notes a step that has had an effect.
func (w *world) did(format string, args ...any) {
	if w.traces {
		w.note("* "+format, args...)
		w.history = append(w.history, w.trace[len(w.trace)-1])
	}
}

func (w *world) note(format string, args ...any) {
	if w.traces {
		w.trace = append(w.trace, fmt.Sprintf("%9v ", w.elapsed())+fmt.Sprintf(format, args...))
	}
}

// until runs end after a time, or when the faults stop.
func (w *world) until(lasts time.Duration, end func()) {
	o := &outage{end: end}
	o.stop = w.master.AfterFunc(lasts, func() { w.endOutage(o) })
	w.outages = append(w.outages, o)
	w.ledger.noteDisturbance()
}

func (w *world) endOutage(o *outage) {
	o.stop()
	w.outages = slices.DeleteFunc(w.outages, func(other *outage) bool { return other == o })
	o.end()
	w.supervise()
}

// launched is called as a task reaches its agent, and says what its command does.
func (w *world) launched(received mastertest.Launch) mastertest.Behavior {
	l := w.ledger.byID[received.Task.TaskId.GetValue()]
	if l == nil {
		return mastertest.Behavior{}
	}
	behavior := w.usualBehavior(l, received)
	switch {
	case strings.HasPrefix(l.version, crashingVersion):
		behavior = mastertest.Behavior{Exits: true, RunsFor: 3 * time.Second, ExitCode: 1}
	case strings.HasPrefix(l.version, stallingVersion):
		behavior.NeverStarts = true
	case strings.HasPrefix(l.version, sickVersion):
		behavior.Unhealthy = true
	case l.host.DefaultIsolators && len(l.task.Group) > 0 && len(l.task.Volumes) > 0:
		// The scheduler has such a command test for its volume first.
		behavior = mastertest.Behavior{Exits: true, ExitCode: 1}
	}
	l.doomed = l.doomed || isDoomed(behavior, l.task, received.Task)
	w.checkData(l)
	switch {
	case l.host.broken:
		behavior.LaunchFails = true
	case w.stalls > 0:
		w.stalls--
		behavior.NeverStarts = true
	}
	return behavior
}

func (w *world) usualBehavior(l *launch, received mastertest.Launch) mastertest.Behavior {
	if w.OnLaunch != nil {
		return w.OnLaunch(received)
	}
	// What one task does must not change when the shrinker drops another.
	hash := fnv.New32a()
	fmt.Fprint(hash, w.seed, l.task.ID)
	seconds := func(most uint32) time.Duration { return time.Duration(hash.Sum32()%most) * time.Second }
	return mastertest.Behavior{StartsAfter: seconds(3), StopsAfter: seconds(2) * 20, Exits: l.task.Once, RunsFor: time.Minute + seconds(61)}
}

// isDoomed reports whether a launch can never go on serving, or finish for good.
func isDoomed(behavior mastertest.Behavior, task placement.Task, info *pb.TaskInfo) bool {
	endsEarly := behavior.Exits && (behavior.ExitCode != 0 || !task.Once)
	isSick := behavior.Unhealthy && info.HealthCheck != nil
	return endsEarly || isSick || behavior.NeverStarts || behavior.LaunchFails || behavior.UnknownUser
}

// raceCauses are the refusals that a fault can bring on a scheduler that is right. The last
// is that of the SUBSCRIBE with which a deposed one keeps itself from taking over.
var raceCauses = []sdk.Cause{
	sdk.CauseOfferGone, mastertest.CauseStreamID, mastertest.CauseNotSubscribed, mastertest.CauseUnknownFramework,
	mastertest.CauseUnknownExecutor, mastertest.CauseFrameworkRemoved, mastertest.CauseBadFramework,
}

func (w *world) judgeRefusal(refusal mastertest.Refusal) {
	w.note("refused: %v", refusal)
	if !slices.Contains(raceCauses, refusal.Cause) {
		w.broke(GoodConduct, "the master refuses %v", refusal)
	}
}
