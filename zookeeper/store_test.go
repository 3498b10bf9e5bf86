package zookeeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/go-zookeeper/zk"

	"github.com/allot/allot/internal/dev/zktest"
)

func TestOneSaveOfTenThousandTasks(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	tasks := changes{}
	data := noise(10_000 * 300)
	for i := range 10_000 {
		tasks[fmt.Sprintf("task/%0100d", i)] = data[300*i : 300*(i+1)]
	}
	leader := stand(t, address, Options{}).wins()
	check(leader.store.Save(tasks))
	check(leader.resign())
	stand(t, address, Options{}).wins().holds(tasks)
}

func TestTheStoreAgreesWithAMapAndStaysSmall(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	s, path := inspect(t, address)
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"", "a", "task/\x00é/..", "+", "-\n"}
	model := changes{"kept": {}}
	for range 3 {
		leader := stand(t, address, Options{}).wins()
		check(leader.store.Save(changes{"kept": {}}))
		leader.holds(model)
		for range 120 {
			batch := changes{}
			for range random.IntN(3) {
				batch[keys[random.IntN(len(keys))]] = [][]byte{nil, {}, []byte(strconv.Itoa(random.Int())), make([]byte, 20_000)}[random.IntN(4)]
			}
			check(leader.store.Save(batch))
			for key, value := range batch {
				model[key] = value
				if value == nil {
					delete(model, key)
				}
			}
		}
		check(leader.holds(model).resign())
		if nodes := childCount(s, path+"/store"); nodes > 130 {
			t.Errorf("the log has %d nodes", nodes)
		}
	}
	stand(t, address, Options{}).wins().holds(model)
}

func TestASaveWhoseReplyIsLostIsMadeOnce(t *testing.T) {
	t.Parallel()
	server := zktest.Shared(t)
	proxy, path := server.Proxy(t), server.Path()
	address := "zk://" + proxy.HostPort() + path
	leader := stand(t, address, Options{}).wins()
	want := changes{"small": []byte("1"), "large": noise(3 * nodeBytes)}
	for key, value := range want {
		proxy.LoseReply(int64(100+len(value)/2), proxy.Mend)
		check(leader.store.Save(changes{key: value}))
	}
	check(leader.resign())
	stand(t, address, Options{}).wins().holds(want)
}

func TestASaveThatIsCutShortChangesNothing(t *testing.T) {
	t.Parallel()
	server := zktest.Shared(t)
	proxy, path := server.Proxy(t), server.Path()
	leader := stand(t, "zk://"+proxy.HostPort()+path, Options{SessionTimeout: brief}).wins()
	check(leader.store.Save(changes{"a": []byte("1")}))
	proxy.LoseReply(2*nodeBytes, proxy.Cut)
	if err := leader.store.Save(changes{"a": nil, "large": noise(5 * nodeBytes)}); !errors.Is(err, ErrDeposed) {
		t.Fatalf("got %v", err)
	}

	address := "zk://" + server.HostPort() + path
	s, _ := inspect(t, address)
	unfinished := childCount(s, path+"/store")
	heir := stand(t, address, Options{}).wins().holds(changes{"a": []byte("1")})
	if left := childCount(s, path+"/store"); unfinished < 2 || left != 1 {
		t.Errorf("there were %d nodes, and %d are left", unfinished, left)
	}
	check(heir.store.Save(changes{"b": []byte("2")}))
}

// plantFirstFormat makes the nodes of a store that was written in format 1. It has a log
// that was replaced once, a change that spans two nodes, and a save that was not finished.
func plantFirstFormat(t *testing.T, address string) (s *session, path string, records changes) {
	var fixture struct {
		Nodes []struct {
			Path string
			Data []byte
		}
		Records map[string]string
	}
	check(json.Unmarshal(must(os.ReadFile("testdata/format1.json")), &fixture))
	s, path = inspect(t, address)
	for _, node := range fixture.Nodes {
		must(s.Create(path+node.Path, node.Data, 0, zk.WorldACL(zk.PermAll)))
	}
	records = changes{}
	for key, value := range fixture.Records {
		records[key] = []byte(value)
	}
	return s, path, records
}

func TestTheFirstFormatKeepsOpening(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	_, _, records := plantFirstFormat(t, address)
	leader := stand(t, address, Options{}).wins().holds(records)
	check(leader.store.Save(changes{"new": []byte("1")}))
	check(leader.resign())
	records["new"] = []byte("1")
	stand(t, address, Options{}).wins().holds(records)
}

// To start afresh would launch every task a second time.
func TestADamagedStoreIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ node, data, want string }{
		{"/store", `{"format":2}`, "has format 2"},
		{"/store", "", "not a scheduler's store"},
		{"/store", `{"format":1,"first":1,"next":999999999999}`, "/store/1 is missing"},
		{"/store/5", "junk", "the store is damaged"},
	} {
		address := zktest.Shared(t).Address(t)
		s, path, _ := plantFirstFormat(t, address)
		before := childCount(s, path+"/store")
		must(s.Set(path+c.node, []byte(c.data), -1))
		stand(t, address, Options{}).isRefused(c.want)
		if after := childCount(s, path+"/store"); after != before {
			t.Errorf("%+v: %d nodes became %d", c, before, after)
		}
	}
}
