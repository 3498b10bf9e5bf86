package cli_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

type dot struct{}

func (dot) SVG() ([]byte, error) { return []byte("<svg/>"), nil }

// answer gives the answer that its flag names, about the files of its arguments.
func answer(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{Use: "answer", Args: cli.NeedSeveral("FILE")}
	with := cli.ChoiceFlag(cmd, "with", "yes", []string{"yes", "no", "failure"}, "")
	svg := cli.SvgFlag(cmd, "a dot")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		a.In.Protect(args[0])
		a.Warn("json is %v", a.WantsJSON)
		if *svg != "" {
			return a.WriteSVG(*svg, dot{})
		}
		return map[string]error{"no": cli.ErrNo, "failure": errors.New("it\x1b broke")}[*with]
	}
	return cmd
}

var allot = clitest.With(answer)

func TestExitCodes(t *testing.T) {
	allot.Run(t, "", "answer", "a", "b", "--json").Exits(cli.ExitYes).Logs("warning: json is true")
	allot.Run(t, "", "answer", "a", "--with", "no").Exits(cli.ExitNo)
	allot.Run(t, "", "answer", "a", "--with", "failure").Refuses(`allot answer: it\x1b broke`)
}

func TestBadCommandLinesPointToHelp(t *testing.T) {
	allot.Run(t, "", "answer").Refuses("missing FILE", "allot answer --help")
	allot.Run(t, "", "answer", "a", "--with", "maybe").Refuses("expected one of yes, no, failure")
	allot.Run(t, "", "help", "answre").Refuses("did you mean answer?")
	allot.Run(t, "", "frobnicate").Refuses(`unknown command "frobnicate"`)
	allot.Run(t, "").Exits(cli.ExitYes).Prints("Commands:\n  answer")
}

func TestSVG(t *testing.T) {
	input, picture := clitest.TempFile(t, "input", "text"), filepath.Join(t.TempDir(), "dot.svg")
	allot.Run(t, "", "answer", input, "--svg", picture).Exits(cli.ExitYes)
	if got := clitest.ContentOf(t, picture); got != "<svg/>" {
		t.Errorf("drew %q", got)
	}
	allot.Run(t, "", "answer", input, "--svg", input).Refuses("would overwrite")
	allot.Run(t, "", "answer", input, "--svg", "-").Refuses("needs the name of a file")
	allot.Run(t, "", "answer", input, "--svg", filepath.Join(picture, "x")).Refuses("write the chart")
}
