package run

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/placement"
)

func (r report) print(out *output.Printer) {
	switch {
	case !r.Leading:
		out.Line(output.Bold.Text(r.Name), output.Text(" does not lead"))
	case r.Master == "":
		out.Line(output.Bold.Text(r.Name), output.Yellow.Text(" is looking for a master"))
	default:
		out.Line(output.Bold.Text(r.Name), output.Textf(" is subscribed to %s as %s", r.Master, r.FrameworkID))
	}
	if r.FileError != "" {
		out.Line(output.Red.Text("The file was refused: "), output.Text(r.FileError))
	}

	tasks := output.NewTable("TASK", "STATE", "HEALTH", "AGENT", "PORTS", ">FAILURES", "")
	for _, task := range r.Tasks {
		var ports []string
		for _, port := range task.Ports {
			ports = append(ports, port.String())
		}
		tasks.Row(output.Text(task.ID), output.Text(string(task.State)), output.Text(string(task.Health)), output.Text(cmp.Or(task.Hostname, task.Agent)),
			output.Text(strings.Join(ports, " ")), output.Textf("%d", task.Failures), output.Yellow.Text(task.remarks()))
	}
	rollouts := output.NewTable("ROLLOUT", "STATE", ">UPDATED", "")
	for _, rollout := range r.Rollouts {
		rollouts.Row(output.Text(rollout.App), output.Text(string(rollout.State)), output.Textf("%d of %d", rollout.Updated, rollout.Total), output.Yellow.Text(rollout.Reason))
	}
	orphans := output.NewTable("ORPHAN OF", "AGENT", "VOLUMES")
	for _, orphan := range r.Orphans {
		orphans.Row(output.Text(orphan.Task), output.Text(cmp.Or(orphan.Hostname, orphan.Agent)), output.Text(strings.Join(orphan.Volumes, " ")))
	}
	output.PrintTables(out, tasks, rollouts, orphans)
}

// remarks says whatever is not as it should be.
func (t taskReport) remarks() string {
	remarks := []string{
		output.Only(t.Removed, "removed"),
		output.Only(t.OutOfDate, "out of date"),
		output.Only(!t.Maintenance.IsZero(), "maintenance from "+t.Maintenance.Format(time.RFC3339)),
		t.Reason,
		t.Note,
		output.Only(t.State != placement.StateRunning, t.LastEnd),
	}
	return strings.Join(slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" }), "; ")
}
