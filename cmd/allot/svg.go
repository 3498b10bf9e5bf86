package main

import (
	"errors"

	"github.com/spf13/cobra"
)

// svgFlag adds --svg, and returns where its value will be.
func svgFlag(cmd *cobra.Command, what string) *string {
	path := new(string)
	cmd.Flags().Func("svg", "draw "+what+" in this `file`", func(value string) error {
		if *path = value; value == "" || value == "-" {
			return errors.New("it needs the name of a file")
		}
		return nil
	})
	return path
}
