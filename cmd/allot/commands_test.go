package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestRootHelpAndCompletion(t *testing.T) {
	allot.Run(t, "").Exits(cli.ExitYes).Prints("Usage:", "--json", "Resources and messages:\n  calc", "Timed reservations:\n")
	allot.Run(t, "", "--version").Exits(cli.ExitYes).Prints("allot version")
	allot.Run(t, "", "help", "fit").Exits(cli.ExitYes).Prints("allot fit {DUMP... | OFFERS} NEED")
	allot.Run(t, "", "completion", "bash").Exits(cli.ExitYes).Prints("__start_allot")
	allot.Run(t, "", "__complete", "convert", "--reservations", "").Exits(cli.ExitYes).Prints("current\nlegacy\nendpoint\n")
	for _, cmd := range allCommands() {
		allot.Run(t, "", cmd.Name(), "--help").Exits(cli.ExitYes).Prints("Examples:\n  ")
	}
}

func TestRootRefusesBadCommandLines(t *testing.T) {
	allot.Run(t, "", "help", "usgae").Refuses("did you mean usage?")
	allot.Run(t, "", "completion", "csh").Refuses(`unknown command "csh"`)
	allot.Run(t, "", "usgae").Refuses("did you mean usage?")
	allot.Run(t, "", "frobnicate").Refuses(`unknown command "frobnicate"`, "allot --help")
	allot.Run(t, "", "--frob\x1b[2J").Refuses(`unknown flag: --frob\x1b[2J`, "allot --help")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailedOutputIsAnError(t *testing.T) {
	var stderr strings.Builder
	code := allot.Main([]string{"--help"}, strings.NewReader(""), fullDisk{}, &stderr)
	clitest.Outcome{T: t, Code: code, Stderr: stderr.String()}.Refuses("write the output: no space left")
}

func allCommands() []*cobra.Command {
	var commands []*cobra.Command
	for _, group := range groups {
		for _, newCommand := range group.Commands {
			commands = append(commands, newCommand(&cli.App{}))
		}
	}
	return commands
}
