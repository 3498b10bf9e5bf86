package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// SvgFlag adds --svg, and returns where its value will be.
func SvgFlag(cmd *cobra.Command, what string) *string {
	path := new(string)
	cmd.Flags().Func("svg", "draw "+what+" in this `file`", func(value string) error {
		if value == "" || value == "-" {
			return errors.New("it needs the name of a file")
		}
		*path = value
		return nil
	})
	return path
}

// A Picture is something that can be drawn, such as a chart.Chart.
type Picture interface{ SVG() ([]byte, error) }

// WriteSVG draws a picture in the file at path, unless that is one of the
// command's inputs.
func (a *App) WriteSVG(path string, drawn Picture) error {
	if a.In.IsInput(path) {
		return fmt.Errorf("--svg %s would overwrite the command's own input; name another file", path)
	}
	svg, err := drawn.SVG()
	if err == nil {
		err = os.WriteFile(path, svg, 0o666)
	}
	if err != nil {
		return fmt.Errorf("write the chart: %w", err)
	}
	return nil
}
