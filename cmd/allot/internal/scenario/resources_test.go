package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
)

type withUnits struct {
	Agent     sdk.Resources          `json:"agent"`
	Task      sdk.Request            `json:"task"`
	Guarantee sdk.ResourceQuantities `json:"guarantee"`
	Limit     sdk.ResourceLimits     `json:"limit"`
	For       time.Duration          `json:"for"`
	Recorded  string                 `json:"recorded" scenario:"hidden"`
}

func TestUnitsInEachForm(t *testing.T) {
	const want = "{mem:16384; ports:[1-5, 8-9] cpus(db):0.5 mem:1024 disk:1048576; gpus:0 48h0m0s }"
	for _, file := range []string{
		"agent: mem:16Gi; ports:[1-5, 8-9]\ntask: cpus(db):500m\nguarantee: mem:1G\nlimit: gpus:0; disk:1TB\nfor: 2d",
		"agent: {mem: 16 GB, ports: [1-5, 8-9]}\ntask: {cpus(db): 500m}\nguarantee: {mem: 1Gi, cpus: null}\nlimit: {gpus: 0, disk: 1T}\nfor: 1d 24h",
	} {
		var got withUnits
		if err := Decode([]byte(file), &got); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s\ngot %v, %v", file, got, err)
		}
	}
}

func TestBadResources(t *testing.T) {
	for file, want := range map[string]string{
		"agent: 4":                     "line 1: agent: expected text such as",
		"agent: [{name: cpus}]":        `lacks the required field "type"`,
		"task: {cpus: }":               "cpus: expected one amount",
		"limit: {cpus: '1; gpus:2'}":   "expected one amount",
		"guarantee: {mem: 4 potatoes}": "unknown unit",
		"for: 6":                       "a duration such as 90m or 2d",
		"record: x":                    "guarantee, limit, for\n",
	} {
		if err := Decode([]byte(file), new(withUnits)); !strings.Contains(fmt.Sprintln(err), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
