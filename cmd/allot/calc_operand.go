package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/allot/allot/internal/mesosjson"
	sdk "github.com/allot/allot/sdk/v1"
)

// maxMessageMiB is the SDK's own limit on the text or JSON that it reads.
const maxMessageMiB = mesosjson.MaxBytes >> 20

// operand reads text, @FILE or -.
func (c *calculator) operand(arg string) (sdk.Resources, error) {
	path, isFile := strings.CutPrefix(arg, "@")
	if !isFile && arg != "-" {
		r, err := c.parse(arg)
		if err != nil && exists(arg) {
			err = fmt.Errorf("%w; to read that file, write @%s", err, arg)
		}
		return r, err
	}
	file, err := c.in.Text(path, maxMessageMiB)
	if err != nil {
		return sdk.Resources{}, err
	}
	r, err := c.parse(string(file.Data))
	return r, file.Wrap(err)
}

func (c *calculator) parse(text string) (sdk.Resources, error) {
	if strings.TrimSpace(text) == "" {
		return sdk.Resources{}, errors.New("expected resources, found nothing; write {} for none")
	}
	if isLogLine(text) {
		return parseLogLine(text)
	}
	if one := (sdk.Resource{}); one.UnmarshalJSON([]byte(text)) == nil && one.Name() != "" {
		return sdk.Of(one), nil
	}
	r, err := sdk.Parse(text)
	for resource := range r.Counts() {
		if name := resource.Name(); strings.ContainsAny(name, " =") {
			c.warn("read %.80q as the name of a resource", name)
			break
		}
	}
	return r, err
}

var (
	// logPrefix is how glog starts a line, perhaps after the journal's own prefix.
	logPrefix = regexp.MustCompile(`^[^\[{(]*(\[\d+\]: *)?\b[IWEF]\d{4,8} \d\d:\d\d:\d\d`)
	// listStart is a word that may begin a list of resources.
	listStart = regexp.MustCompile(`(?:^|[\s(,='])([A-Za-z_][\w.-]*)(?:[(\[{]|:\S)`)
	usualName = regexp.MustCompile(`(?:^|; ?)(?:cpus|mem|disk|gpus|ports)[(\[{:]`)
)

func isLogLine(text string) bool { return logPrefix.MatchString(text[:min(len(text), 256)]) }

// parseLogLine reads the one list of resources in a line of a Mesos log.
func parseLogLine(line string) (sdk.Resources, error) {
	var lists []string
	for rest := line; len(lists) < 4; {
		at := listStart.FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		rest = rest[at[2]:]
		n := listLength(rest)
		if usualName.MatchString(rest[:n]) { // "host:5051" has the form of a resource too
			lists = append(lists, strings.TrimRight(rest[:n], ".:"))
		}
		rest = rest[n:]
	}
	switch len(lists) {
	case 0:
		return sdk.Resources{}, errors.New("found no cpus, mem, disk, gpus or ports in the log line")
	case 1:
		return sdk.Parse(lists[0])
	}
	return sdk.Resources{}, fmt.Errorf("the log has several lists of resources, %.200q; give just one", lists)
}

// listLength returns how long the list of resources at the start of text is.
func listLength(text string) int {
	for n := 0; ; n++ {
		n += unbracketed(text[n:], " \t\r\n,)'")
		if n == len(text) || text[n] != ' ' || text[n-1] != ';' {
			return n
		}
	}
}
