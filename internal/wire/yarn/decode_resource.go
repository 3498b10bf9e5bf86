package yarn

import (
	"slices"
	"strings"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// The keys of a resource's entries, which lie two levels deep.
const (
	outerListKey = "resourceInformations"
	innerListKey = "resourceInformation"
)

// The places of memory and cores among the entries of a resource that is being read.
const (
	memoryEntry = iota
	coresEntry
)

// resource reads a capability, or the resource of an allocation.
func (r Reader) resource(value jsondoc.Value) resource {
	given := objectOf(value)
	if !r.Relaxed {
		given.allowOnly("memory", "vCores", outerListKey)
	}
	slices.SortFunc(given, func(a, b jsondoc.Member) int { return strings.Compare(a.Key, b.Key) })

	read := resourceOf(0, 0)
	seen := map[string]bool{}
	for _, member := range given {
		name := Name(member.Key)
		if seen[name] {
			member.Value.Failf("%s is given twice", name)
		}
		seen[name] = true
		if name != outerListKey {
			read.copyAmount(name, r.amount(member.Value, name))
		}
	}
	if list, isGiven := given.get(outerListKey); isGiven {
		read.readEntries(list)
	}
	return read
}

// amount returns a resource that has the amount as both its memory and its
// cores. A negative whole number is kept, for the plan to refuse.
func (r Reader) amount(value jsondoc.Value, name string) resource {
	bits := 64
	if name == "cpus" {
		bits = 32
	}
	if _, isInteger := value.Int(bits); isInteger || !r.Relaxed {
		integer := readInteger(value, bits)
		whole := resource{memory: integer, cores: integer}
		whole.entries = whole.plain()
		return whole
	}
	thousandths, err := units.Amount(name, value.Text())
	if err != nil {
		value.Failf("%.40s %w", value, err)
	}
	return resourceOf(thousandths, thousandths)
}

// copyAmount sets one amount of r from the result of [Reader.amount].
func (r *resource) copyAmount(name string, from resource) {
	switch name {
	case "mem":
		r.memory = from.memory
		r.entries[memoryEntry] = from.entries[memoryEntry]
	case "cpus":
		r.cores = from.cores
		r.entries[coresEntry] = from.entries[coresEntry]
	default:
		counted := from.entries[coresEntry]
		counted.key = name
		r.entries = append(r.entries, counted)
	}
}

// readEntries reads {"resourceInformation": [{"name", "value", "units"}]}. The
// first entry for memory, and for cores, replaces the one that r has.
func (r *resource) readEntries(value jsondoc.Value) {
	given := objectOf(value)
	given.allowOnly(innerListKey)
	list, _ := given.get(innerListKey)
	places := map[string]int{memoryKey: memoryEntry, coresKey: coresEntry}
	for item := range itemsOf(list) {
		read := readEntry(item)
		if place, replaces := places[read.key]; replaces {
			r.entries[place] = read
			delete(places, read.key)
		} else {
			r.entries = append(r.entries, read)
		}
	}
}

// readEntry skips the other keys, which describe the resource and not its amount.
func readEntry(item jsondoc.Value) entry {
	given := objectOf(item)
	name, hasName := given.get("name")
	value, hasValue := given.get("value")
	if !hasName || !hasValue {
		item.Failf("a resource needs a name and a value")
	}
	read := entry{key: readText(name), value: readInteger(value, 64)}
	if unit, hasUnit := given.get("units"); hasUnit {
		read.units = readText(unit)
	}
	return read
}
