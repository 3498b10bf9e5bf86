package main

import (
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/command/calc"
	"github.com/allot/allot/cmd/allot/internal/command/calendar"
	"github.com/allot/allot/cmd/allot/internal/command/convert"
	"github.com/allot/allot/cmd/allot/internal/command/drain"
	"github.com/allot/allot/cmd/allot/internal/command/fit"
	"github.com/allot/allot/cmd/allot/internal/command/master"
	"github.com/allot/allot/cmd/allot/internal/command/place"
	"github.com/allot/allot/cmd/allot/internal/command/plan"
	"github.com/allot/allot/cmd/allot/internal/command/reserved"
	"github.com/allot/allot/cmd/allot/internal/command/run"
	"github.com/allot/allot/cmd/allot/internal/command/simulate"
	"github.com/allot/allot/cmd/allot/internal/command/usage"
	"github.com/allot/allot/cmd/allot/internal/command/why"
)

// groups has every command, in the order in which help lists them.
var groups = []cli.Group{
	{Title: "Resources and messages", Commands: []cli.Command{calc.New, convert.New}},
	{Title: "Questions about a cluster", Commands: []cli.Command{usage.New, fit.New, why.New, drain.New, reserved.New}},
	{Title: "Running tasks", Commands: []cli.Command{run.New}},
	{Title: "Trying out frameworks and quota", Commands: []cli.Command{place.New, simulate.New, master.New}},
	{Title: "Timed reservations", Commands: []cli.Command{calendar.New, plan.New}},
}
