package main

import (
	"bytes"
	"fmt"
	"slices"
)

// differencesPage writes the manual's page on what differs between the protocols.
func differencesPage(s *schema) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, "<!-- %s -->\n\n", header("the protos"))
	page.WriteString("# Where the messages of v0 and v1 differ\n\n")
	page.WriteString("Whatever this page does not list is the same in both versions. Either SDK reads JSON with the names of either,\n")
	page.WriteString("and package `sdk/convert` turns a message of one version into the other's.\n")

	writeNames(&page, "Types and constants of package `pb`", s.goNames.declared)
	writeNames(&page, "Fields and getters of package `pb`", s.goNames.members)

	writeAPINames(&page, s)

	page.WriteString("\n## Fields with other numbers\n\n")
	page.WriteString("The bytes of a message that holds one of these are right for one version only. Convert it with `sdk/convert`\n")
	page.WriteString("or `sdk.ConvertMessage`.\n\n")
	page.WriteString("| Field | v1 | v0 |\n| --- | --- | --- |\n")
	for _, renumbered := range renumberedFields {
		fmt.Fprintf(&page, "| `%s` | %d | %d |\n", renumbered.field, renumbered.v1, renumbered.v0)
	}

	page.WriteString("\n## Fields with other types\n\n")
	page.WriteString("These bytes too are right for one version only: the other would take seconds for nanoseconds, or the reverse.\n\n")
	page.WriteString("| Field | v1 | v0 |\n| --- | --- | --- |\n")
	for _, field := range durationFields {
		fmt.Fprintf(&page, "| `%s` | `google.protobuf.Duration` | `DurationInfo` |\n", field)
	}

	page.WriteString("\n## Fields and messages of one version only\n\n")
	page.WriteString("A message of the other version carries such a field as an unknown one, so a trip there and back keeps it.\n")
	fmt.Fprintf(&page, "If its number means something else there, it travels under that number plus %d.\n\n", spareNumbers)
	page.WriteString("| Field or message | Only in |\n| --- | --- |\n")
	for _, field := range slices.Concat(onlyInV0, onlyInV1) {
		version := "v1"
		if slices.Contains(onlyInV0, field) {
			version = "v0"
		}
		fmt.Fprintf(&page, "| `%s` | %s |\n", field, version)
	}
	return page.Bytes()
}

func writeNames(page *bytes.Buffer, title string, names map[string]string) {
	fmt.Fprintf(page, "\n## %s\n\n| v1 | v0 |\n| --- | --- |\n", title)
	for _, name := range sortedKeys(names) {
		fmt.Fprintf(page, "| `%s` | `%s` |\n", name, names[name])
	}
}

// writeAPINames lists the fields outside the main package that v0 names
// differently, and those that one would expect it to.
func writeAPINames(page *bytes.Buffer, s *schema) {
	page.WriteString("\n## Fields of the master, agent and executor APIs\n\n| v1 | v0 |\n| --- | --- |\n")
	for _, name := range sharedKeys(s.v0.messages, s.v1.messages) {
		for _, field := range s.v1.messages[name].Fields {
			if apiOf(field.Desc) == "" {
				continue
			}
			index := slices.IndexFunc(renamedFields, func(renamed rename) bool { return renamed.v1 == string(field.Desc.Name()) })
			switch {
			case slices.Contains(unrenamedFields, localName(field.Desc)):
				fmt.Fprintf(page, "| `%s` | the same |\n", localName(field.Desc))
			case index >= 0:
				fmt.Fprintf(page, "| `%s` | `%s` |\n", localName(field.Desc), renamedFields[index].v0)
			}
		}
	}
}
