package layout

import "fmt"

// MaxExpandedMiB is the limit on what the counts of one file expand to, were each
// agent, framework or task written out by itself.
const MaxExpandedMiB = 128

// Beyond its text, each copy counts for copyBytes, and each of its resources, needs or attributes for itemBytes.
const copyBytes, itemBytes = 80, 48

// An Expansion adds up the size of a file, once its counts are multiplied out. A few bytes
// can ask for 200,000 copies of something large, and each copy costs memory.
type Expansion struct{ bytes int64 }

// Add counts so many copies of something that has so many items and these texts. It is an
// error if the file is then past the limit.
func (e *Expansion) Add(copies, items int, texts ...string) error {
	size := copyBytes + int64(items)*itemBytes
	for _, text := range texts {
		size += int64(len(text))
	}
	e.bytes += int64(copies) * size
	if e.bytes > MaxExpandedMiB<<20 {
		return fmt.Errorf("with %d copies of about %d bytes each, the file expands past the limit of %d MiB; lower the count, or shorten what is copied",
			copies, size, MaxExpandedMiB)
	}
	return nil
}

// AddAgents counts the agents of a file.
func (e *Expansion) AddAgents(groups []AgentGroup) error {
	for i, group := range groups {
		domain := Or(group.Domain, Domain{})
		// The name is both the ID and the hostname. A count that is out of range is for CheckAgents.
		err := e.Add(min(max(group.Size(), 0), MaxAgents), group.Resources.Len()+group.Attributes.Len(),
			group.Name, group.Name, group.Resources.String(), group.Attributes.String(), domain.Region, domain.Zone)
		if err != nil {
			return Within("agents", i, group.Name, err)
		}
	}
	return nil
}
