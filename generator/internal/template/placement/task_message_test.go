package placement_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// launchOf places a task alone, and returns what it is launched with.
func launchOf(task placement.Task) placement.Placement {
	return must(placement.Place(placement.Problem{Offers: offers{offerOf("a", machine)}, Waiting: tasks{task}})).Placed[0]
}

func variables(environment *pb.Environment) string {
	var pairs []string
	for _, variable := range environment.GetVariables() {
		secret := variable.GetSecret()
		pairs = append(pairs, variable.GetName()+"="+variable.GetValue()+secret.GetReference().GetName()+string(secret.GetValue().GetData()))
	}
	return strings.Join(pairs, " ")
}

func TestATaskNeedsNoPrepare(t *testing.T) {
	web := taskOf("web", "cpus:1; ports:3")
	web.Env = map[string]string{"MODE": "live"}
	web.Secrets = map[string]placement.Secret{"KEY": {Name: "shop/key"}, "PIN": {Value: "1234"}}
	web.Files = []placement.File{{URI: "http://files/a.tgz", Extract: true}, {URI: "/bin/tool", Name: "t", Executable: true}}
	web.User, web.Labels, web.KillGrace = "web", map[string]string{"team": "shop"}, time.Minute
	web.Ports = []placement.Port{{Name: "http"}, {Name: "admin-api"}}
	web.Health = placement.HealthCheck{HTTP: "/ok", Port: "admin-api", Interval: 1500 * time.Millisecond}
	info := launchOf(web).Infos[0]

	want := "KEY=shop/key MODE=live PIN=1234 PORT0=31000 PORT1=31001 PORT2=31002 PORT_ADMIN_API=31001 PORT_HTTP=31000"
	if got := variables(info.Command.Environment); got != want {
		t.Errorf("got the environment %s, want %s", got, want)
	}
	uris, check := info.Command.Uris, info.HealthCheck
	got := fmt.Sprintln(uris[0].GetExtract(), uris[1].GetExtract(), uris[1].GetOutputFile(), info.Command.GetUser(), info.Labels.Labels[0].GetValue(),
		time.Duration(info.KillPolicy.GracePeriod.GetNanoseconds()), check.Http.GetPort(), check.Http.GetPath(), check.GetIntervalSeconds(), check.GetDelaySeconds())
	if want := "true false t web shop 1m0s 31001 /ok 1.5 15\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}

	web.Health = placement.HealthCheck{Command: "probe $PORT0"}
	if got := variables(launchOf(web).Infos[0].HealthCheck.Command.Environment); !matches(got, "MODE=live PORT0=31000 *") {
		t.Errorf("the health check has %s", got)
	}
}

func TestAnImageGetsItsNetworkAndVolumes(t *testing.T) {
	db := with(database(100), func(t *placement.Task) {
		t.Request, t.Command, t.Volumes[0].Path = sdk.MustParseRequest("cpus:1; ports:1"), "", "/var/lib/db"
		t.Ports, t.Health.TCP = []placement.Port{{Container: 5432}}, true
	})
	for _, image := range []placement.Image{{Name: "db", Network: "cni"}, {Name: "db", Network: "bridge", Docker: true}, {Name: "db", Network: "own", Docker: true}} {
		db.Image = image
		placed := launchOf(db)
		info := placed.Infos[0]
		container := info.Container
		var mapped string
		if image.Docker {
			mapped = fmt.Sprint(container.Docker.GetImage(), container.Docker.PortMappings[0].GetHostPort(), container.Docker.PortMappings[0].GetContainerPort())
		} else {
			mapping := container.NetworkInfos[0].PortMappings[0]
			mapped = fmt.Sprint(container.Mesos.Image.Docker.GetName(), mapping.GetHostPort(), mapping.GetContainerPort())
		}
		volume := slices.Collect(placed.Resources.PersistentVolumes().All())[0]
		got := fmt.Sprintln(mapped, info.HealthCheck.Tcp.GetPort(), info.Command.GetShell(), volume.ContainerPath(), container.Volumes[0].GetHostPath(), container.Volumes[0].GetContainerPath())
		if want := "db31000 5432 5432 false _var_lib_db _var_lib_db /var/lib/db\n"; got != want {
			t.Errorf("%+v: got %swant %s", image, got, want)
		}
	}
}

