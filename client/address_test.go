package client

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseMasters(t *testing.T) {
	for list, want := range map[string]string{
		"m1":                              "[http://m1:5050]",
		" M1:5051 , m2:5052,\r\n":         "[http://m1:5051 http://m2:5052]",
		"master@10.0.0.1:5050":            "[http://10.0.0.1:5050]",
		"[::1]":                           "[http://[::1]:5050]",
		"HTTP://m1/":                      "[http://m1]",
		"http://m1:5050/api/v1/scheduler": "[http://m1:5050]",
		"http://m1:5050/master/api/v1":    "[http://m1:5050]",
		"http://m1:5050/#/frameworks":     "[http://m1:5050]",
		"https://gate/mesos/, m2":         "[https://gate/mesos https://m2:5050]",

		"":                          "no master is named",
		"::1":                       "expected host:port",
		"m1:http":                   `master "m1:http": expected host:port`,
		"m1:70000":                  "from 1 to 65535",
		"ftp://m1":                  "http or https",
		"https://m1,http://m2":      "plain http",
		"zk://a:hunter2@z/mesos":    "zookeeper.NewClient",
		"http://a:hunter2,x@m1":     "cannot hold credentials",
		"http://a:hunter2,master@m": "cannot hold credentials",
		"http://m1?token=hunter2":   "expected host:port",
	} {
		masters, err := parseMasters(list, false)
		got := fmt.Sprint(masters)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %s, want %s", list, got, want)
		}
	}
}

func TestFollow(t *testing.T) {
	for _, c := range []struct{ from, location, want string }{
		{"http://m1", "//m2:5050/master/api/v1/scheduler", "http://m2:5050"},
		{"https://m1", "//m2:5050/master/api/v1", "https://m2:5050"},
		{"https://m1", "http://m2:5050", "https://m2:5050"},
		{"https://m1", "http://m2", "https://m2"},
		{"http://m1", "https://m2/mesos/api/v1", "https://m2/mesos"},
		{"http://m1", "m2:5050", "http://m2:5050"},
		{"http://m1", "10.0.0.2:5050", "http://10.0.0.2:5050"},
		{"http://m1:1", "/leader/api/v1", "http://m1:1/leader"},
		{"http://m1", "", ""},
		{"http://m1", "file:///etc/passwd", ""},
	} {
		from, _ := parseMasters(c.from, false)
		to, err := from[0].follow(c.location)
		if (err != nil) != (c.want == "") || err == nil && to.String() != c.want {
			t.Errorf("%+v: got %v, %v", c, to, err)
		}
	}
}
