package scheduler

import (
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
	"github.com/allot/allot/sdk/v1/simtest"
)

func TestShop(t *testing.T) {
	web := placement.Task{
		ID: "web", Command: "./serve $PORT0", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1"),
		Health: placement.HealthCheck{HTTP: "/"}, Constraints: placement.MustParseConstraints("rack:GROUP_BY"),
	}
	db := placement.Task{
		ID: "db", Command: "./db --dir data", Request: sdk.MustParseRequest("cpus:2; mem:4Gi"),
		Volumes: []placement.Volume{{Path: "data", Size: 10240}},
	}
	simtest.Check(t, simtest.Config{Tasks: append(web.Times(3), db), Seeds: 10})
}
