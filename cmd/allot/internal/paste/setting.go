package paste

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

var (
	// settingName is an agent's flag or variable, or a form field of the master's
	// /reserve and /create-volumes. Its group is a quote that opens before the name.
	settingName = regexp.MustCompile(`(?m)(?:^|[\s=&\[,])(["']?)(?:--resources(?:=|[ \t]+)|MESOS_RESOURCES(?:[ \t]*[=:][ \t]*|[ \t]+)|(?:resources|volumes)=)`)

	settingOfOtherName = regexp.MustCompile(`(?m)(?:^|\s)(?:MESOS_\w+|--\w[\w-]*)=`)
	defaultRole        = regexp.MustCompile(`(?:--default_role|MESOS_DEFAULT_ROLE)=["']?([\w/.-]+)`)
	commentLine        = regexp.MustCompile(`(?m)^[ \t]*#.*`)
	continuedLine      = regexp.MustCompile(`\\\r?\n`)
	shellEscape        = regexp.MustCompile(`\\([;"()\[\]{}*])`)
)

// A setting is the text that follows a setting's name.
type setting struct {
	rest  string
	quote string // It is the quote that was open at the name, if any.
}

// findSettings returns the settings of resources in text, apart from those in comments.
func findSettings(text string) []setting {
	text = commentLine.ReplaceAllString(text, "")
	text = continuedLine.ReplaceAllString(text, "")
	var settings []setting
	for _, match := range settingName.FindAllStringSubmatchIndex(text, maxListsShown) {
		settings = append(settings, setting{rest: text[match[1]:], quote: text[match[2]:match[3]]})
	}
	return settings
}

func (r *reader) readSetting(text string, settings []setting) (sdk.Resources, error) {
	values := make([]string, len(settings))
	for i, setting := range settings {
		value, err := setting.value()
		if err != nil {
			return sdk.Resources{}, err
		}
		values[i] = value
		if value != values[0] {
			return sdk.Resources{}, fmt.Errorf("the resources are set several times, to %.200q and %.200q; give just one", values[0], value)
		}
	}
	if path, isFile := strings.CutPrefix(values[0], "file://"); isFile {
		return sdk.Resources{}, fmt.Errorf("the setting only names a file; to read that, write @%.200s", path)
	}
	if values[0] == "" {
		return sdk.Resources{}, errors.New("the setting of the resources is empty")
	}
	if role := defaultRole.FindStringSubmatch(commentLine.ReplaceAllString(text, "")); role != nil {
		r.warn("left out the default role %.80q, for which the agent reserves whatever names no role", role[1])
	}
	return parseList(values[0])
}

// value returns the setting's value, without a shell's quotes and escapes.
func (s setting) value() (string, error) {
	rest := shellEscape.ReplaceAllString(s.rest, "$1")
	quote := s.quote
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		quote = rest[:1]
		rest = rest[1:]
	}
	switch {
	case jsonStart.MatchString(rest):
		// An agent logs its flags in double quotes, and escapes none within them.
		return rest[:jsonLength(rest)], nil
	case quote == "":
		return listAtStart(rest)
	}
	value, _, isClosed := strings.Cut(rest, quote)
	if !isClosed {
		return "", fmt.Errorf("the quote before %.40q is never closed, so the resources may be cut short", rest)
	}
	return value, nil
}
