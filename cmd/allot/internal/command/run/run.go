// Package run is the command "allot run".
package run

import (
	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/connect"
)

const help = `Keep the tasks of a file running on a cluster, until interrupted. Stopping leaves
them running, and the next run on the same --state takes over. SIGHUP reads the
file again and rolls out what has changed.

FILE is that of allot place, which is a dry run of it, with what each task runs:

  name: shop                       # the framework's; also its role, by default
  user: www                        # who runs the commands; default nobody
  tasks:
    - name: web                    # its instances are web-0, web-1 and web-2
      count: 3
      need: cpus:0.5; mem:128; ports:1
      command: ./serve $PORT0
      env: {MODE: live}
      health: {http: /}
    - name: db
      need: cpus:2; mem:4Gi
      command: ./db
      volumes: [{path: data, size: 10Gi}]

A task also takes image, secrets, files, ports, user, labels, kill_grace, version,
role, executor, group, keep, once, restart, rollout and preempt.

With a zk:// --state, several may run at once: one leads, and the others stand by.

--status, --restart, --replace and --release talk to the allot run that the same
user has running for FILE on this machine, and need no other flag.`

// flags are those of allot run.
type flags struct {
	master, state, listen, control, adopt string
	uninstall, allowDuplicate, newID      bool
	credentials                           *connect.Settings

	// These are for a scheduler that is running already.
	status                    bool
	restart, replace, release string
}

// New returns the command "allot run".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run FILE --master ADDRESS --state FILE|zk://...",
		Short: "Keep the tasks of a file running on a cluster",
		Long:  help,
		Example: `  allot run shop.yaml --master m1:5050,m2:5050 --state shop.state
  allot run shop.yaml --master zk://z1:2181/mesos --state zk://z1:2181/shop --listen 9090
  allot run shop.yaml --status
  allot run shop.yaml --restart web-1
  allot run shop.yaml --master m1:5050 --state shop.state --uninstall`,
		Args:                  cli.NeedArgs("FILE"),
		DisableFlagsInUseLine: true,
	}
	given := &flags{credentials: connect.Flags(cmd)}
	set := cmd.Flags()
	set.StringVar(&given.master, "master", "", "the masters' `address`: host:port, a URL, a list of those, or zk://...")
	set.StringVar(&given.state, "state", "", "keep the scheduler's records in this `file`, or at a zk:// address")
	set.StringVar(&given.listen, "listen", "", "serve /status and /metrics on this `address`; a port alone is on loopback")
	set.StringVar(&given.control, "control", "", "the `socket` for --status and the like (default one for FILE, in the user's cache)")
	set.StringVar(&given.adopt, "adopt", "", "take over the framework with this `id`, whose state is lost")
	set.BoolVar(&given.allowDuplicate, "allow-duplicate", false, "install without asking if the master has a framework of this name and role")
	set.BoolVar(&given.newID, "new-id-if-removed", false, "if the master has removed the framework, go on under a new id, on the old volumes")
	set.BoolVar(&given.uninstall, "uninstall", false, "kill every task, destroy every volume, remove the framework, and exit")
	set.BoolVar(&given.status, "status", false, "show the tasks, rollouts and orphans")
	set.StringVar(&given.restart, "restart", "", "start this `task` again, on its data")
	set.StringVar(&given.replace, "replace", "", "start this `task` afresh on any agent, and destroy its data")
	set.StringVar(&given.release, "release", "", "free the orphaned reservations of this `task`, and destroy their data")
	cmd.MarkFlagsMutuallyExclusive("uninstall", "status", "restart", "replace", "release")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if given.status {
			return askForStatus(cmd.Context(), a, args[0], given.control)
		}
		for action := range actions {
			if set.Changed(action) {
				return askFor(cmd.Context(), a, args[0], given.control, action, cmd.Flag(action).Value.String())
			}
		}
		return schedule(cmd.Context(), a, args[0], given)
	}
	return cmd
}
