// Package load reads the clusters and offers that a command line names.
package load

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot/allot/client"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/connect"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/shape"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/sdk/v1/cluster"
)

// DumpHelp says, for a command's help, what an argument called DUMP may be.
const DumpHelp = `DUMP is the address of a master: host:5050, a URL, a list of those, or zk://. Its
leader is only read. Or DUMP is a file of JSON, as for allot usage. Several combine,
so a change of quota, weights or maintenance can be tried before it is posted.`

// A Loader turns arguments into a cluster. Each is a file, - or the address of a master.
type Loader struct {
	app      *cli.App
	cmd      *cobra.Command
	settings *connect.Settings
}

// New returns the loader of a command, and adds the flag for a master's credentials to it.
func New(a *cli.App, cmd *cobra.Command) *Loader {
	return &Loader{app: a, cmd: cmd, settings: connect.Flags(cmd)}
}

// Cluster combines the dumps that the arguments name, and warns of what looks wrong in
// them and of what they do not say about the topics. Without arguments the cluster is empty.
func (l *Loader) Cluster(args []string, topics ...cluster.Topic) (*cluster.Cluster, error) {
	if len(args) == 0 {
		return &cluster.Cluster{}, nil
	}
	dumps, err := l.Dumps(args)
	if err != nil {
		return nil, err
	}
	return l.combine(dumps, args, topics...)
}

// ClusterOrOffers is [Loader.Cluster], unless the one argument is a file that is no dump.
// The cluster is then nil, and the file is for [OffersIn].
func (l *Loader) ClusterOrOffers(args []string) (*cluster.Cluster, input.File, error) {
	if len(args) != 1 || connect.IsAddress(args[0]) {
		c, err := l.Cluster(args)
		return c, input.File{}, err
	}
	file, err := l.read(args[0])
	if err != nil {
		return nil, file, err
	}
	dump, err := parseDump(file)
	switch {
	case err != nil && !errors.Is(err, cluster.ErrNotDump) && shapeOf(file) == shape.Dump:
		return nil, file, err
	case err != nil, dump.Kind() == cluster.Empty, dump.Kind() == cluster.FrameworkList:
		return nil, file, nil //nolint:nilerr // The reader of offers words its faults.
	}
	c, err := l.combine([]*cluster.Dump{dump}, args)
	return c, input.File{}, err
}

func (l *Loader) combine(dumps []*cluster.Dump, args []string, topics ...cluster.Topic) (*cluster.Cluster, error) {
	l.app.Doing("putting the dumps together")
	c, err := cluster.New(dumps...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Names(args), err)
	}
	Warn(l.app, c.Warnings)
	NoteGaps(l.app, c.GapsAbout(topics...))
	l.app.Doing("working")
	return c, nil
}

// Dumps reads all that the arguments name.
func (l *Loader) Dumps(args []string) ([]*cluster.Dump, error) {
	var dumps []*cluster.Dump
	for _, arg := range args {
		read := l.fromFile
		if connect.IsAddress(arg) {
			read = l.fromMaster
		}
		more, err := read(arg)
		if err != nil {
			return nil, err
		}
		dumps = append(dumps, more...)
	}
	l.app.Doing("working")
	return dumps, nil
}

func (l *Loader) read(path string) (input.File, error) {
	l.app.Doing("reading %s", path)
	return l.app.In.Bytes(path, cluster.MaxDumpMiB)
}

func (l *Loader) fromFile(path string) ([]*cluster.Dump, error) {
	file, err := l.read(path)
	if err != nil {
		return nil, err
	}
	dump, err := parseDump(file)
	return []*cluster.Dump{dump}, err
}

// fromMaster reads from a leader that has recovered. A [client.Leader] can send no change.
func (l *Loader) fromMaster(address string) (dumps []*cluster.Dump, err error) {
	masters, err := l.settings.Client(address, client.Options{})
	if err != nil {
		return nil, err
	}
	defer masters.Close()
	l.app.Doing("looking for the leader")
	err = masters.Read(l.cmd.Context(), func(leader *client.Leader) (err error) {
		dumps, err = cluster.Fetch(l.cmd.Context(), func(ctx context.Context, path string) ([]byte, error) {
			l.app.Doing("reading %s%s", leader.URL(), path)
			return leader.Get(ctx, path)
		})
		return err
	})
	return dumps, err
}

// parseDump reads a file as it was saved. The error for a file that is meant for
// another command says which.
func parseDump(file input.File) (*cluster.Dump, error) {
	decoded, notText := file.Text()
	dump, err := cluster.ParseDump(decoded.Data)
	switch {
	case err == nil:
		// A stray byte in some name changes no figure, and the dump warns of it.
		return dump.From(filepath.Base(file.Name)), nil
	case notText != nil:
		return nil, notText
	case errors.Is(err, cluster.ErrNotDump):
		if found := shapeOf(file); found != shape.Unknown && found != shape.Dump {
			err = fmt.Errorf("found %s; %w", found, cluster.ErrNotDump)
		}
	}
	return nil, file.Wrap(err)
}

// shapeOf returns the shape of the first JSON document in a file.
func shapeOf(file input.File) shape.Shape {
	decoded, _ := file.Text()
	stream, err := jsondoc.ParseStream(decoded.Data)
	if err != nil {
		return shape.Unknown
	}
	return shape.Of(stream.Documents[0])
}

// Warn prints each of the warnings.
func Warn(a *cli.App, warnings []string) {
	for _, warning := range warnings {
		a.Warn("%s", warning)
	}
}

// NoteGaps says what the dumps leave open, beside the warnings.
func NoteGaps(a *cli.App, gaps []cluster.Gap) {
	for _, gap := range gaps {
		a.Log.Line(output.Faint.Text("note: "), output.Text(gap.Text))
	}
}

// Names lists arguments for a message. An address is not repeated, since it may hold a password.
func Names(args []string) string {
	names := slices.Clone(args)
	for i, arg := range args {
		switch {
		case arg == "-":
			names[i] = "standard input"
		case connect.IsAddress(arg):
			names[i] = "the master"
		}
	}
	return strings.Join(names, ", ")
}
