package connect

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/zookeeper"
)

const (
	fileVariable = "ALLOT_CREDENTIALS"
	maxFileMiB   = 4
)

// credentials is what the file holds. Each key has a variable, such as ALLOT_CA_FILE
// for ca_file, which counts where the file leaves the key out.
type credentials struct {
	Principal string   `json:"principal"`
	Secret    string   `json:"secret"`
	Token     string   `json:"token"`
	Trusted   []string `json:"trusted"`

	TLS      bool   `json:"tls"`
	CAFile   string `json:"ca_file"`
	CertFile string `json:"cert_file"`
	KeyFile  string `json:"key_file"`

	ZKUser           string        `json:"zk_user"`
	ZKPassword       string        `json:"zk_password"`
	ZKSessionTimeout time.Duration `json:"zk_session_timeout"`
}

const keys = "principal, secret, token, trusted, tls, ca_file, cert_file, key_file, zk_user, zk_password and zk_session_timeout"

func readCredentials(path string) (*credentials, error) {
	given, err := fromEnvironment()
	path = cmp.Or(path, os.Getenv(fileVariable))
	if err != nil || path == "" {
		return given, err
	}
	if path == "-" {
		return nil, errors.New("the credentials cannot come from standard input; name a file")
	}
	file, err := input.NewSource(nil).Text(path, maxFileMiB)
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	inherited := *given
	if err := given.decode(file.Data); err != nil {
		return nil, file.Wrap(err)
	}
	// The file's own paths are from its folder, wherever the command is run.
	resolve := func(name, inherited string) string {
		if name == inherited || name == "" || filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(filepath.Dir(path), name)
	}
	given.CAFile = resolve(given.CAFile, inherited.CAFile)
	given.CertFile = resolve(given.CertFile, inherited.CertFile)
	given.KeyFile = resolve(given.KeyFile, inherited.KeyFile)
	return given, nil
}

func fromEnvironment() (*credentials, error) {
	// A value that was read from a file often keeps its line end.
	get := func(name string) string { return strings.TrimRight(os.Getenv(name), "\r\n") }
	given := &credentials{
		Principal:  get("ALLOT_PRINCIPAL"),
		Secret:     get("ALLOT_SECRET"),
		Token:      get("ALLOT_TOKEN"),
		Trusted:    strings.Fields(strings.ReplaceAll(get("ALLOT_TRUSTED"), ",", " ")),
		CAFile:     get("ALLOT_CA_FILE"),
		CertFile:   get("ALLOT_CERT_FILE"),
		KeyFile:    get("ALLOT_KEY_FILE"),
		ZKUser:     get("ALLOT_ZK_USER"),
		ZKPassword: get("ALLOT_ZK_PASSWORD"),
	}
	var err error
	given.TLS, err = strconv.ParseBool(cmp.Or(get("ALLOT_TLS"), "false"))
	if err != nil {
		return nil, errors.New("ALLOT_TLS has to be true or false")
	}
	given.ZKSessionTimeout, err = units.ParseLength(cmp.Or(get("ALLOT_ZK_SESSION_TIMEOUT"), "0s"))
	if err != nil {
		return nil, errors.New("ALLOT_ZK_SESSION_TIMEOUT has to be a time such as 10s")
	}
	return given, nil
}

var (
	// mesosLine is how older releases of Mesos write a credential: a principal, a space and a secret.
	mesosLine  = regexp.MustCompile(`^\s*([^\s:{#]+)[ \t]+(\S+)\s*$`)
	lineNumber = regexp.MustCompile(`line \d+`)
)

// decode sets the keys that a file has.
func (c *credentials) decode(text []byte) error {
	if words := mesosLine.FindSubmatch(text); words != nil {
		c.Principal, c.Secret = string(words[1]), string(words[2])
		return nil
	}
	err := scenario.Decode(text, c)
	if err == nil {
		return nil
	}
	// The reader's own message quotes the file, where any word may be a secret.
	return fmt.Errorf(`%s: expected the one line "PRINCIPAL SECRET", or YAML or JSON with keys among %s; put a secret in quotes`,
		cmp.Or(lineNumber.FindString(err.Error()), "line 1"), keys)
}

func (c *credentials) zookeeperOptions(logger *slog.Logger) zookeeper.Options {
	return zookeeper.Options{User: c.ZKUser, Password: c.ZKPassword, SessionTimeout: c.ZKSessionTimeout, Logger: logger}
}

// tlsConfig returns nil if nothing asks for TLS.
func (c *credentials) tlsConfig() (*tls.Config, error) {
	if !c.TLS && c.CAFile == "" && c.CertFile == "" && c.KeyFile == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if c.CAFile != "" {
		file, err := input.NewSource(strings.NewReader("")).Text(c.CAFile, maxFileMiB)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(file.Data) {
			return nil, fmt.Errorf("ca_file: %s holds no certificate in PEM", c.CAFile)
		}
	}
	if (c.CertFile == "") != (c.KeyFile == "") {
		return nil, errors.New("give both cert_file and key_file, or neither")
	}
	if c.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cert_file and key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
