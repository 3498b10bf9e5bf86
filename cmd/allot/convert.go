package main

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/message"
)

// A converter is one run of "allot convert".
type converter struct {
	*app
	typeName                              string
	protocol, reading, writing, reserving *string
}

func newConvertCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert FILE",
		Short: "Move a message between v0 and v1, JSON and binary, and reservation formats",
		Long: `Move a message between v0 and v1, JSON and binary, and the reservation formats.

FILE holds a message of either version, a JSON array of messages, or an OFFERS
event. The keys of JSON tell its type; binary needs --type. A field that cannot
be carried over is named in a warning.`,
		Example: `  allot convert offer.json --to v0
  allot convert resources.json --reservations legacy
  allot convert task.json --out binary > task.bin
  allot convert task.bin --in binary --type TaskInfo`,
		Args: needArgs("FILE"),
	}
	encodings := []string{"json", "binary"}
	c := &converter{
		app:       a,
		protocol:  choiceFlag(cmd, "to", "v1", []string{"v0", "v1"}, "the protocol version to write"),
		reading:   choiceFlag(cmd, "in", "json", encodings, "the encoding to read"),
		writing:   choiceFlag(cmd, "out", "json", encodings, "the encoding to write"),
		reserving: choiceFlag(cmd, "reservations", "", message.Formats, "the reservation format to write (default: as it is)"),
	}
	cmd.Flags().StringVar(&c.typeName, "type", "", "the message's `name`, such as Offer or Offer.Operation")
	completeFlag(cmd, "type", message.CommonTypes())
	cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args[0]) }
	return cmd
}

func (c *converter) run(path string) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	file, err := c.in.Bytes(path, maxMessageMiB)
	if err != nil {
		return err
	}
	batch, err := c.read(file)
	if err != nil {
		return err
	}
	if *c.reserving != "" {
		err = batch.Reformat(*c.reserving)
	}
	if err == nil {
		err = c.write(batch)
	}
	if err != nil {
		return file.Wrap(err)
	}
	for _, loss := range batch.Losses() {
		c.warn("cannot carry %s", loss)
	}
	return nil
}

func (c *converter) checkFlags() error {
	switch {
	case *c.reading == "binary" && c.typeName == "":
		return usageErrorf("binary does not say what it holds; add --type, such as --type Offer")
	case *c.writing == "binary" && c.json:
		return usageErrorf("--json and --out binary conflict")
	case *c.writing == "binary" && c.out.Terminal():
		return usageErrorf("binary would garble the terminal; redirect the output to a file")
	case c.typeName != "":
		if _, err := message.Find(*c.protocol, c.typeName); err != nil {
			return usageError{err}
		}
	}
	return nil
}

func (c *converter) read(file input.File) (*message.Batch, error) {
	if *c.reading == "binary" {
		batch, err := message.ReadBinary(file.Data, *c.protocol, c.typeName)
		return batch, file.Wrap(err)
	}
	var batch *message.Batch
	text, err := file.Text()
	if err == nil {
		batch, err = message.ReadJSON(text.Data, *c.protocol, c.typeName)
		err = file.Wrap(err)
	}
	if err != nil && bytes.ContainsFunc(text.Data, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }) {
		err = fmt.Errorf("%w; for a binary message, add --in binary and --type", err)
	}
	return batch, err
}

func (c *converter) write(batch *message.Batch) error {
	if *c.writing == "json" {
		data, err := batch.JSON()
		if err != nil {
			return err
		}
		return c.out.JSON(data)
	}
	data, err := batch.Binary()
	c.out.Raw(data)
	return err
}
