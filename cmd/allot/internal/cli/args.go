package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// A usageError is a fault in the command line, which help can put right.
type usageError struct{ error }

// UsageErrorf returns a fault in the command line, which is reported with a pointer to help.
func UsageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// NeedArgs accepts one argument for each name, and says what is missing or extra.
func NeedArgs(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return UsageErrorf("missing %s", strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return UsageErrorf("unexpected argument %.80q after %s", args[len(names)], strings.Join(names, " and "))
		}
		return nil
	}
}

// NeedSeveral accepts one argument for each name, and any number more for the first.
func NeedSeveral(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		return NeedArgs(names...)(cmd, args[:min(len(args), len(names))])
	}
}

// NoSuchCommand refuses any argument of a command that has only subcommands.
func NoSuchCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := parent.SuggestionsFor(args[0]); len(near) > 0 {
		return UsageErrorf("unknown command %.80q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return UsageErrorf("unknown command %.80q", args[0])
}
