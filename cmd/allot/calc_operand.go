package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	"github.com/allot/allot/cmd/allot/internal/shape"
	"github.com/allot/allot/internal/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

// maxMessageMiB is the SDK's own limit on the text or JSON that it reads.
const maxMessageMiB = jsondoc.MaxMessageMiB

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
	if jsonObject.MatchString(text) {
		return parseObject(text)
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

var jsonObject = regexp.MustCompile(`^\s*\{\s*"`)

// parseObject reads one resource, or the flat map of a dump.
func parseObject(text string) (sdk.Resources, error) {
	stream, err := jsonview.Parse([]byte(text))
	if err != nil {
		return sdk.Resources{}, err
	}
	v := stream.Documents[0]
	var r sdk.Resources
	if o := v.Object(); o.Has("name", "type") {
		r, err = sdk.Parse("[" + string(v.Bytes()) + "]")
	} else {
		r, err = sdk.Parse(flagText(v, o))
	}
	stream.ExpectOne()
	return r, cmp.Or(stream.Err(), err)
}

// flagText rewrites a flat map as an agent's flag.
func flagText(v jsonview.Value, o jsonview.Object) string {
	var entries []string
	for _, m := range o {
		if m.Value.IsObject() || m.Value.IsArray() || strings.Contains(m.Value.Text(), ";") {
			shape.Refuse(v, shape.Resources, `a resource, an array of them, or amounts such as {"cpus": 4}`)
			break
		}
		name, revocable := strings.CutSuffix(m.Key, "_revocable")
		entries = append(entries, strconv.Quote(name)+only(revocable, "{REV}")+":"+m.Value.Text())
	}
	return strings.Join(entries, ";")
}
