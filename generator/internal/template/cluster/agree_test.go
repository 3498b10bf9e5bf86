package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/cluster"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A draw is a small random cluster, and tasks of one kind to add to it.
type draw struct {
	*cluster.Cluster
	task  sdk.Request
	role  string
	where placement.Constraints
	// orderMatters says that reservations pay for parts of tasks, so that a framework
	// that takes offers as they come may spend its quota less well than it could.
	orderMatters bool
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var drawnRoles = []string{"eng", "eng/a", "eng/b", "ops", "web"}

func drawCluster(random *rand.Rand) draw {
	d := draw{
		Cluster: &cluster.Cluster{Options: allocator.MesosDefaults(), Domain: sdk.Domain{Region: "home", Zone: "a"}},
		task:    sdk.MustParseRequest(pick(random, "cpus:1", "cpus:2; mem:64", "cpus:1.5; mem:128; ports:2", "cpus:1; gpus:1", "cpus:1; ports:[80-80]", "disk:30")),
		role:    pick(random, append(drawnRoles, "*")...),
	}
	d.Options.NestedQuota = random.IntN(2) == 0
	d.Frameworks = []cluster.Framework{{ID: "old", Roles: drawnRoles}}
	hasReservations := random.IntN(2) == 0
	for i := range 2 + random.IntN(5) {
		id := fmt.Sprint("a", i)
		agent := cluster.Agent{
			ID: id, Hostname: id, Status: pick(random, cluster.Active, cluster.Active, cluster.Active, cluster.Deactivated),
			Domain:     sdk.Domain{Region: pick(random, "home", "home", "home", "far"), Zone: "a"},
			Attributes: sdk.NewAttributes(sdk.TextAttribute("rack", fmt.Sprint("r", i%2))),
			Total:      sdk.MustParse(fmt.Sprintf("cpus:%d; mem:%d; disk:100; ports:[80-89]; gpus:%d", 3+random.IntN(8), 100*random.IntN(8), pick(random, 0, 0, 0, 2))),
		}
		for n := random.IntN(3); n > 0 && hasReservations; n-- {
			owner := pick(random, drawnRoles...)
			reservation := pick(random, sdk.StaticReservation(owner), sdk.DynamicReservation(owner, "p", sdk.Label("k", "v")))
			agent.Total = agent.Total.Add(must(sdk.MustParse(pick(random, "cpus:3", "mem:200", "cpus:4; mem:256")).PushReservation(reservation)))
		}
		role := pick(random, drawnRoles...)
		held := must(sdk.MustParse(fmt.Sprint("cpus:", 1+random.IntN(3))).Allocate(role))
		agent.Tasks = []cluster.Task{{Holder: cluster.Holder{ID: "t-" + id, Framework: "old", Role: role, Resources: held}}}
		d.Agents = append(d.Agents, agent)
	}
	for range 6 {
		guarantee := random.IntN(7)
		change := cluster.RoleChange{
			Name:       pick(random, drawnRoles...),
			Guarantees: pointerTo(sdk.MustParseQuantities(fmt.Sprint("cpus:", guarantee))),
			Limits:     pointerTo(sdk.MustParseLimits(pick(random, "", fmt.Sprint("cpus:", guarantee+random.IntN(6)), "cpus:14; mem:600"))),
		}
		// What would not be a valid tree is left out.
		if changed, err := d.With(cluster.Changes{Roles: []cluster.RoleChange{change}}); err == nil {
			d.Cluster = changed
		}
	}
	d.orderMatters = hasReservations
	if random.IntN(3) == 0 {
		d.where = constraints(pick(random, "hostname:UNIQUE", "rack:MAX_PER:3", "rack:IS:r1", "@region:IS:far"))
	}
	return d
}

func pointerTo[T any](value T) *T { return &value }

func TestFitPlaceAndSimulateAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 0))
	lowered := 0
	for trial := range 300 {
		d := drawCluster(random)
		fit := must(d.Capacity(cluster.Query{Task: d.task, Role: d.role, Where: d.where}))
		if slices.ContainsFunc(fit.Stops, func(r cluster.Reason) bool { return r.Rule == allocator.Limit || r.Rule == allocator.Headroom }) {
			lowered++
		}
		task := placement.Task{ID: "new", Request: d.task, Role: d.role, Constraints: d.where}
		for _, tasks := range []int{fit.Count, fit.Count + 5} {
			layout := must(d.Place(t.Context(), cluster.Placing{Tasks: task.Times(tasks)}))
			if len(layout.Placed) != fit.Count || len(layout.Unplaced) != tasks-fit.Count {
				t.Errorf("trial %d: %d of %v fit for %s under %v, but %d of %d are placed", trial, fit.Count, d.task, d.role, d.where, len(layout.Placed), tasks)
			}
		}
		if d.where != nil {
			continue
		}
		report := simulate(t, d.Cluster, cluster.Workload{Framework: "new", Role: d.role, Task: d.task, Endless: true})
		if running := report.Frameworks[1].Running; running != fit.Count && (running > fit.Count || !d.orderMatters) {
			t.Errorf("trial %d: %d of %v fit for %s, but %d run", trial, fit.Count, d.task, d.role, running)
		}
	}
	if lowered < 30 {
		t.Errorf("quota lowered only %d counts", lowered)
	}
}

