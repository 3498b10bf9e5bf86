package yarn

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/mesosjson"
)

const listKey = "resourceInformations"

// resource reads a capability, or the resource of an allocation.
func (r Reader) resource(doc mesosjson.Document, m protoreflect.Message) error {
	given, err := doc.Members()
	if err == nil && !r.Relaxed {
		err = unknownKey(given, []string{"memory", "vCores", listKey})
	}
	if err != nil {
		return err
	}
	out := resourceOf(0, 0)
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if seen[Name(key)] {
			return given[key].Errorf("%s is given twice", Name(key))
		}
		if seen[Name(key)] = true; key != listKey {
			if err := r.amount(given[key], Name(key), &out); err != nil {
				return err
			}
		}
	}
	if list, ok := given[listKey]; ok {
		if err := out.readEntries(list); err != nil {
			return err
		}
	}
	out.store(m)
	return nil
}

// amount sets one resource of out, whose first entries are memory and cores.
// A negative amount is kept, for the plan to refuse.
func (r Reader) amount(doc mesosjson.Document, name string, out *resource) error {
	bits := 64
	if name == "cpus" {
		bits = 32
	}
	n, err := readInteger(doc, bits)
	read := resource{n, n, resource{memory: n, cores: n}.plain()}
	if err != nil && r.Relaxed {
		thousandths, cause := fixed.Parse(doc.String())
		if cause != nil {
			return doc.Errorf("%.40s %w", doc, cause)
		}
		read, err = resourceOf(thousandths, thousandths), nil
	}
	switch name {
	case "mem":
		out.memory, out.entries[0] = read.memory, read.entries[0]
	case "cpus":
		out.cores, out.entries[1] = read.cores, read.entries[1]
	default:
		out.entries = append(out.entries, entry{name, read.entries[1].value, read.entries[1].units})
	}
	return err
}

// readEntries reads {"resourceInformation": [{"name", "value", "units"}]}. The
// first entry for memory, and for cores, replaces the one that r has.
func (r *resource) readEntries(doc mesosjson.Document) error {
	const key = "resourceInformation"
	given, err := doc.Members()
	if err == nil {
		err = unknownKey(given, []string{key})
	}
	if err != nil || len(given) == 0 {
		return err
	}
	places := map[string]int{memoryKey: 0, coresKey: 1}
	return each(given[key], func(item mesosjson.Document) error {
		e, err := readEntry(item)
		if i, ok := places[e.key]; ok {
			r.entries[i] = e
			delete(places, e.key)
		} else {
			r.entries = append(r.entries, e)
		}
		return err
	})
}

// readEntry skips the other keys, which describe the resource and not its amount.
func readEntry(doc mesosjson.Document) (e entry, err error) {
	given, err := doc.Members()
	if err != nil {
		return e, err
	}
	name, named := given["name"]
	value, valued := given["value"]
	if !named || !valued {
		return e, doc.Errorf("a resource needs a name and a value")
	}
	if e.key, err = readText(name); err != nil {
		return e, err
	}
	if units, ok := given["units"]; ok {
		if e.units, err = readText(units); err != nil {
			return e, err
		}
	}
	e.value, err = readInteger(value, 64)
	return e, err
}
