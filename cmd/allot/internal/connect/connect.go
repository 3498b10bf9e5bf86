// Package connect turns the address of a master or of a ZooKeeper into a client, with
// the credentials and TLS settings of a file or of the environment. No flag takes a
// secret, since every user of a machine can read a command line.
package connect

import (
	"log/slog"
	"net"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot/allot/client"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/zookeeper"
)

// Settings say where the credentials are. The zero value has them in the environment.
type Settings struct{ file string }

// Flags adds --credentials to cmd, and returns the settings that it will fill in.
func Flags(cmd *cobra.Command) *Settings {
	s := &Settings{}
	cmd.Flags().StringVar(&s.file, "credentials", "", "the `file` of credentials and TLS settings (default $"+fileVariable+"; or set $ALLOT_PRINCIPAL and $ALLOT_SECRET)")
	return s
}

// Client returns a client for host:port, a URL, a list of those, or a zk:// address.
// It sets the credentials, the trusted masters and the TLS of options.
func (s *Settings) Client(address string, options client.Options) (*client.Client, error) {
	given, err := readCredentials(s.file)
	if err != nil {
		return nil, err
	}
	options.Credentials = client.Credentials{Principal: given.Principal, Secret: given.Secret, Token: given.Token}
	options.Trusted = given.Trusted
	options.TLS, err = given.tlsConfig()
	if err != nil {
		return nil, err
	}
	return zookeeper.NewClient(address, options, given.zookeeperOptions(options.Logger))
}

// Election returns the election at a zk:// address.
func (s *Settings) Election(address string, logger *slog.Logger) (*zookeeper.Election, error) {
	given, err := readCredentials(s.file)
	if err != nil {
		return nil, err
	}
	return zookeeper.NewElection(address, given.zookeeperOptions(logger))
}

// IsAddress reports whether an argument that may name a file names masters. It does if
// it has a scheme, or begins with a host and a port, and there is no such file.
func IsAddress(text string) bool {
	if input.Exists(text) {
		return false
	}
	first, _, _ := strings.Cut(text, ",")
	host, port, _ := net.SplitHostPort(strings.TrimSpace(first))
	_, err := strconv.ParseUint(port, 10, 32)
	return strings.Contains(text, "://") || err == nil && host != "" && !strings.ContainsAny(host, `/\ `)
}
