package release

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	unreleased = regexp.MustCompile(`(?s)\n## Unreleased\n(.*?)(\n## |$)`)
	// goBreak is a line of apidiff's, such as "- ./sdk/v1/placement.(*Scheduler).Status: removed".
	goBreak = regexp.MustCompile(`^- (?:\./)?([\w/]+)\.([\w.(*)\[\]]+)[:,]`)
	// protoBreak is a line of buf's about a field.
	protoBreak = regexp.MustCompile(`[Ff]ield "\d+" with name "(\w+)" on message "(\w+)"`)
)

// nameOfBreak returns what a line of a guard's report is about, as the changelog would
// name it: "placement.Scheduler.Status" in either SDK, or "TaskStatus.state".
func nameOfBreak(line string) (name string, found bool) {
	if field := protoBreak.FindStringSubmatch(line); field != nil {
		return field[2] + "." + field[1], true
	}
	symbol := goBreak.FindStringSubmatch(line)
	if symbol == nil {
		return "", false
	}
	pkg := strings.NewReplacer("sdk/v0", "sdk", "sdk/v1", "sdk", "gen/v0", "pb", "gen/v1", "pb").Replace(symbol[1])
	return path.Base(pkg) + "." + strings.NewReplacer("(", "", "*", "", ")", "").Replace(symbol[2]), true
}

// unnamed returns the lines of a guard's report that the changelog's unreleased part
// does not name in backquotes.
func unnamed(report, changelog string) (faults string) {
	named := ""
	if part := unreleased.FindStringSubmatch(changelog); part != nil {
		named = part[1]
	}
	for line := range strings.Lines(report) {
		name, found := nameOfBreak(line)
		if !found || !strings.Contains(named, "`"+name+"`") {
			faults += line
		}
	}
	return faults
}

func TestOnlyNamedBreaksAreAllowed(t *testing.T) {
	const changelog = "# Changelog\n\n## Unreleased\n- `placement.Scheduler.Status`, `sdk.Parse`, `TaskStatus.state`\n\n## v1\n- `sdk.Old`\n"
	const allowed = `- ./sdk/v0/placement.(*Scheduler).Status: removed
- ./sdk/v1.Parse: changed from func() to func(int)
task.proto:9:3:Field "2" with name "state" on message "TaskStatus" changed default value
`
	const refused = `- ./sdk/v1/placement.Scheduler: removed
- ./sdk/v1.ParseRequest: removed
- ./sdk/v1.Old: removed
- package example.com/sdk/v1/sorter: removed
task.proto:9:3:Field "3" with name "data" on message "TaskStatus" changed type
`
	if diff := cmp.Diff(refused, unnamed(allowed+refused, changelog)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
