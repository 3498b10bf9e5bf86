// Package taskfile has the keys by which a file of tasks says what each runs, and how
// it is kept running. "allot run" acts on them, and "allot place" checks them.
package taskfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/allot/allot/sdk/v1/placement"
)

// A Process is the keys that a task and a member of a group both have.
type Process struct {
	Command string            `json:"command"`
	Image   image             `json:"image"`
	Env     map[string]string `json:"env"`
	Secrets map[string]secret `json:"secrets"`
	Files   []file            `json:"files"`
	Ports   []port            `json:"ports"`
	Health  health            `json:"health"`
}

// These types have the fields of their namesakes in package placement, so that a field
// which is added there has to be given a key here.
type (
	image struct {
		Name    string `json:"name" scenario:"main"`
		Docker  bool   `json:"docker"`
		Network string `json:"network"`
		Pull    bool   `json:"pull"`
	}
	file struct {
		URI        string `json:"uri" scenario:"main"`
		Name       string `json:"name"`
		Executable bool   `json:"executable"`
		Extract    bool   `json:"extract"`
		Cache      bool   `json:"cache"`
	}
	port struct {
		Name      string `json:"name" scenario:"main"`
		Container int    `json:"container"`
		Protocol  string `json:"protocol"`
	}
	health struct {
		HTTP     string        `json:"http"`
		HTTPS    bool          `json:"https"`
		TCP      bool          `json:"tcp"`
		Command  string        `json:"command"`
		Port     string        `json:"port"`
		Delay    time.Duration `json:"delay"`
		Interval time.Duration `json:"interval"`
		Timeout  time.Duration `json:"timeout"`
		Grace    time.Duration `json:"grace"`
		Failures int           `json:"failures"`
	}
	secret placement.Secret
)

// UnmarshalJSON has an error of its own, since the usual one would quote the secret.
func (s *secret) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if decoder.Decode((*placement.Secret)(s)) != nil {
		return errors.New(`expected {name: NAME, key: KEY} for a secret in the cluster's store, or {value: "TEXT"}`)
	}
	return nil
}

// asMember returns the process as a member without a name or a request.
func (p Process) asMember() placement.Member {
	member := placement.Member{
		Command: p.Command,
		Image:   placement.Image(p.Image),
		Env:     p.Env,
		Health:  placement.HealthCheck(p.Health),
	}
	if len(p.Secrets) > 0 {
		member.Secrets = map[string]placement.Secret{}
	}
	for variable, given := range p.Secrets {
		member.Secrets[variable] = placement.Secret(given)
	}
	for _, given := range p.Files {
		member.Files = append(member.Files, placement.File(given))
	}
	for _, given := range p.Ports {
		member.Ports = append(member.Ports, placement.Port(given))
	}
	return member
}

func (p Process) items() int { return len(p.Env) + len(p.Secrets) + len(p.Files) + len(p.Ports) }
