// Package paste finds the one list of resources in what people paste: an agent's
// flag or environment, a line of a log, a message in JSON or in protobuf's text
// format. Where a paste could mean two things, it is refused.
package paste

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/message"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/flat"
	sdk "github.com/allot/allot/sdk/v1"
)

// Resources reads the resources in text.
func Resources(text string) (resources sdk.Resources, warnings []string, err error) {
	var r reader
	resources, err = r.read(text)
	if err != nil {
		return sdk.Resources{}, nil, err
	}
	return resources, r.warnings, nil
}

// A reader reads one paste.
type reader struct{ warnings []string }

func (r *reader) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *reader) read(text string) (sdk.Resources, error) {
	if strings.TrimSpace(text) == "" {
		return sdk.Resources{}, errors.New("expected resources, found nothing; write {} for none")
	}
	if jsonStart.MatchString(text) || strings.HasPrefix(text, "HTTP/") {
		return readJSON(text)
	}

	// Mesos's grammar lets a name hold almost anything, so words before a list can
	// pass for part of its first name.
	plain, plainErr := parseList(text)
	oddName := firstOddName(plain, text)
	if plainErr == nil && oddName == "" {
		return plain, nil
	}

	found, err := r.search(withoutTerminalMarks(text), plainErr == nil)
	switch {
	case !errors.Is(err, errNoList) || IsLogLine(text):
		return found, err
	case settingOfOtherName.MatchString(text):
		return sdk.Resources{}, errors.New("found settings, but neither MESOS_RESOURCES nor --resources among them")
	case plainErr == nil:
		r.warn("read %.80q as the name of a resource", oddName)
	}
	return plain, plainErr
}

// firstOddName returns a name that looks like other text, unless text has it in quotes.
func firstOddName(resources sdk.Resources, text string) string {
	for resource := range resources.Counts() {
		name := resource.Name()
		if strings.ContainsAny(name, " \u00a0='`") && !strings.Contains(text, strconv.Quote(name)) {
			return name
		}
	}
	return ""
}

// search looks for resources among other text. isList says that all of text can
// also be read as a list, though with odd names.
func (r *reader) search(text string, isList bool) (sdk.Resources, error) {
	if settings := findSettings(text); len(settings) > 0 {
		return r.readSetting(text, settings)
	}
	lists, err := message.ResourcesInText(text)
	switch {
	case err != nil:
		return sdk.Resources{}, err
	case len(lists) > 0:
		return commonValue(lists)
	case IsLogLine(text):
		return readLog(text)
	}
	return r.readBareLog(text, isList)
}

// commonValue returns what all the lists hold. An agent that refuses to recover
// logs its old description and its new one, which may well agree on resources.
func commonValue(lists [][]*pb.Resource) (sdk.Resources, error) {
	var first sdk.Resources
	for i, list := range lists {
		resources, err := sdk.FromProto(list...)
		switch {
		case err != nil:
			return sdk.Resources{}, err
		case i == 0:
			first = resources
		case !resources.Equal(first):
			return sdk.Resources{}, fmt.Errorf("the protobuf text has several lists of resources, %.200q and %.200q; give just one", first, resources)
		}
	}
	return first, nil
}

// tinyAmount is an amount with a negative exponent, and the colon before it.
var tinyAmount = regexp.MustCompile(`: ?-?\d(?:\.\d+)?[eE]-\d+\b`)

// parseList reads text that is a list and nothing else.
func parseList(text string) (sdk.Resources, error) {
	if jsonStart.MatchString(text) {
		return readJSON(text)
	}
	resources, err := sdk.ParseWithUnits(text)
	if err != nil {
		resources, err = sdk.ParseWithUnits(tinyAmount.ReplaceAllStringFunc(text, zeroIfResidue))
	}
	if err != nil && strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		err = fmt.Errorf("%w; if a line break cut the list, join the wrapped lines", err)
	}
	return resources, err
}

func zeroIfResidue(match string) string {
	amount, err := strconv.ParseFloat(strings.TrimLeft(match, ": "), 64)
	if err == nil && flat.IsResidue(amount) {
		return ":0"
	}
	return match
}
