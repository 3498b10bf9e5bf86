package taskfile

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/scenario"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

const processKeys = `command: run, image: {name: nginx, docker: true, network: bridge, pull: true}, env: {A: 1}, secrets: {B: {name: b, key: k, value: v}},
 files: [{uri: u, name: n, executable: true, extract: true, cache: true}], ports: [{name: http, container: 80, protocol: udp}],
 health: {http: /, https: true, tcp: true, command: c, port: http, delay: 1s, interval: 1s, timeout: 1s, grace: 1s, failures: 1}`

const everyKey = `{` + processKeys + `, user: www, labels: {a: b}, kill_grace: 1m, version: 2,
 executor: {id: e, need: "cpus:1", command: c}, group: [{name: m, need: "cpus:1", ` + processKeys + `}],
 keep: true, volumes: [{path: data, size: 1Gi, may_shrink: true, disk: mount, root: /r, profile: p, member: m}],
 once: true, restart: {backoff: 1s, max_backoff: 1m, attempts: 2, start_timeout: 1m, unreachable_after: 1d},
 rollout: {floor: 1, surge: 1, healthy_for: 1m, revert: true}, preempt: true}`

func read(t *testing.T, text string) Running {
	t.Helper()
	var running Running
	if err := scenario.Decode([]byte(text), &running); err != nil {
		t.Fatal(err)
	}
	return running
}

// unset returns the exported fields of a value that are zero, at any depth.
func unset(path string, value reflect.Value) (paths []string) {
	switch {
	case value.IsZero():
		return []string{path}
	case value.Kind() == reflect.Slice:
		return unset(path, value.Index(0))
	case value.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(value.Type()) {
			if field.IsExported() {
				paths = append(paths, unset(path+"."+field.Name, value.FieldByIndex(field.Index))...)
			}
		}
	}
	return paths
}

func TestEveryFieldOfATaskHasAKey(t *testing.T) {
	// These choose the agent and have keys elsewhere, or are Go, or are the scheduler's to set.
	want := []string{".AllowMaintenance", ".AllowRemote", ".App", ".Constraints", ".Gang", ".ID", ".Priority", ".Request", ".Role", ".Allow", ".Prefer", ".Prepare", ".Attempt"}
	got := unset("", reflect.ValueOf(read(t, everyKey).Task()))
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("no key sets %v", got)
	}
}

func TestShortFormsAndZeros(t *testing.T) {
	got := read(t, `{image: "nginx:1.27", files: [/a], ports: [http], volumes: [{path: d, size: 2Gi, disk: Path}], rollout: {floor: 0, healthy_for: 0}, kill_grace: 1d}`).Task()
	want := placement.Task{
		Image:     placement.Image{Name: "nginx:1.27"},
		Files:     []placement.File{{URI: "/a"}},
		Ports:     []placement.Port{{Name: "http"}},
		Volumes:   []placement.Volume{{Path: "d", Size: 2048, Disk: sdk.PathDisk}},
		Rollout:   placement.RolloutPolicy{Floor: -1, HealthyFor: -1},
		KillGrace: 24 * time.Hour,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSize(t *testing.T) {
	if items, texts := read(t, "{}").Size(); items > 0 || texts != nil {
		t.Errorf("nothing has %d items and the text %q", items, texts)
	}
	if items, _ := read(t, everyKey).Size(); items != 12 {
		t.Errorf("got %d items, want 12", items)
	}
}
