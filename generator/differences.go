package main

import (
	"bytes"
	"fmt"
)

type rename struct{ v1, v0 string }

// Every difference that the two protocols may have. Any other stops
// generation, and so does an entry that matches nothing.
var (
	// Top-level messages. What is nested in them follows.
	renamedMessages = []rename{{"AgentID", "SlaveID"}, {"AgentInfo", "SlaveInfo"}}
	// Fields, in whichever message. internal/mesosjson reads both names.
	renamedFields = []rename{{"agent_id", "slave_id"}}
	// Fields that v1 lacks, and carries as unknown fields.
	onlyInV0 = []string{"SlaveInfo.checkpoint"}
)

// differencesPage is the manual's table of what differs.
func differencesPage(s *schema) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "<!-- %s -->\n\n# Names that differ between v0 and v1\n\n", header("the protos"))
	b.WriteString("Field numbers, field types and enum values are the same in both.\n")
	for _, table := range []struct {
		title string
		names map[string]string
	}{{"Types and constants of package `pb`", s.goNames.declared}, {"Fields and getters", s.goNames.members}} {
		fmt.Fprintf(&b, "\n## %s\n\n| v1 | v0 |\n| --- | --- |\n", table.title)
		for _, name := range sortedKeys(table.names) {
			fmt.Fprintf(&b, "| `%s` | `%s` |\n", name, table.names[name])
		}
	}
	b.WriteString("\n## Only in v0\n\nA v1 message carries these as unknown fields.\n\n")
	for _, name := range onlyInV0 {
		fmt.Fprintf(&b, "- `%s`\n", name)
	}
	return b.Bytes()
}
