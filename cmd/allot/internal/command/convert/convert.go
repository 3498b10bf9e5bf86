// Package convert is the command "allot convert".
package convert

import (
	"bytes"
	"errors"
	"fmt"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/message"
)

// A converter is one run of "allot convert".
type converter struct {
	*cli.App
	typeName     string
	from, to     *string // They are protocol versions.
	reading      *string // It is the input's encoding.
	writing      *string // It is the output's encoding.
	reservations *string
}

// New returns the command "allot convert".
func New(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert FILE",
		Short: "Move a message between v0 and v1, JSON and binary, and reservation formats",
		Long: `Move a message between v0 and v1, JSON and binary, and the reservation formats.

FILE holds any message of either version, such as an offer, a task, or a call or
event of any API, or a JSON array of messages. The keys of JSON tell the usual
types; the rest, and binary, need --type. Those of the operator and executor APIs
are named as in master.Call, agent.Response and executor.Event. A field that
cannot be carried over is named in a warning.`,
		Example: `  allot convert offer.json --to v0
  allot convert resources.json --reservations legacy
  allot convert task.json --out binary > task.bin
  allot convert task.bin --in binary --type TaskInfo
  allot convert subscribe.bin --in binary --type Call --from v0 --to v1`,
		Args: cli.NeedArgs("FILE"),
	}
	encodings := []string{"json", "binary"}
	c := &converter{
		App:          a,
		from:         cli.ChoiceFlag(cmd, "from", "", []string{"v0", "v1"}, "the protocol version of binary input (default: told from the bytes)"),
		to:           cli.ChoiceFlag(cmd, "to", "v1", []string{"v0", "v1"}, "the protocol version to write"),
		reading:      cli.ChoiceFlag(cmd, "in", "json", encodings, "the encoding to read"),
		writing:      cli.ChoiceFlag(cmd, "out", "json", encodings, "the encoding to write"),
		reservations: cli.ChoiceFlag(cmd, "reservations", "", message.Formats, "the reservation format to write (default: as it is)"),
	}
	cmd.Flags().StringVar(&c.typeName, "type", "", "the message's `name`, such as Offer, Offer.Operation or master.Call")
	cli.CompleteFlag(cmd, "type", message.CommonTypes())
	cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args[0]) }
	return cmd
}

func (c *converter) run(path string) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	file, err := c.In.Bytes(path, input.MaxMessageMiB)
	if err != nil {
		return err
	}
	batch, err := c.read(file)
	if err != nil {
		return err
	}
	if *c.reservations != "" {
		err = batch.Reformat(*c.reservations)
	}
	if err == nil {
		err = c.write(batch)
	}
	if err != nil {
		return file.Wrap(err)
	}
	for _, loss := range batch.Losses() {
		c.Warn("cannot carry %s", loss)
	}
	return nil
}

func (c *converter) checkFlags() error {
	switch {
	case *c.reading == "binary" && c.typeName == "":
		return cli.UsageErrorf("binary does not say what it holds; add --type, such as --type Offer")
	case *c.writing == "binary" && c.WantsJSON:
		return cli.UsageErrorf("--json and --out binary conflict")
	case *c.writing == "binary" && c.Out.Terminal():
		return cli.UsageErrorf("binary would garble the terminal; redirect the output to a file")
	case c.typeName != "":
		if _, err := message.Find(*c.to, c.typeName); err != nil {
			return cli.UsageErrorf("%w", err)
		}
	}
	return nil
}

func (c *converter) read(file input.File) (*message.Batch, error) {
	if *c.reading == "binary" {
		batch, err := message.ReadBinary(file.Data, *c.from, *c.to, c.typeName)
		if errors.Is(err, message.ErrWhichVersion) {
			err = fmt.Errorf("%w; add --from v0 or --from v1", err)
		}
		return batch, file.Wrap(err)
	}
	var batch *message.Batch
	text, err := file.Text()
	if err == nil {
		batch, err = message.ReadJSON(text.Data, *c.to, c.typeName)
		err = file.Wrap(err)
	}
	if err != nil && bytes.ContainsFunc(text.Data, isBinary) {
		err = fmt.Errorf("%w; for a binary message, add --in binary and --type", err)
	}
	return batch, err
}

func isBinary(char rune) bool { return char < ' ' && !unicode.IsSpace(char) }

func (c *converter) write(batch *message.Batch) error {
	if *c.writing == "json" {
		data, err := batch.JSON()
		if err != nil {
			return err
		}
		return c.Out.JSON(data)
	}
	data, err := batch.Binary()
	c.Out.Raw(data)
	return err
}