func TestNestedQuotaKeepsASiblingsGuarantee(t *testing.T) {
	c := idle("cpus:20")
	c.Options.NestedQuota = true
	c.Roles = []cluster.Role{guarantee("eng", "cpus:6"), guarantee("eng/b", "cpus:6")}
	c.Roles[0].Limits = sdk.MustParseLimits("cpus:10")
	got := capacity(t, c, "cpus:1", cluster.Query{Role: "eng/a"})
	is(t, got.Count, "4")
	is(t, got.Quota[0].Text, "the limits of eng leave cpus:4, once cpus:6 is kept for the guarantees of other roles below it, which allows 4 tasks")
	mentions(t, simulate(t, c, endless("a", "eng/a", "cpus:1")).Frameworks[0].Reasons, "cpus:6 is kept")
}

func TestOnlyAFrameworkSettlesWhichAgentsCount(t *testing.T) {
	c := idle("cpus:4", "cpus:4; gpus:1", "cpus:4", "cpus(db):2")
	c.Domain, c.Agents[2].Domain = sdk.Domain{Region: "home"}, sdk.Domain{Region: "far", Zone: "a"}
	c.Frameworks = []cluster.Framework{
		{ID: "plain", Roles: []string{"db", "web"}},
		{ID: "able", Roles: []string{"web"}, Capabilities: sdk.FrameworkCapabilities{GPUResources: true, RegionAware: true}},
		{ID: "roleless"},
	}
	for want, query := range map[string]cluster.Query{
		"[4 12 * true]":     {},
		"[4 12 * false]":    {Count: 5},
		"[4 4 * true]":      {Where: constraints("@region:IS:far")},
		"[6 6 db true]":     {Framework: "plain", Count: 6},
		"[4 4 web true]":    {Framework: "plain", Role: "web"},
		"[12 12 web false]": {Framework: "able", Count: 13},
	} {
		got := capacity(t, c, "cpus:1", query)
		is(t, []any{got.Count, got.AtMost, got.Role, got.Fits}, want)
	}
	tasks := placement.Task{ID: "t", Request: sdk.MustParseRequest("cpus:1")}.Times(20)
	is(t, len(must(c.Place(t.Context(), cluster.Placing{Tasks: tasks, Framework: "able"})).Placed), "12")
	for framework, want := range map[string]string{"plain": "its tasks need a role", "roleless": "list no role", "none": "no framework has"} {
		_, err := c.Place(t.Context(), cluster.Placing{Tasks: tasks, Framework: framework})
		mentions(t, err, want)
	}
	_, err := c.Capacity(cluster.Query{Task: tasks[0].Request, Framework: "able", Role: "db"})
	mentions(t, err, `does not subscribe to the role "db"`)
}

