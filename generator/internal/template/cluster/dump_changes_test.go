package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/allot/allot/generator/internal/template/cluster"
)

func TestPostedBodiesTakeEffectInAnyOrder(t *testing.T) {
	request := `{"role": "db", "guarantee": ` + string(asJSON("cpus:5", "")) + `}`
	config := `{"role": "db", "limits": {"cpus": {"value": 9}}}`
	for body, want := range map[string]string{
		request: "{db 1 cpus:5 cpus:5}",
		config:  "{db 1 {} cpus:9}",
		`{"type": "SET_QUOTA", "set_quota": {"quota_request": ` + request + `}}`:                        "{db 1 cpus:5 cpus:5}",
		`{"type": "UPDATE_QUOTA", "update_quota": {"quota_configs": [` + config + `]}}`:                 "{db 1 {} cpus:9}",
		`{"updateQuota": {"force": true, "quotaConfigs": [{"role": "db"}]}}`:                            "{db 1 {} {}}",
		`{"type": "REMOVE_QUOTA", "remove_quota": {"role": "db"}}`:                                      "{db 1 {} {}}",
		`{"type": "UPDATE_WEIGHTS", "update_weights": {"weight_infos": [{"role": "db", "weight": 3}]}}`: "{db 3 {} cpus:6}",
	} {
		for _, c := range []*cluster.Cluster{read(t, body, stateDump, quotaDump), read(t, stateDump, quotaDump, body)} {
			is(t, []any{c.Role("db"), c.Role("eng").Limits, c.Warnings}, "["+want+" cpus:4 []]")
		}
	}
	mentions(t, read(t, stateDump, `{"role": "db", "limits": {"cpus": 1}}`).Warnings, `only with "force", since it consumes 4 of 1 cpus`)
	mentions(t, read(t, stateDump, `{"role": "x", "guarantees": {"cpus": 25}}`).Warnings, "exceed the whole cluster by cpus:1")
	mentions(t, read(t, stateDump, `{"role": "DB", "limits": {"cpus": 9}}`).Gaps, `the role "DB"`, `did you mean "db"?`)
	for body, want := range map[string]string{
		`{"role": "a/b", "limits": {"cpus": 1}}`:                          "only a top-level role",
		`{"role": "a", "guarantees": {"cpus": 2}, "limits": {"cpus": 1}}`: "above the limit",
		`{"role": "a", "limits": {"cpus": null}}`:                         "is null",
		`[{"role": "a", "weight": 0}]`:                                    "above zero",
	} {
		_, err := cluster.ParseDump([]byte(body))
		mentions(t, err, want)
	}
}

func TestMaintenanceNeedsBothHostnameAndAddress(t *testing.T) {
	const a1 = `{"hostname": "a1", "ip": "10.0.0.1"}`
	call := func(machine string) string {
		schedule := strings.Replace(scheduleDump, `{"hostname": "A1", "ip": "10.0.0.1"}`, machine, 1)
		return `{"update_maintenance_schedule": {"schedule": ` + schedule + `}}`
	}
	for _, c := range []struct {
		dumps []string
		want  string
	}{
		{[]string{call(a1), `{}`}, "[active true false []]"},
		{[]string{`{"update_maintenance_schedule": {"schedule": {}}}`, scheduleDump}, "[active false false []]"},
		{[]string{call(`{"hostname": "a1"}`)}, "[active false false [Mesos will match no agent to the machine \"a1\", since maintenance needs both"},
		{[]string{call(`{"ip": "10.0.0.1"}`)}, "[active false false [Mesos will match no agent"},
		{[]string{call(`{"hostname": "a1", "ip": "10.9.9.9"}`)}, "has the ip 10.0.0.1]]"},
		{[]string{`{"draining_machines": [{"id": ` + a1 + `}]}`}, "[active false true []]"},
		{[]string{`{"get_maintenance_status": {"status": {"down_machines": [` + a1 + `]}}}`}, "[down false false []]"},
		{[]string{`[` + a1 + `]`, scheduleDump}, "[down true false []]"},
		{[]string{scheduleDump, `{"start_maintenance": {"machines": [` + a1 + `]}}`, `{"stop_maintenance": {"machines": [` + a1 + `]}}`}, "[active false false []]"},
	} {
		got := read(t, append(c.dumps, stateDump)...)
		mentions(t, []any{got.Agents[0].Status, !got.Agents[0].Unavailability.IsZero(), got.Agents[0].Scheduled, got.Warnings}, c.want)
	}
}

func TestNoGapAsksForADumpThatWasGiven(t *testing.T) {
	empty := parse(t, `{}`)[0]
	for name, want := range map[string]string{"quota.json": "[maintenance]", "Schedule.json": "[quota]", "x": "[]", "/maintenance/status": "[quota maintenance]"} {
		topics := []cluster.Topic{}
		for _, gap := range must(cluster.New(parse(t, stateDump)[0], empty.From(name))).GapsAbout(cluster.TopicQuota, cluster.TopicMaintenance) {
			topics = append(topics, gap.Topic)
		}
		is(t, topics, want)
	}
	all := read(t, `{"slaves": [{"id": "S", "resources": {"disk": 4}}]}`, `[]`, `{"master/uptime_secs": 3}`, `{"flags": {"role_sorter": "random"}}`)
	for _, endpoint := range []string{"/slaves", "/weights", "/metrics", "/flags"} {
		if text := fmt.Sprint(all.Gaps); strings.Contains(text, endpoint) {
			t.Errorf("%s asks for %s", text, endpoint)
		}
	}
	mentions(t, capacity(t, all, "disk:1", cluster.Query{}).Gaps, "--role_sorter=random is not modelled")
}

func TestFetchNeedsOnlyWhatACountDependsOn(t *testing.T) {
	bodies := map[string]string{"/state": `{"leader": "m", "slaves": []}`, "/slaves": `{"slaves": []}`, "/quota": `{}`, "/weights": `<html>`}
	get := func(_ context.Context, path string) ([]byte, error) {
		if body, found := bodies[path]; found {
			return []byte(body), nil
		}
		return nil, errors.New("404 for " + path)
	}
	c := must(cluster.New(must(cluster.Fetch(t.Context(), get))...))
	mentions(t, c.Warnings, "left out /weights", "left out /metrics/snapshot: 404")
	is(t, c.GapsAbout(cluster.TopicQuota), "[]")
	delete(bodies, "/quota")
	_, err := cluster.Fetch(t.Context(), get)
	mentions(t, err, "404 for /quota")
}
