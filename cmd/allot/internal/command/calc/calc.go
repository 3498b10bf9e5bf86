// Package calc is the command "allot calc".
package calc

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
)

// A calculator is one run of "allot calc".
type calculator struct {
	*cli.App
	unallocate bool
}

// New returns the command "allot calc".
func New(a *cli.App) *cobra.Command {
	c := &calculator{App: a}
	cmd := &cobra.Command{
		Use:   "calc A [+ B] [- C]... [contains D | == D]",
		Short: "Add, subtract and compare resources",
		Long: `Add, subtract and compare resources, exactly.

An operand is resources as Mesos's flags, logs or JSON spell them, @FILE, or - for
standard input. It may have units, as in mem:16Gi. It may also be anything that
holds one list of resources: a line of a log, an agent's command line or
environment file, or a message in JSON or protobuf's text format.

+ and - work from left to right, and either side of contains or == may be a sum.
A comparison that does not hold exits 1.`,
		Example: `  allot calc 'cpus:4;ports:[31000-32000]' - 'cpus:0.1;ports:[31500-31500]'
  allot calc 'cpus:0.1' + 'cpus:0.2' == 'cpus:0.3'
  allot calc @agent.json contains 'cpus(db):2;mem:512'
  grep -m1 'Added agent' master.log | allot calc -`,
		DisableFlagsInUseLine: true,
		RunE:                  func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	cmd.Flags().BoolVar(&c.unallocate, "unallocate", false, "clear the allocation role of every operand first")
	return cmd
}

func (c *calculator) run(args []string) error {
	parsed, err := parseExpression(args)
	if err != nil {
		return err
	}
	left, err := c.sum(parsed.left)
	if err != nil {
		return err
	}
	if parsed.comparison != "" {
		right, err := c.sum(parsed.right)
		if err != nil {
			return err
		}
		return c.compare(left, parsed.comparison, right)
	}
	if c.WantsJSON {
		return c.Out.JSON(output.SpellOut(left))
	}
	c.Out.Linef("%s", left)
	return nil
}

func (c *calculator) sum(terms []term) (sdk.Resources, error) {
	var total sdk.Resources
	for _, term := range terms {
		operand, err := c.operand(term.operand)
		if err != nil {
			return total, err
		}
		if c.unallocate {
			operand = operand.Unallocate()
		}
		if !term.isSubtracted {
			total = total.Add(operand)
			continue
		}
		if missing := operand.Sub(total); !missing.IsEmpty() {
			c.Warn("not there to subtract: %.2000s%s", missing, allocationHint(total, operand))
		}
		total = total.Sub(operand)
	}
	return total, nil
}

// allocationHint speaks up if allocation roles alone keep whole from containing part.
func allocationHint(whole, part sdk.Resources) string {
	if !whole.Unallocate().Contains(part.Unallocate()) {
		return ""
	}
	return " (the allocation roles differ; --unallocate clears them)"
}

// A verdict is the JSON of a comparison.
type verdict struct {
	Holds   bool            `json:"holds"`
	Missing output.Spelling `json:"missing"` // It is what the left side lacks.
	Extra   output.Spelling `json:"extra"`   // It is what only the left side has.
}

func (c *calculator) compare(left sdk.Resources, comparison string, right sdk.Resources) error {
	missing := right.Sub(left)
	extra := left.Sub(right)
	holds := left.Contains(right)
	if comparison == "==" {
		holds = left.Equal(right)
	}
	var answer error
	if !holds {
		answer = cli.ErrNo
	}
	switch {
	case c.WantsJSON:
		return cmp.Or(c.Out.JSON(verdict{holds, output.SpellOut(missing), output.SpellOut(extra)}), answer)
	case holds:
		c.Out.Line(output.Green.Text("yes"))
		return nil
	}
	c.Out.Line(output.Red.Text("no"))
	if !missing.IsEmpty() {
		c.Out.Linef("missing: %s%s", missing, allocationHint(left, right))
	}
	if !extra.IsEmpty() && comparison == "==" {
		c.Out.Linef("extra: %s", extra)
	}
	return answer
}