func TestALabelledReservationIsOnlyForWhoNamesIt(t *testing.T) {
	c := idle("cpus:1; cpus(reservations: [(DYNAMIC,db,p,{k: v})]):4")
	anyone := capacity(t, c, "cpus:1", cluster.Query{Role: "db"})
	is(t, anyone.Count, "1")
	mentions(t, anyone.Stops, "reservations with labels")
	is(t, capacity(t, c, "cpus(labels: {k: v}):1", cluster.Query{Role: "db"}).Count, "4")
}

func TestPlaceSpendsQuotaByPriorityAndKeepsGangsWhole(t *testing.T) {
	c := idle("cpus:20; cpus(a):2; mem:999; disk[MOUNT:/x]:100; disk[MOUNT:/y]:100")
	c.Roles = []cluster.Role{{Name: "a", Limits: sdk.MustParseLimits("cpus:8; disk:150")}}
	task := func(id, need, gang string, priority, count int) []placement.Task {
		return placement.Task{ID: id, Request: sdk.MustParseRequest(need), Role: "a", Gang: gang, Priority: priority}.Times(count)
	}
	other := placement.Task{ID: "other", Request: sdk.MustParseRequest("cpus:7"), Role: "b", Priority: 9}.Times(3)
	layout := must(c.Place(t.Context(), cluster.Placing{Tasks: slices.Concat(
		task("late", "cpus:1", "", 2, 5), task("big", "cpus:3", "big", 1, 2), task("pair", "cpus:1", "pair", 0, 2),
		task("huge", "mem:9999", "", 0, 2), task("mount", "disk[MOUNT]:10", "", 0, 2), task("more", "cpus:1", "more", 1, 2), other,
	)}))
	placed := map[string]int{}
	for _, p := range layout.Placed {
		placed[p.App]++
	}
	is(t, placed, "map[big:2 mount:1 other:2 pair:2]")
	is(t, layout.Unplaced[0], "quota: the limits of a leave cpus:6; disk:150, which allows no more")
	mentions(t, layout.Unplaced[5], "short of mem")
	mentions(t, layout.Gaps, `nothing in the dumps mentions the role "b"`)
}

func TestAFieldThatNoAgentHasIsRefused(t *testing.T) {
	c := read(t, stateDump)
	for field, want := range map[string]string{
		"zone": `"@zone"`, "Rack": `"rack"`, "rakc": `"rack"`, "host": `"hostname"`, "os": "they have @region, @zone, hostname, level and rack",
	} {
		where := constraints(field + ":UNLIKE:x")
		_, err := c.Capacity(cluster.Query{Task: sdk.MustParseRequest("cpus:1"), Without: []placement.Constraints{where}})
		mentions(t, err, want)
		_, err = c.Place(t.Context(), cluster.Placing{Tasks: []placement.Task{{ID: "t", Constraints: where}}})
		mentions(t, err, want)
		_, err = c.Drain(t.Context(), cluster.DrainQuery{Where: where})
		mentions(t, err, want)
	}
	mentions(t, capacity(t, c, "cpus:1", cluster.Query{Role: "eng/wbe"}).Gaps, `the role "eng/wbe"`, `did you mean "eng/web"?`)
}

func TestPlaceChargesVolumesGroupsAndExecutors(t *testing.T) {
	cpu := sdk.MustParseRequest("cpus:1; mem:32")
	for want, task := range map[string]placement.Task{
		"2": {Request: cpu, Volumes: []placement.Volume{{Path: "data", Size: 40}}},
		"3": {Group: []placement.Member{{Name: "a", Request: cpu, Command: "true"}, {Name: "b", Request: cpu, Command: "true"}}},
		"5": {Request: cpu, Executor: placement.Executor{ID: "e", Request: sdk.MustParseRequest("cpus:3; mem:32"), Command: "true"}},
	} {
		c := idle("cpus:99; mem:9999; disk:999")
		c.Roles = []cluster.Role{{Name: "a", Limits: sdk.MustParseLimits("cpus:8; disk:100")}}
		task.ID, task.Role = "t", "a"
		layout := must(c.Place(t.Context(), cluster.Placing{Tasks: task.Times(9)}))
		is(t, len(layout.Placed), want)
		mentions(t, layout.Unplaced[0], "quota: the limits of a")
	}
}
