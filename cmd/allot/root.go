package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "allot",
		Short: "Work out what a cluster has, and what fits in it",
		Long: `Work out what a Mesos cluster has, and what fits in it.

Wherever a command reads a file, - is standard input.
The exit code is 0 for yes, 1 for no and 2 for bad input.`,
		Version:                    version(),
		Args:                       noSuchCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the answer as JSON")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })

	// Help lists the groups, and the commands of each, in this order.
	addGroup(root, "Resources and messages",
		newCalcCommand(a),
		newConvertCommand(a),
	)
	addGroup(root, "Questions about a cluster",
		newUsageCommand(a),
		newFitCommand(a),
		newWhyCommand(a),
	)
	addGroup(root, "Trying out frameworks and quota",
		newPlaceCommand(a),
		newSimulateCommand(a),
		newMasterCommand(a),
	)
	addGroup(root, "Timed reservations",
		newCalendarCommand(a),
		newPlanCommand(a),
	)
	return root
}

func init() { cobra.EnableCommandSorting = false }

// addGroup adds commands that help lists together, under a title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// addBuiltins adds cobra's help and completion, which by themselves would answer
// a misspelt argument with exit code 0. The root's output must be set first.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Args, cmd.RunE = noSuchCommand, root.RunE
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, err := root.Find(args)
				return cmp.Or(err, noSuchCommand(topic, rest))
			}
		}
	}
}

// A usageError is a fault in the command line, which help can put right.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// needArgs accepts one argument for each name, and says what is missing or extra.
func needArgs(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usageErrorf("missing %s", strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return usageErrorf("unexpected argument %.80q after %s", args[len(names)], strings.Join(names, " and "))
		}
		return nil
	}
}

func noSuchCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := parent.SuggestionsFor(args[0]); len(near) > 0 {
		return usageErrorf("unknown command %.80q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usageErrorf("unknown command %.80q", args[0])
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
