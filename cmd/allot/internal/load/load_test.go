package load

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// show is a command that prints what it loads.
func show(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{Use: "show"}
	loader, offers := New(a, cmd), cmd.Flags().String("offers", "", "")
	from, where := FromFlag(cmd), ConstraintsFlag(cmd, "where", "")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *offers != "" {
			list, _, err := Offers(a, *offers)
			a.Out.Linef("%d offers", len(list))
			return err
		}
		c, file, err := loader.ClusterOrOffers(append(args, *from...))
		switch {
		case err != nil:
			return err
		case c == nil:
			a.Out.Linef("no dump in %s", file.Name)
		default:
			NoteGaps(a, c.GapsAbout(cluster.TopicQuota, cluster.TopicMaintenance))
			a.Out.Linef("%d agents where %v", len(c.Agents), *where)
		}
		return nil
	}
	return cmd
}

var allot = clitest.With(show)

func TestFilesAreToldApart(t *testing.T) {
	allot.Run(t, "", "show", "--where", "a:IS:b").Prints("0 agents where [a:IS:b]")
	allot.Run(t, "", "show", "--where", "").Refuses("needs a constraint")
	allot.Run(t, clitest.SmallState, "show", "-").Prints("1 agents")
	allot.Run(t, clitest.PlainOffer, "show", "-").Prints("no dump in standard input")
	allot.Run(t, clitest.PlainOffer+`{"cut`, "show", "--offers", "-").Prints("1 offers").Logs("cut short")
	allot.Run(t, `{"slaves": [3]}`, "show", "-").Refuses("standard input: ", "slaves[0]")

	quota := clitest.TempFile(t, "quota.json", "{}")
	allot.Run(t, clitest.PlainOffer, "show", "-", quota).Refuses("found offers")
	allot.Run(t, "[]", "show", "-", quota).Refuses("standard input, ", "no dump lists the agents")
	if o := allot.Run(t, clitest.SmallState, "show", "-", "--from", quota).Logs("what maintenance is planned"); strings.Contains(o.Stderr, "quota") {
		t.Errorf("it asks for the quota: %s", o.Stderr)
	}
}

func TestAnAddressIsAMaster(t *testing.T) {
	master, err := mastertest.New(mastertest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()
	if o := allot.Run(t, "", "show", server.URL).Prints("0 agents"); o.Stderr != "" {
		t.Error(o.Stderr)
	}
	allot.Run(t, "", "show", server.URL, "--credentials", "none").Refuses("none")
	if got := Names([]string{"zk://user:secret@127.0.0.1/mesos"}); got != "the master" {
		t.Error(got)
	}
}
