package clitest

import (
	"os"
	"path/filepath"
	"testing"
)

// Project is the way from a command's package to the project's root.
const Project = "../../../../../"

// TempFile writes a file that lasts as long as the test, and returns its path.
func TempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// ContentOf returns the text of a file.
func ContentOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// ClusterDump returns the path of one of the example cluster's dumps.
func ClusterDump(name string) string { return Project + "examples/cluster/" + name + ".json" }

// SmallState is a master's /state with one agent, framework, task and offer.
const SmallState = `{"slaves":[{"id":"S1","hostname":"a1","active":true,"attributes":{"rack":"r1"},"resources":{"cpus":8,"ports":"[1-9]"},
		"used_resources":{"cpus":1},"reserved_resources":{"web":{"cpus":2}}}],"frameworks":[{"id":"F1","name":"shop","role":"web","active":true,
		"tasks":[{"id":"t","slave_id":"S1","state":"TASK_RUNNING","resources":{"cpus":1}}],"offers":[{"id":"o","slave_id":"S1","resources":{"cpus":1}}]}]}`

// PlainOffer is an offer in JSON, with keys of both versions and an escape in its hostname.
const PlainOffer = `{"id": {"value": "O1"}, "frameworkId": {"value": "F"}, "slave_id": {"value": "S1"}, "hostname": "h\u001b", "resources": [
		{"name": "ports", "type": "RANGES", "ranges": {"range": [{"begin": "1", "end": "4"}]}},
		{"name": "ports", "type": "RANGES", "ranges": {"range": [{"begin": 4, "end": 5}]}, "role": "db"}]}`
