// Package load reads the dumps and offers that a command line names.
package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/shape"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// FromFlag adds --from, which may be repeated, and returns where its values will be.
func FromFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("from", nil, "start from the cluster in this `dump`; repeat it to add /slaves, /quota, /weights or the like")
}

// Cluster combines the dumps at paths, and warns of what looks wrong in them
// and of what they do not say about the topics. Without paths the cluster is empty.
func Cluster(a *cli.App, paths []string, topics ...cluster.Topic) (*cluster.Cluster, error) {
	if len(paths) == 0 {
		return &cluster.Cluster{}, nil
	}
	dumps, err := Dumps(a, paths)
	if err != nil {
		return nil, err
	}
	c, err := cluster.New(dumps...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", NamesOfFiles(paths), err)
	}
	for _, warning := range c.Warnings {
		a.Warn("%s", warning)
	}
	NoteGaps(a, c.GapsAbout(topics...))
	return c, nil
}

// NoteGaps says what the dumps leave open, beside the warnings.
func NoteGaps(a *cli.App, gaps []cluster.Gap) {
	for _, gap := range gaps {
		a.Log.Line(output.Faint.Text("note: "), output.Text(gap.Text))
	}
}

// NamesOfFiles lists paths for a message.
func NamesOfFiles(paths []string) string {
	names := slices.Clone(paths)
	if at := slices.Index(names, "-"); at >= 0 {
		names[at] = "standard input"
	}
	return strings.Join(names, ", ")
}

// Dumps reads the dump at each path.
func Dumps(a *cli.App, paths []string) ([]*cluster.Dump, error) {
	dumps := make([]*cluster.Dump, len(paths))
	for i, path := range paths {
		a.Doing("reading %s", path)
		file, err := a.In.Bytes(path, cluster.MaxDumpMiB)
		if err != nil {
			return nil, err
		}
		dumps[i], err = ParseDump(file)
		if err != nil {
			return nil, err
		}
	}
	a.Doing("working")
	return dumps, nil
}

// ParseDump reads a file as it was saved. The error for a file that is meant for
// another command says which.
func ParseDump(file input.File) (*cluster.Dump, error) {
	decoded, notText := file.Text()
	dump, err := cluster.ParseDump(decoded.Data)
	switch {
	case err == nil:
		// A stray byte in some name changes no figure, and the dump warns of it.
		return dump, nil
	case notText != nil:
		return nil, notText
	case errors.Is(err, cluster.ErrNotDump):
		if found := ShapeOf(decoded.Data); found != shape.Unknown && found != shape.Dump {
			err = fmt.Errorf("found %s; %w", found, cluster.ErrNotDump)
		}
	}
	return nil, file.Wrap(err)
}

// ShapeOf returns the shape of the first JSON document in data.
func ShapeOf(data []byte) shape.Shape {
	stream, err := jsondoc.ParseStream(data)
	if err != nil {
		return shape.Unknown
	}
	return shape.Of(stream.Documents[0])
}

// ConstraintsFlag adds a flag that takes constraints and may be repeated. Each
// use of the flag gives one list.
func ConstraintsFlag(cmd *cobra.Command, name, usage string) *[]placement.Constraints {
	lists := new([]placement.Constraints)
	cmd.Flags().Func(name, usage, func(written string) error {
		list, err := placement.ParseConstraints(written)
		if err == nil && len(list) == 0 {
			err = errors.New("it needs a constraint, such as rack:IS:r1")
		}
		*lists = append(*lists, list)
		return err
	})
	return lists
}
