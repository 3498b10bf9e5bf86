package client

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"unicode"
)

// Credentials say who is calling. Printing, logging or marshalling them shows only
// the principal.
type Credentials struct {
	// Principal and Secret are for basic authentication, which is Mesos's own kind.
	Principal, Secret string
	// Token is sent as a bearer token, in place of a Secret.
	Token string
}

// String returns the likes of `credentials of "shop"`.
func (c Credentials) String() string { return fmt.Sprintf("credentials of %q", c.Principal) }

// GoString is [Credentials.String].
func (c Credentials) GoString() string { return c.String() }

// MarshalText is [Credentials.String].
func (c Credentials) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// An identity is the credentials as they are sent, and who else may see them.
type identity struct {
	principal string
	// authorization is the header's value. It is empty if there is nothing to send.
	authorization string
	trusted       []string
	secrets       []string
}

func newIdentity(given Credentials, trusted []string) (*identity, error) {
	id := &identity{principal: given.Principal}
	for _, host := range trusted {
		if host == "" || strings.ContainsAny(host, "/@ ,") {
			return nil, errors.New("each trusted master has to be a host or a host:port")
		}
		id.trusted = append(id.trusted, strings.ToLower(host))
	}

	switch {
	case given.Secret != "" && given.Token != "":
		return nil, errors.New("the credentials have both a secret and a token; give one")
	case given.Secret != "" && given.Principal == "":
		return nil, errors.New("the credentials have a secret but no principal")
	case given.Secret != "" && strings.Contains(given.Principal, ":"):
		return nil, errors.New("the principal has a colon, which basic authentication cannot carry")
	case strings.ContainsFunc(given.Token, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return nil, errors.New("the token has a space or a line break in it")
	case given.Secret != "":
		encoded := base64.StdEncoding.EncodeToString([]byte(given.Principal + ":" + given.Secret))
		id.authorization = "Basic " + encoded
		id.secrets = []string{encoded, given.Secret}
	case given.Token != "":
		id.authorization = "Bearer " + given.Token
		id.secrets = []string{given.Token}
	}
	return id, nil
}

// mayVisit reports whether a request may follow a redirect to target, given the
// masters that the user or the finder named.
func (id *identity) mayVisit(target endpoint, named []endpoint) bool {
	if id.authorization == "" {
		return true
	}
	hostname, _, _ := net.SplitHostPort(target.host)
	if slices.Contains(id.trusted, target.host) || slices.Contains(id.trusted, hostname) {
		return true
	}
	return slices.ContainsFunc(named, func(master endpoint) bool { return master.host == target.host })
}

// redact takes the secrets out of a server's text, since a proxy may repeat the
// headers of a request that it refuses.
func (id *identity) redact(text string) string {
	for _, secret := range id.secrets {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}

// redactError is redact for an error that may quote a server.
func (id *identity) redactError(err error) error {
	if text := id.redact(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}
