package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/allot/allot/internal/system/version"
)

// A Command makes one of the program's commands.
type Command func(*App) *cobra.Command

// A Group is commands that help lists together, in order, under a title.
type Group struct {
	Title    string
	Commands []Command
}

func newRootCommand(a *App, groups []Group) *cobra.Command {
	root := &cobra.Command{
		Use:   "allot",
		Short: "Work out what a cluster has, and what fits in it",
		Long: `Work out what a Mesos cluster has, and what fits in it.

Wherever a command reads a file, - is standard input.
The exit code is 0 for yes, 1 for no and 2 for bad input.`,
		Version:                    version.String(),
		Args:                       NoSuchCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
	}
	root.PersistentFlags().BoolVar(&a.WantsJSON, "json", false, "print the answer as JSON")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })

	for _, group := range groups {
		var commands []*cobra.Command
		for _, newCommand := range group.Commands {
			commands = append(commands, newCommand(a))
		}
		AddGroup(root, group.Title, commands...)
	}
	return root
}

func init() { cobra.EnableCommandSorting = false }

// AddGroup adds commands that help lists together, under a title.
func AddGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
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
			cmd.Args, cmd.RunE = NoSuchCommand, root.RunE
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, err := root.Find(args)
				return cmp.Or(err, NoSuchCommand(topic, rest))
			}
		}
	}
}
