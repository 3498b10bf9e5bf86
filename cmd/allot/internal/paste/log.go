package paste

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

// usualNames are those by which a list is told from the likes of "host:5051".
const usualNames = `(?:cpus|mem|disk|gpus|ports)`

var (
	// logPrefix is how glog starts a line, perhaps after the journal's own prefix.
	logPrefix = regexp.MustCompile(`^[^\[{(]*(\[\d+\]: *)?\b[IWEF]\d{4,8} \d\d:\d\d:\d\d`)
	colours   = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

	// listStart is JSON, or a word that may begin a list of resources.
	listStart = regexp.MustCompile(`((?:\[\s*)?\{\s*u?["'])|(?:^|[\s(\[,='"` + "`" + `])([A-Za-z_][\w.-]*)(?:[(\[{]|:\S)`)
	usualName = regexp.MustCompile(`(?:^|;\s*)` + usualNames + `[(\[{:]|["']` + usualNames + `["']`)

	startsWithUsualName = regexp.MustCompile(`^\s*` + usualNames + `\b`)
	startsWithEntry     = regexp.MustCompile(`^\s*[A-Za-z_][\w-]*(?:[(\[{]|:\S)`)
	lastPartOfEntry     = regexp.MustCompile(`\S*[)\]}]:[\d.]+;\s*\z`)
	lastWord            = regexp.MustCompile(`([a-z]{1,4})[ \t]*\r?\n\s*\z`)

	// afterList is how Mesos's log goes on after a list.
	afterList = regexp.MustCompile(`^,? +(?:\((?:allocated|total|offered)|(?:on|from|to|for|of) )`)
)

// maxListsShown is how many lists an error quotes. The search ends there.
const maxListsShown = 4

var errNoList = errors.New("found no cpus, mem, disk, gpus or ports in the log line")

// IsLogLine reports whether text starts as a line of a Mesos log does.
func IsLogLine(text string) bool {
	return logPrefix.MatchString(withoutTerminalMarks(text[:min(len(text), 256)]))
}

// withoutTerminalMarks undoes what a pager or a web page does to text.
func withoutTerminalMarks(text string) string {
	return plainSpaces.Replace(colours.ReplaceAllString(text, ""))
}

var plainSpaces = strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n")

// A logList is a list of resources within a log.
type logList struct{ before, text, after string }

// readLog reads the one list of resources in a log.
func readLog(log string) (sdk.Resources, error) {
	list, err := onlyList(log)
	if err != nil {
		return sdk.Resources{}, err
	}
	return parseList(list.text)
}

// readBareLog is readLog for words that have no log's prefix. They may as well be
// a list with a mistake in it, and then the error is errNoList. isList says that
// all of the text can be read as a list, with odd names.
func (r *reader) readBareLog(log string, isList bool) (sdk.Resources, error) {
	startsAsList := startsWithUsualName.MatchString(log) || startsWithEntry.MatchString(log)
	list, err := onlyList(log)
	if startsAsList && (err != nil || strings.TrimSpace(list.before) != "" || !afterList.MatchString(list.after)) {
		return sdk.Resources{}, errNoList
	}
	if err != nil {
		return sdk.Resources{}, err
	}
	followsEntry := strings.Contains(list.before, ";") && !strings.Contains(list.before, "\n")
	if followsEntry || isList && !startsWithUsualName.MatchString(list.text) {
		return sdk.Resources{}, errNoList
	}
	if strings.Trim(list.before+list.after, " \t\r\n'\"`") != "" {
		r.warn("read %.200q, and took the words around it for a log's", list.text)
	}
	return parseList(list.text)
}

func onlyList(log string) (logList, error) {
	var lists []logList
	for offset := 0; len(lists) < maxListsShown; {
		match := listStart.FindStringSubmatchIndex(log[offset:])
		if match == nil {
			break
		}
		start := offset + max(match[2], match[4]) // The group that did not match is at -1.
		text, err := listAt(log, start)
		offset = start + max(len(text), 1)
		if !usualName.MatchString(text) {
			continue
		}
		if err != nil {
			return logList{}, err
		}
		lists = append(lists, logList{before: log[:start], text: strings.TrimRight(text, ".:"), after: log[offset:]})
	}
	switch len(lists) {
	case 0:
		return logList{}, errNoList
	case 1:
		return lists[0], checkStart(lists[0])
	}
	texts := make([]string, len(lists))
	for i, list := range lists {
		texts[i] = list.text
	}
	return logList{}, fmt.Errorf("the log has several lists of resources, %.200q; give just one", texts)
}

// listAt returns the list, in JSON or as text, that begins at start.
func listAt(log string, start int) (string, error) {
	rest := log[start:]
	if jsonStart.MatchString(rest) {
		return rest[:jsonLength(rest)], nil
	}
	if strings.HasSuffix(log[:start], `"`) {
		rest, _, _ = strings.Cut(rest, `"`)
	}
	return listAtStart(rest)
}

// checkStart refuses a list that began on the line before, with its first name or all of it.
func checkStart(list logList) error {
	const enough = 200 // It is more than a last word and the spaces after it.
	before := list.before[max(len(list.before)-enough, 0):]
	tail := lastWord.FindStringSubmatch(before)
	if entry := lastPartOfEntry.FindString(before); entry != "" {
		return fmt.Errorf("%q is no whole resource, so the line may have been wrapped or cut before it", strings.TrimSpace(entry))
	}
	if tail != nil && startsWithUsualName.MatchString(tail[1]+list.text[:min(len(list.text), enough)]) {
		return brokenLine(tail[1], list.text)
	}
	return nil
}
