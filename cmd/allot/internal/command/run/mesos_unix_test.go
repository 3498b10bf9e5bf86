//go:build unix

package run

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/allot/allot/client"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/dev/zktest"
	"github.com/allot/allot/zookeeper"
)

// mesosTasks has three servers that say their version, and one that counts its starts
// in a volume. Its blanks are the user, the test binary and the version.
const mesosTasks = `
name: shop
user: %[1]s
tasks:
  - name: web
    count: 3
    need: cpus:0.5; mem:128; ports:1
    command: exec %[2]s $PORT0 "web $VERSION"
    env: {ALLOT_TEST_PART: server, VERSION: %[3]s}
    health: {http: /, delay: 1s, interval: 1s, grace: 2m}
    rollout: {healthy_for: 3s}
  - name: db
    need: cpus:1; mem:128; ports:1
    ports: [counter]
    command: echo >>data/starts; exec %[2]s $PORT_COUNTER "db $(wc -l <data/starts)"
    env: {ALLOT_TEST_PART: server}
    volumes: [{path: data, size: 100Mi}]
`

// TestOnRealMesos needs ALLOT_MESOS to name a folder with mesos-master, mesos-agent and
// the programs that an agent starts.
func TestOnRealMesos(t *testing.T) {
	programs := os.Getenv("ALLOT_MESOS")
	if programs == "" {
		t.Skip("ALLOT_MESOS is not set")
	}
	cluster := startMesos(t, programs)
	self, err := os.Executable()
	must(t, err)
	me, err := user.Current()
	must(t, err)
	file := clitest.TempFile(t, "shop.yaml", fmt.Sprintf(mesosTasks, me.Username, self, "v1"))
	flags := []string{"--master", cluster.address, "--state", zktest.Shared(t).Address(t)}
	leader := startScheduler(t, file, flags...)
	leader.awaitRest(4)
	standby := startScheduler(t, file, flags...)
	visitor := startVisitor(t, leader, standby)
	visitor.awaitAnswers("db 1", "web v1", "web v1", "web v1")

	t.Log("a rollout")
	leader.reload(fmt.Sprintf(mesosTasks, me.Username, self, "v2"))
	visitor.awaitAnswers("db 1", "web v2", "web v2", "web v2")
	settled := leader.awaitRest(4)

	t.Log("a failover of the master")
	cluster.masters[settled.Master].kill()
	await(t, "another master leads", func() bool { return !slices.Contains([]string{"", settled.Master}, leader.status().Master) })
	leader.awaitRest(4)

	t.Log("a failover of the scheduler")
	leader.kill()
	if now := launchIDs(standby.awaitRest(4)); !slices.Equal(now, launchIDs(settled)) {
		t.Errorf("the failovers turned %v into %v", launchIDs(settled), now)
	}

	t.Log("a restart on the volume")
	standby.ask("--restart", "db").Exits(cli.ExitYes)
	visitor.awaitAnswers("db 2", "web v2", "web v2", "web v2")
	visitor.leave()

	t.Log("the uninstall")
	standby.stop()
	standby.ask(append(flags, "--uninstall")...).Exits(cli.ExitYes)
	cluster.awaitEmpty()
	if left := visitor.visit(); len(left) > 0 {
		t.Errorf("%v still answer", left)
	}
}

// serveText is a task: it answers every request on a port of loopback with a text.
func serveText(port, text string) {
	answer := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
	fmt.Println(http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(answer)))
	os.Exit(1)
}

// A mesosCluster is three masters and three agents, all on loopback.
type mesosCluster struct {
	t       *testing.T
	address string
	client  *client.Client
	// masters has their URLs as its keys.
	masters map[string]*process
	folder  string
}

