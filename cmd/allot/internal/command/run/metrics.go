package run

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot/allot/sdk/v1/placement"
)

// states are all listed for each app, so that no series comes and goes.
var states = []placement.State{
	placement.StateWaiting, placement.StateStarting, placement.StateRunning, placement.StateUnreachable,
	placement.StateStopping, placement.StateFinished, placement.StateFailed,
}

// appCounts is what the metrics say of one app.
type appCounts struct {
	byState                        map[placement.State]int
	unhealthy, outOfDate, failures int
	rolloutHalted                  int
}

// metrics returns the report in Prometheus's text format. Its series are by app, and not
// by task, of which there may be many.
func (r report) metrics() []byte {
	apps := r.countByApp()
	names := slices.Sorted(maps.Keys(apps))
	var text bytes.Buffer
	gauge := func(name, help string) {
		fmt.Fprintf(&text, "# HELP allot_%[1]s %[2]s\n# TYPE allot_%[1]s gauge\n", name, help)
	}
	single := func(name, help string, value int) {
		gauge(name, help)
		fmt.Fprintf(&text, "allot_%s %d\n", name, value)
	}
	byApp := func(name, help string, value func(*appCounts) int) {
		gauge(name, help)
		for _, app := range names {
			fmt.Fprintf(&text, "allot_%s{app=\"%s\"} %d\n", name, labelEscaper.Replace(app), value(apps[app]))
		}
	}

	single("leading", "1 if this scheduler leads.", oneIf(r.Leading))
	single("subscribed", "1 if it is subscribed to a master.", oneIf(r.Master != ""))
	single("file_refused", "1 if the last reload of the file was refused.", oneIf(r.FileError != ""))
	single("orphans", "Reservations that no task uses.", len(r.Orphans))
	gauge("tasks", "Tasks by state.")
	for _, app := range names {
		for _, state := range states {
			fmt.Fprintf(&text, "allot_tasks{app=\"%s\",state=\"%s\"} %d\n", labelEscaper.Replace(app), state, apps[app].byState[state])
		}
	}
	byApp("tasks_unhealthy", "Tasks whose last health check failed.", func(app *appCounts) int { return app.unhealthy })
	byApp("tasks_out_of_date", "Tasks that run another version than the file's.", func(app *appCounts) int { return app.outOfDate })
	byApp("task_failures", "Failures in a row, summed over the tasks.", func(app *appCounts) int { return app.failures })
	byApp("rollout_halted", "1 if a rollout has stopped or gone back.", func(app *appCounts) int { return app.rolloutHalted })
	return text.Bytes()
}

// labelEscaper has the only escapes that the format knows.
var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (r report) countByApp() map[string]*appCounts {
	apps := map[string]*appCounts{}
	for _, task := range r.Tasks {
		if apps[task.App] == nil {
			apps[task.App] = &appCounts{byState: map[placement.State]int{}}
		}
		app := apps[task.App]
		app.byState[task.State]++
		app.unhealthy += oneIf(task.Health == placement.HealthBad)
		app.outOfDate += oneIf(task.OutOfDate)
		app.failures += task.Failures
	}
	for _, rollout := range r.Rollouts {
		if app := apps[rollout.App]; app != nil {
			app.rolloutHalted = oneIf(rollout.State != placement.RolloutRolling)
		}
	}
	return apps
}

func oneIf(isSo bool) int {
	if isSo {
		return 1
	}
	return 0
}
