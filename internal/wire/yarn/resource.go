package yarn

import (
	"fmt"
	"math"
	"math/big"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// The keys under which a YarnResource repeats its first two fields.
const (
	memoryKey = "memory-mb"
	coresKey  = "vcores"
)

const mebi = 1 << 20

// multipliers gives what each of YARN's units stands for.
var multipliers = map[string]struct{ numerator, denominator int64 }{
	"p": {1, 1e12}, "n": {1, 1e9}, "u": {1, 1e6}, "m": {1, 1e3}, "": {1, 1},
	"k": {1e3, 1}, "M": {1e6, 1}, "G": {1e9, 1}, "T": {1e12, 1}, "P": {1e15, 1},
	"Ki": {1 << 10, 1}, "Mi": {1 << 20, 1}, "Gi": {1 << 30, 1}, "Ti": {1 << 40, 1}, "Pi": {1 << 50, 1},
}

// A resource is the content of a YarnResource.
type resource struct {
	memory, cores int64
	entries       []entry
}

type entry struct {
	key   string
	value int64
	units string
}

// Name returns allot's name for a resource that YARN or a person names.
func Name(key string) string {
	switch key {
	case memoryKey, "memory":
		return "mem"
	case coresKey, "vCores":
		return "cpus"
	}
	return key
}

// SetResource fills an empty YarnResource. The first two fields are rounded up,
// and the entries are exact.
func SetResource(m protoreflect.Message, v quantity.Vector) {
	r := resourceOf(v.Get("mem"), v.Get("cpus"))
	for name, amount := range v.All() {
		if name != "mem" && name != "cpus" {
			r.entries = append(r.entries, entryOf(name, amount))
		}
	}
	r.store(m)
}

func resourceOf(mem, cpus int64) resource {
	memory := entry{memoryKey, roundUp(mem), "Mi"}
	if mem%fixed.One != 0 && mem <= math.MaxInt64/mebi {
		memory = entry{memoryKey, mem * mebi, "m"}
	}
	return resource{roundUp(mem), min(roundUp(cpus), math.MaxInt32), []entry{memory, entryOf(coresKey, cpus)}}
}

func entryOf(key string, thousandths int64) entry {
	if thousandths%fixed.One != 0 {
		return entry{key, thousandths, "m"}
	}
	return entry{key, thousandths / fixed.One, ""}
}

func roundUp(thousandths int64) int64 { return thousandths/fixed.One + min(thousandths%fixed.One, 1) }

// Quantities returns the amounts of a YarnResource, with units applied and
// rounded up to thousandths. On an error, name is the resource at fault.
func Quantities(m protoreflect.Message) (v quantity.Vector, name string, err error) {
	r := load(m)
	amounts := map[string]int64{}
	for _, e := range r.entries {
		name := e.key
		if name == memoryKey || name == coresKey {
			name = Name(name)
		}
		if _, twice := amounts[name]; twice {
			return v, name, fmt.Errorf("%.80q is given twice", name)
		}
		amounts[name], err = e.thousandths()
		if err != nil {
			return v, name, err
		}
	}
	for _, field := range r.plain() {
		name := Name(field.key)
		whole, err := field.thousandths()
		exact := roundUp(amounts[name])
		repeatsEntry := field.value == exact || name == "cpus" && field.value == min(exact, math.MaxInt32)
		switch {
		case repeatsEntry || field.value == 0:
			// The field adds nothing to the entries.
		case err != nil:
			return v, name, err
		case exact != 0:
			return v, name, fmt.Errorf("%q is given as both %d and %s", name, field.value, fixed.String(amounts[name]))
		default:
			amounts[name] = whole
		}
	}
	var b quantity.Builder
	for name, amount := range amounts {
		b.Add(name, amount)
	}
	return b.Vector(), "", nil
}

// plain returns the entries that only repeat r's first two fields.
func (r resource) plain() []entry {
	return []entry{{memoryKey, r.memory, "Mi"}, {coresKey, r.cores, ""}}
}

func (e entry) thousandths() (int64, error) {
	multiplier, known := multipliers[e.units]
	switch {
	case e.key == "":
		return 0, fmt.Errorf("an amount of %d has no name", e.value)
	case !known:
		return 0, fmt.Errorf("%.80q has the unknown units %.20q", e.key, e.units)
	case e.value < 0:
		return 0, fmt.Errorf("%.80q is %d, which is negative", e.key, e.value)
	}
	numerator := product(e.value, multiplier.numerator, fixed.One)
	denominator := product(multiplier.denominator)
	if e.key == memoryKey && e.units != "" {
		// Memory with a unit counts bytes, and without one it is in MiB already.
		denominator = product(multiplier.denominator, mebi)
	}
	amount, remainder := new(big.Int).QuoRem(numerator, denominator, new(big.Int))
	if remainder.Sign() > 0 {
		amount.Add(amount, big.NewInt(1))
	}
	if !amount.IsInt64() {
		return 0, fmt.Errorf("%.80q is %d%s, above the largest amount", e.key, e.value, e.units)
	}
	return amount.Int64(), nil
}

func product(factors ...int64) *big.Int {
	result := big.NewInt(1)
	for _, factor := range factors {
		result.Mul(result, big.NewInt(factor))
	}
	return result
}

func load(m protoreflect.Message) resource {
	r := resource{memory: get(m, "memory").Int(), cores: get(m, "virtual_cores").Int()}
	list := get(m, "resource_value_map").List()
	for i := range list.Len() {
		e := list.Get(i).Message()
		r.entries = append(r.entries, entry{get(e, "key").String(), get(e, "value").Int(), get(e, "units").String()})
	}
	return r
}

// store sets every field that YARN's own encoder does, so the bytes are the same.
func (r resource) store(m protoreflect.Message) {
	setInt(m, "memory", r.memory)
	setInt(m, "virtual_cores", r.cores)
	list := m.Mutable(field(m, "resource_value_map")).List()
	for _, e := range r.entries {
		item := list.AppendMutable().Message()
		setString(item, "key", e.key)
		setString(item, "units", e.units)
		setInt(item, "value", e.value)
		setInt(item, "type", 0)
	}
}
