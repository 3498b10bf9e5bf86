package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// ChoiceFlag adds such a flag to cmd, with completion, and returns where its value goes.
func ChoiceFlag(cmd *cobra.Command, name, value string, allowed []string, usage string) *string {
	c := &choice{value, allowed}
	cmd.Flags().Var(c, name, usage)
	CompleteFlag(cmd, name, allowed)
	return &c.value
}

// CompleteFlag has a shell offer the words as values of a flag.
func CompleteFlag(cmd *cobra.Command, name string, words []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("expected one of " + strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
