package calc

import (
	"fmt"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/paste"
	sdk "github.com/allot/allot/sdk/v1"
)

// operand reads text, @FILE or -.
func (c *calculator) operand(arg string) (sdk.Resources, error) {
	path, isFile := strings.CutPrefix(arg, "@")
	if !isFile && arg != "-" {
		resources, err := c.parse(arg)
		if err != nil && input.Exists(arg) {
			err = fmt.Errorf("%w; to read that file, write @%s", err, arg)
		}
		return resources, err
	}
	file, err := c.In.Text(path, input.MaxMessageMiB)
	if err != nil {
		return sdk.Resources{}, err
	}
	resources, err := c.parse(string(file.Data))
	return resources, file.Wrap(err)
}

func (c *calculator) parse(text string) (sdk.Resources, error) {
	resources, warnings, err := paste.Resources(text)
	for _, warning := range warnings {
		c.Warn("%s", warning)
	}
	return resources, err
}
