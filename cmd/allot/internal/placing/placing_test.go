package placing

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/chart"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

func place(text string, from *cluster.Cluster, offers ...sdk.Offer) (*Report, error) {
	file, err := Read([]byte(text))
	if err != nil {
		return nil, err
	}
	return Place(context.Background(), file, from, offers, placement.Options{})
}

func TestInstancesAreReportedInTheFilesOrder(t *testing.T) {
	report, err := place(`
agents: [{name: a, resources: "cpus:5"}]
tasks:
  - {name: late one, need: "cpus:1", count: 4, priority: 1}
  - {name: x, need: "cpus:1", gang: pair}
  - {name: z, need: "cpus:2", gang: pair}`, &cluster.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(report.Summary(), report.Placed, report.Unplaced[1].Instance, report.Unplaced[1].Causes, report.Tasks[0].Agents)
	want := "Placed 4 of 6 tasks on 1 of 1 agent" +
		"[{late one 0 a a cpus:1} {late one 1 a a cpus:1} {x 0 a a cpus:1} {z 0 a a cpus:2}] 3 [{short cpus 1}] [{a 2 0}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRunningTasksCountByTheirName(t *testing.T) {
	running := cluster.Task{Holder: cluster.Holder{ID: "web.1", Resources: sdk.MustParse("cpus:2")}, Name: "web"}
	from := &cluster.Cluster{Agents: []cluster.Agent{
		{ID: "busy", Hostname: "busy", Total: sdk.MustParse("cpus:8"), Tasks: []cluster.Task{running}},
		{ID: "idle", Hostname: "idle", Total: sdk.MustParse("cpus:4")},
		{ID: "off", Hostname: "off", Total: sdk.MustParse("cpus:4"), Status: cluster.Drained},
	}}
	report, err := place(`tasks: [{name: web, need: "cpus:1", count: 2, constraints: ["hostname:UNIQUE"]}]`, from)
	if err != nil {
		t.Fatal(err)
	}
	wantNotes := []string{"left out: 1 inactive agent", "the constraints of web also count 1 running task of that name"}
	if diff := cmp.Diff(wantNotes, report.Notes); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	wantRows := []chart.Row{
		{Label: "busy", Bars: []chart.Bar{{Base: 0.25, Parts: map[int]float64{}}}},
		{Label: "idle", Bars: []chart.Bar{{Parts: map[int]float64{0: 0.25}}}},
	}
	if diff := cmp.Diff(wantRows, report.Picture().Rows); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTheFullestOfManyAgentsIsDrawnFirst(t *testing.T) {
	report, err := place(`
agents: [{count: 99, resources: "cpus:1"}, {name: large, resources: "cpus:2"}]
tasks: [{name: t, need: "cpus:2"}]`, &cluster.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	if first := report.Picture().Rows[0].Label; first != "large" {
		t.Errorf("the first row is %s", first)
	}
}

func TestOffersOfSeveralFrameworksAreUsedTogether(t *testing.T) {
	message := func(id, framework string) *pb.Offer {
		return sdk.OfferInfo{ID: id, FrameworkID: framework, AgentID: "a"}.MustOffer(sdk.MustParse("cpus:1")).Proto()
	}
	offers, err := ReadOffers([]*pb.Offer{message("o1", "f1"), message("o2", "f2")})
	if err != nil {
		t.Fatal(err)
	}
	report, err := place(`tasks: [{name: t, need: "cpus:2"}]`, &cluster.Cluster{}, offers...)
	if err != nil || len(report.Placed) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := ReadOffers([]*pb.Offer{message("o1", "f1"), message("o1", "f1")}); err == nil {
		t.Error("one offer was counted twice")
	}
}

func TestFaultsNameTheirTask(t *testing.T) {
	for tasks, want := range map[string]string{
		`{name: t, need: "cpus:1"}`:                            "there are no agents",
		`{name: t, need: "cpus:1", count: -1}`:                 "tasks[0] (t): count is -1",
		`{name: t, need: "cpus:0"}`:                            "tasks[0] (t): the key \"need\" is required, and has to ask for something",
		`{name: t, need: "cpus:1"}, {name: t, need: "cpus:1"}`: "tasks[1] (t): another task has that name",
		`{name: t, need: "cpus:1", gang: "no"}`:                `"no" would be the name of a gang`,

		`{name: t, need: "cpus:1", gang: g}, {name: u, need: "cpus:1", gang: g, priority: 1}`: "tasks[1] (u): it has the priority 1",
	} {
		if _, err := place("tasks: ["+tasks+"]", &cluster.Cluster{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tasks, err, want)
		}
	}
}

func TestRolesShareTheFilesAgents(t *testing.T) {
	report, err := place(`
agents: [{name: a, resources: "cpus:2; cpus(db):2; mem:64; gpus:1; disk:99"}]
role: web
tasks:
  - {name: w, need: "cpus:1"}
  - {name: d, need: "cpus:1", count: 4, role: db}`, &cluster.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(report.Tasks[0].Placed, report.Tasks[1].Placed, report.Notes); got != "1 3 []" {
		t.Error(got)
	}
}
