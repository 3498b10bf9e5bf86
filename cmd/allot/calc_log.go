package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

var (
	// logPrefix is how glog starts a line, perhaps after the journal's own prefix.
	logPrefix = regexp.MustCompile(`^[^\[{(]*(\[\d+\]: *)?\b[IWEF]\d{4,8} \d\d:\d\d:\d\d`)
	colours   = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	// listStart is a word that may begin a list of resources.
	listStart = regexp.MustCompile(`(?:^|[\s(,='])([A-Za-z_][\w.-]*)(?:[(\[{]|:\S)`)
	usualName = regexp.MustCompile(`(?:^|; ?)(?:cpus|mem|disk|gpus|ports)[(\[{:]`)
)

func isLogLine(text string) bool { return logPrefix.MatchString(asLogged(text[:min(len(text), 256)])) }

// asLogged undoes what a pager or a web page does to a log line.
func asLogged(line string) string {
	return strings.ReplaceAll(colours.ReplaceAllString(line, ""), "\u00a0", " ")
}

// parseLogLine reads the one list of resources in a line of a Mesos log.
func parseLogLine(line string) (sdk.Resources, error) {
	var lists []string
	for rest := asLogged(line); len(lists) < 4; {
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