func startMesos(t *testing.T, programs string) *mesosCluster {
	c := &mesosCluster{t: t, address: zktest.Shared(t).Address(t), masters: map[string]*process{}, folder: t.TempDir()}
	start := func(program, port string, flags ...string) *process {
		env := []string{"PATH=/usr/bin:/bin", "LIBPROCESS_IP=127.0.0.1"}
		common := []string{"--ip=127.0.0.1", "--hostname=127.0.0.1", "--port=" + port, "--work_dir=" + filepath.Join(c.folder, port)}
		return startProcess(t, env, filepath.Join(programs, program), append(common, flags...)...)
	}
	ports := freePorts(t, 3*6)
	for own := range slices.Chunk(ports, 6) {
		c.masters["http://127.0.0.1:"+own[0]] = start("mesos-master", own[0], "--zk="+c.address, "--quorum=2", "--registry_fetch_timeout=5mins")
		var spans []string
		for _, port := range own[2:] {
			spans = append(spans, port+"-"+port)
		}
		agent := start("mesos-agent", own[1], "--master="+c.address, "--launcher_dir="+programs, "--no-switch_user",
			"--launcher=posix", "--isolation=filesystem/posix,posix/cpu,posix/mem", "--no-systemd_enable_support",
			"--runtime_dir="+t.TempDir(), "--fetcher_cache_dir="+t.TempDir(),
			"--resources=cpus:2;mem:1024;disk:1024;ports:["+strings.Join(spans, ",")+"]")
		// This signal has an agent end its tasks, which would otherwise outlive the test.
		t.Cleanup(func() {
			agent.signal(syscall.SIGUSR1)
			select {
			case <-agent.ended:
			case <-time.After(30 * time.Second):
			}
		})
	}

	var err error
	c.client, err = zookeeper.NewClient(c.address, client.Options{}, zookeeper.Options{})
	must(t, err)
	t.Cleanup(c.client.Close)
	await(t, "the agents have joined", func() bool { return len(c.state().GetGetAgents().GetAgents()) == 3 })
	return c
}

func freePorts(t *testing.T, count int) (ports []string) {
	for range count {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { _ = listener.Close() }()
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

// state returns nil if no master answers.
func (c *mesosCluster) state() *master.Response_GetState {
	reply, _ := c.client.Call(c.t.Context(), &master.Call{Type: master.Call_GET_STATE.Enum()})
	return reply.GetGetState()
}

// awaitEmpty wants no framework, task, reservation or volume to be left.
func (c *mesosCluster) awaitEmpty() {
	state := c.state()
	if len(state.GetGetAgents().GetAgents()) != 3 || len(state.GetGetFrameworks().GetFrameworks())+len(state.GetGetTasks().GetTasks()) > 0 {
		c.t.Errorf("the master has %v", state)
	}
	for _, agent := range state.GetGetAgents().GetAgents() {
		for _, resource := range agent.GetTotalResources() {
			if len(resource.GetReservations()) > 0 {
				c.t.Errorf("%v is still reserved", resource)
			}
		}
	}
	await(c.t, "the volume is deleted", func() bool {
		volumes, _ := filepath.Glob(filepath.Join(c.folder, "*", "volumes", "roles", "shop", "*"))
		return len(volumes) == 0
	})
}

// A visitor keeps asking the servers at every port that a scheduler has reported. From
// the time when all have answered, two of the three web servers always have to.
type visitor struct {
	t          *testing.T
	schedulers []*scheduler
	leave      func()

	mutex   sync.Mutex
	ports   map[int]bool
	answers []string
}

func startVisitor(t *testing.T, schedulers ...*scheduler) *visitor {
	v := &visitor{t: t, schedulers: schedulers, ports: map[int]bool{}}
	ctx, stop := context.WithCancel(t.Context())
	left := make(chan struct{})
	v.leave = func() {
		stop()
		<-left
	}
	t.Cleanup(v.leave)
	go func() {
		defer close(left)
		visits, fewest := 0, 3
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			web := strings.Count(strings.Join(v.visit(), " "), "web")
			if web == 3 || visits > 0 {
				visits++
				fewest = min(fewest, web)
			}
		}
		t.Logf("in %d visits, at least %d web servers answered", visits, fewest)
		if visits == 0 || fewest < 2 {
			t.Error("the service was down")
		}
	}()
	return v
}

// visit returns the answers of the servers, sorted.
func (v *visitor) visit() []string {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, s := range v.schedulers {
		for _, task := range s.status().Tasks {
			for _, port := range task.Ports {
				v.ports[port.Host] = true
			}
		}
	}
	v.answers = nil
	for port := range v.ports {
		if code, answer := request(context.Background(), "GET", fmt.Sprintf("http://127.0.0.1:%d/", port)); code == http.StatusOK {
			v.answers = append(v.answers, strings.Join(strings.Fields(answer), " "))
		}
	}
	slices.Sort(v.answers)
	return v.answers
}

func (v *visitor) awaitAnswers(want ...string) {
	v.t.Helper()
	await(v.t, fmt.Sprint("the servers say ", want), func() bool {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		return slices.Equal(v.answers, want)
	})
}