func TestAGroupSharesItsTasksFields(t *testing.T) {
	request := sdk.MustParseRequest("cpus:1; ports:1")
	placed := launchOf(placement.Task{
		ID: "pod", Image: placement.Image{Name: "base", Network: "cni"}, Env: map[string]string{"A": "1", "B": "1"},
		Group: []placement.Member{
			{Name: "app", Request: request, Env: map[string]string{"B": "2"}, Health: placement.HealthCheck{TCP: true}},
			{Name: "proxy", Request: request, Image: placement.Image{Name: "envoy"}},
		},
	})
	app, proxy := placed.Infos[0], placed.Infos[1]
	got := fmt.Sprintln(variables(app.Command.Environment), app.Container.Mesos.Image.Docker.GetName(), proxy.Container.Mesos.Image.Docker.GetName(),
		len(app.Container.NetworkInfos), len(placed.Executor.Container.NetworkInfos[0].PortMappings))
	if want := "A=1 B=2 PORT0=31000 base envoy 0 2\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestPlaceRefusesWhatCouldNotRun(t *testing.T) {
	volumeAt := func(path string) []placement.Volume { return []placement.Volume{{Path: path, Size: 1}} }
	for want, change := range map[string]func(*placement.Task){
		"has a slash, so its data would be lost": func(t *placement.Task) { t.Volumes = volumeAt("var/data") },
		"ends in a slash":                        func(t *placement.Task) { t.Volumes, t.Image.Name = volumeAt("/data/"), "db" },
		`"." or ".."`:                            func(t *placement.Task) { t.Volumes = volumeAt("..") },
		"has to begin with one": func(t *placement.Task) {
			t.Volumes, t.Image = volumeAt("a/b"), placement.Image{Name: "db", Docker: true}
		},
		"Image has no Name":                 func(t *placement.Task) { t.Image.Docker = true },
		"cannot be the name of a variable":  func(t *placement.Task) { t.Env = map[string]string{"A=B": ""} },
		"needs either a Name or a Value":    func(t *placement.Task) { t.Secrets = map[string]placement.Secret{"A": {}} },
		"is not within the sandbox":         func(t *placement.Task) { t.Files = []placement.File{{URI: "a", Name: "../a"}} },
		`ask for "ports:2"`:                 func(t *placement.Task) { t.Ports = make([]placement.Port, 2) },
		"has no Network of its own":         func(t *placement.Task) { t.Ports = []placement.Port{{Container: 80}} },
		"just one of HTTP, TCP and Command": func(t *placement.Task) { t.Health = placement.HealthCheck{HTTP: "/", TCP: true} },
		"does not begin with a slash":       func(t *placement.Task) { t.Health.HTTP = "ok" },
		"not among its Ports":               func(t *placement.Task) { t.Health = placement.HealthCheck{TCP: true, Port: "x"} },
		"has an Executor": func(t *placement.Task) {
			t.Command, t.User, t.Executor = "", "u", placement.Executor{ID: "e", Command: "e"}
		},
		"the limit is 1000000": func(t *placement.Task) { *t = t.Times(math.MaxInt)[0] },
	} {
		_, err := placement.Place(placement.Problem{Waiting: tasks{with(taskOf("x", "cpus:1; ports:1"), change)}})
		wantError(t, err, want)
	}
}

func TestTimesSharesNothing(t *testing.T) {
	nodes := with(database(100), func(t *placement.Task) { t.Env = map[string]string{"ID": ""} }).Times(2)
	nodes[0].Volumes[0].Size = 200
	nodes[0].Env["ID"] = "0"
	if nodes[1].Volumes[0].Size != 100 || nodes[1].Env["ID"] != "" {
		t.Errorf("the other has become %+v", nodes[1])
	}
}
