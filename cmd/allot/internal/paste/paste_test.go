package paste

import (
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

const (
	glog     = "I0314 09:26:53.589793  2384 slave.cpp:631] "
	syslog   = "Apr  8 06:10:44 n1 mesos-slave[2207]: "
	cpusJSON = `{"name": "cpus", "type": "SCALAR", "scalar": {"value": 4}}`
	bothJSON = `[` + cpusJSON + `, {"name": "mem", "type": "SCALAR", "scalar": {"value": 1024}}]`
	cpusText = `name: "cpus" type: SCALAR scalar { value: 4 } role: "*"`
	memText  = `name: "mem" type: SCALAR scalar { value: 1024.0 }`
)

// pastes all hold cpus:4 and mem:1024.
var pastes = []string{
	"cpus:4;mem:1Gi",
	"cpus:4;\r\nmem:1024\r\n",
	`'cpus:4;mem:1024'`,
	`"cpus:4; mem:1024"`,
	"```\ncpus:4;mem:1024\n```",
	"cpus(*):4; mem(*):1024; disk(*):-2.84217e-14; gpus(*):2.38419e-07",
	"cpus:4; mem:1024 (allocated: {})",

	"MESOS_RESOURCES=cpus:4;mem:1024",
	"export MESOS_RESOURCES='cpus:4; mem:1024'\r\nexport MESOS_PORT=5051\r\n",
	"#MESOS_RESOURCES=cpus:9\n# MESOS_RESOURCES=cpus:8\nMESOS_ATTRIBUTES=\"cpus:fast\"\nMESOS_RESOURCES=cpus:4;mem:1024;\nMESOS_PORT=1",
	"[Service]\nEnvironment=\"MESOS_RESOURCES=cpus:4;mem:1024\"\n",
	"environment:\n  MESOS_RESOURCES: cpus:4;mem:1024\n  MESOS_PORT: 5051\n",
	"MESOS_RESOURCES='[\n" + bothJSON[1:] + "'\n",
	`MESOS_RESOURCES="` + strings.ReplaceAll(bothJSON, `"`, `\"`) + `"`,
	`docker run -e MESOS_RESOURCES=cpus:4\;mem:1024 -e A=b mesos`,
	"mesos-agent \\\n  --resources=\"cpus:4;\\\nmem:1024\" \\\n  --port=5051",
	`["mesos-agent", "--resources=cpus:4;mem:1024", "--port=1"]`,
	"# agent\rMESOS_PORT=1\rMESOS_RESOURCES=cpus:4;mem:1024\r",
	"mesos-agent --resources 'cpus:4;mem:1024' --attributes=rack:3",
	glog + `Flags at startup: --port="5051" --resources="` + bothJSON + `" --strict="true"`,
	"curl -d slaveId=S1 -d resources='" + bothJSON + "' -X POST http://master:5050/master/reserve",

	glog + "Agent resources: " + bothJSON,
	glog + "Agent resources: cpus:4;\nmem:1024\n" + glog + "Agent attributes: [  ]",
	glog + "Agent resources:\ncpus:4\n; mem:\n1024",
	glog + "Agent resources: cpus:4; mem:1024\nE0314 09:26:54.1 1 a.cpp:1] Failed",
	glog + "Agent resources: cpus:4; mem:1024\n2027-01-15 09:00:00 next",
	glog + "Agent resources: cpus:4; mem:1 GB.",
	glog + "Offer with cpus(*):4; disk(*):3.55e-15; mem(*):1024",
	"Added agent S3 (n3.example.com) with cpus:4; mem:1024 (allocated: {})",
	"[2027-01-12 09:14:03,201] INFO offered [cpus:4; mem:1024] by host:5051",
	"Recovered cpus:4; mem:1024",

	bothJSON,
	`{"cpus": 4, "mem": {"value": 1024}, "gpus": -2.7e-17, "ports": "", "disk": null}`,
	`[{"name": "cpus", "scalar": 4, "ranges": [], "set": [], "role": "*"}, {"name": "mem", "scalar": 1024}]`,
	`{"type": "RESERVE_RESOURCES", "reserve_resources": {"source": [` + cpusJSON + `], "resources": ` + bothJSON + `}}`,
	`{"type": "DESTROY", "destroy": {"volumes": ` + bothJSON + `}}`,
	`{"name": "t", "container": {"volumes": [{"mode": "RW"}]}, "resources": ` + bothJSON + `}`,
	`{"flags": {"port": "5051", "resources": "cpus:4;mem:1024"}}`,

	"hostname: \"n1\"\nresources {\n" + cpusText + "\n}\nresources {" + memText + "}\nattributes { name: \"rack\" type: SCALAR scalar { value: 3 } }",
	syslog + "resources {\n" + syslog + cpusText + "\n" + syslog + "}\n" + syslog + "resources { " + memText + " }",
	`Task: resources {\n  ` + strings.ReplaceAll(cpusText+`\n}\nresources {\n`+memText, `"`, `\"`) + `\n}`,
	"[" + cpusText + "\n, " + memText + "\n]",
}

func TestResourcesAreFoundInWhatPeoplePaste(t *testing.T) {
	for _, text := range pastes {
		got, _, err := Resources(text)
		if err != nil || got.String() != "cpus:4; mem:1024" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

var refusals = map[string]string{
	" \n":                              "found nothing",
	"cpus:1 0":                         "parse",
	"cpus:4, mem:2":                    "parse",
	"cpus 4; mem:2":                    "parse",
	"scratch:1 0; cpus:2":              "parse",
	"cpus:4; disk:91\n3408":            "line break",
	"MESOS_RESOURCES=mem:10\n24":       "line break",
	"MESOS_RESOURCES='mem:10":          "never closed",
	"MESOS_RESOURCES=\nMESOS_PORT=1":   "is empty",
	`MESOS_ATTRIBUTES="rack:4"`:        "neither MESOS_RESOURCES nor --resources",
	"--resources=file:///etc/res.json": "write @/etc/res.json",

	"--resources=cpus:1 --resources=cpus:2": "set several times",
	glog + "with cpus:4; disk:91 \n  3408":  "line break",
	glog + "with cpus:0\n.5; disk:9":        "line break",
	glog + "with cpus:4; di\nsk:9":          "line break",
	glog + "with cp\nus:4; mem:9":           "line break",
	glog + "with ports:[310\n00-32000]":     "line break",
	glog + "with cpus:4; disk:91...":        "cut short",
	glog + "Elected":                        "found no cpus",
	"Recovered cpus:1 (total: cpus:4)":      "several lists",

	`{"master/cpus_total": 48}`:                  "metrics",
	`{"type": "GET_METRICS", "get_metrics": {}}`: "metrics",
	`{"slaves": [{"resources": {"cpus": 1}}]}`:   "for 'allot usage'",
	`{"resources": {}, "used_resources": {}}`:    `several lists of resources, such as "resources" and "used_resources"`,
	`{"a": [1]}`:                     `found an object with the key "a"`,
	`{"cpus": "1;mem:2"}`:            "is not a decimal number",
	`{'cpus': 4}`:                    "Python",
	"HTTP/1.1 200 OK\n\n" + bothJSON: "HTTP headers",
	"resources { " + cpusText:        "cut short",
	"resources { " + cpusText + " } reso\nurces { " + memText + " }": "wrapped",

	"Old:\nresources { " + cpusText + " }\n---\nNew:\nresources { " + memText + " }": "several lists",
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range refusals {
		if got, _, err := Resources(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

// A terminal may wrap a line anywhere.
func TestAWrappedLineIsWholeOrRefused(t *testing.T) {
	const list = "cpus(db):12.5; mem:48211; ports:[31000-32000]; disk:913408"
	line := glog + "Added agent S1 with " + list + " (allocated: {})"
	for i := len(glog); i < len(line); i++ {
		wrapped := line[:i] + "\n" + line[i:]
		if got, _, err := Resources(wrapped); err == nil && !got.Equal(sdk.MustParse(list)) {
			t.Errorf("%q: got %v", wrapped, got)
		}
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"scratch space:1; cpus:2":             `read "scratch space" as the name`,
		"Recovered cpus:4":                    "took the words around it",
		"--resources=cpus:1 --default_role=a": `default role "a"`,
		`"scratch space":1`:                   "",
		glog + "with cpus:1":                  "",
	} {
		_, warnings, err := Resources(text)
		got := strings.Join(warnings, "\n")
		if err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzResources(f *testing.F) {
	for _, text := range pastes {
		f.Add(text)
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, _, err := Resources(text)
		if err != nil {
			return
		}
		if _, err := sdk.Parse(found.String()); err != nil {
			t.Errorf("the answer cannot be read back: %v", err)
		}
	})
}
