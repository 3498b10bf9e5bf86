package conformance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/allot/allot/conformance/internal/cases"
)

func wrongPrograms() []wrongProgram {
	return slices.Concat(wrongEqualities(), wrongLabels(), wrongDisks(), wrongOtherSuites(), wrongTexts(), wrongCapabilities(), wrongMessages())
}

// wrongEqualities are right in all but one answer, so that a field which a sum loses does not give them away.
func wrongEqualities() []wrongProgram {
	var programs []wrongProgram
	add := func(fault, path string, change func(object, string)) {
		for _, key := range []string{"equal", "contains"} {
			programs = append(programs, wrongProgram{key + " " + fault + " " + path, "algebra", path, misreads(at(path, change), key)})
		}
	}
	for _, path := range []string{
		"provider_id", "allocation_info", "revocable", "shared", "reservations", "reservations.principal", "reservations.labels",
		"reservations.labels.labels.value", "disk.source", "disk.source.path", "disk.source.mount", "disk.source.path.root",
		"disk.source.mount.root", "disk.source.vendor", "disk.source.id", "disk.source.profile", "disk.source.metadata",
	} {
		add("ignores", path, drop)
	}
	for _, path := range []string{
		"provider_id.value", "allocation_info.role", "reservations.principal", "reservations.labels.labels.key", "disk.persistence.id",
		"disk.source.vendor", "disk.source.metadata.labels.key", "disk.source.metadata.labels.value",
	} {
		add("ignores the value of", path, become("x"))
		add("ignores case in", path, edit(strings.ToLower))
	}
	for _, path := range []string{
		"disk", "allocation_info", "reservations.principal", "reservations.labels", "disk.source.path", "disk.source.mount.root",
		"disk.source.vendor", "disk.source.id", "disk.source.metadata",
	} {
		add("takes for absent an empty", path, dropIfEmpty)
	}
	for _, path := range []string{"provider_id", "allocation_info", "disk.persistence", "disk.source.mount"} {
		add("takes for absent a blank", path, func(holder object, key string) {
			if texts := slices.Collect(maps.Values(holder[key].(object))); len(texts) == 1 && texts[0] == "" {
				delete(holder, key)
			}
		})
	}
	add("ignores", "reservations.type", become("DYNAMIC"))
	add("ignores case in", "name", edit(strings.ToLower))
	add("trims", "disk.source.profile", edit(strings.TrimSpace))
	add("cleans", "disk.source.mount.root", edit(func(root string) string { return strings.TrimSuffix(root, "/") }))
	add("composes accents in", "reservations.principal", edit(strings.NewReplacer("e\u0301", "\u00e9").Replace))
	add("reads only the last of", "reservations", edit(func(stack []any) []any { return stack[len(stack)-1:] }))

	firstPrincipal := at("reservations", edit(func(stack []any) []any {
		if len(stack) > 1 {
			delete(stack[0].(object), "principal")
		}
		return stack
	}))
	ofShared := at("shared", func(resource object, _ string) { at("principal", drop)(resource) })
	ofSpans := at("ranges", func(resource object, _ string) { delete(resource, "provider_id") })
	return append(programs,
		wrongProgram{"ignores a principal below the top", "algebra", "reservations.principal", misreads(firstPrincipal, "equal")},
		wrongProgram{"ignores a shared volume's principal", "algebra", "reservations.principal", misreads(ofShared, "equal")},
		wrongProgram{"ignores the provider of ports", "algebra", "provider_id", misreads(ofSpans, "equal")},
		wrongProgram{"compares a volume's mode", "algebra", "disk.volume.mode", misreads(asProvider("mode"), "equal")},
		wrongProgram{"compares a volume's path", "algebra", "disk.volume.container_path", misreads(asProvider("container_path"), "equal")},
		wrongProgram{"compares a volume's creator", "algebra", "disk.persistence.principal", misreads(asProvider("persistence"), "equal")},
	)
}

// asProvider makes what is at a path count, as the provider does.
func asProvider(path string) func(object) {
	return at("name", func(resource object, _ string) {
		var values []any
		at(path, func(holder object, key string) { values = append(values, holder[key]) })(resource)
		resource["provider_id"] = object{"value": fmt.Sprint(resource["provider_id"], values)}
	})
}

// distinct keeps one of the items that have the same key: the first, or else the last.
func distinct(keyOf func(item any) string, keepFirst bool) func(object, string) {
	return edit(func(items []any) []any {
		byKey := map[string]any{}
		for _, item := range items {
			if _, seen := byKey[keyOf(item)]; !seen || !keepFirst {
				byKey[keyOf(item)] = item
			}
		}
		kept := []any{}
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			kept = append(kept, byKey[key])
		}
		return kept
	})
}

func wholeItem(item any) string { return fmt.Sprint(item) }
func labelKey(item any) string  { return fmt.Sprint(item.(object)["key"]) }

func wrongLabels() []wrongProgram {
	joined := edit(func(labels []any) []any {
		var parts []string
		for _, label := range labels {
			parts = append(parts, fmt.Sprint(labelKey(label), "=", label.(object)["value"]))
		}
		return []any{object{"key": strings.Join(slices.Sorted(slices.Values(parts)), ",")}}
	})
	var programs []wrongProgram
	for _, path := range []string{"reservations.labels.labels", "disk.source.metadata.labels"} {
		add := func(fault, change string, misread func(object)) {
			programs = append(programs, wrongProgram{fault + " in " + path, "algebra", path + change, misreads(misread, "equal")})
		}
		add("merges repeats", "-repeated", at(path, distinct(wholeItem, true)))
		add("keeps a key's first value", "-one-key", at(path, distinct(labelKey, true)))
		add("keeps a key's last value", "-one-key", at(path, distinct(labelKey, false)))
		add("joins the texts", "-joined", at(path, joined))
		add("minds the order", "-reversed", asProvider(path))
		add("tells no value from an empty one", ".value-empty", asProvider(path+".value"))
	}
	return programs
}

func wrongDisks() []wrongProgram {
	retyped := func(from, to string) func(object) {
		return at("source", func(disk object, _ string) {
			if source := disk["source"].(object); source["type"] == from {
				source["type"] = to
			}
		})
	}
	return []wrongProgram{
		{"divides a BLOCK disk", "algebra", "divisible", misreads(retyped("BLOCK", "PATH"), "contains")},
		{"divides a RAW disk with an id", "algebra", "divisible", misreads(retyped("RAW", "PATH"), "contains")},
		{"divides a RAW disk with an empty id", "algebra", "divisible", misreads(at("source.id", dropIfEmpty), "contains")},
		{"divides no RAW disk", "algebra", "divisible", misreads(retyped("RAW", "BLOCK"), "contains")},
	}
}

func rounded(round func(float64) float64) func(object, string) {
	return edit(func(number json.Number) json.Number {
		return json.Number(strconv.FormatFloat(round(must(number.Float64())), 'f', -1, 64))
	})
}

func wrongOtherSuites() []wrongProgram {
	toEven := rounded(func(amount float64) float64 { return math.RoundToEven(amount*1000) / 1000 })
	single := rounded(func(amount float64) float64 { return float64(float32(amount)) })
	return []wrongProgram{
		{"rounds halves to even", "algebra", "amount", misreads(at("scalar.value", toEven))},
		{"keeps amounts in 32 bits", "algebra", "amount", misreads(at("scalar.value", single))},
		{"loses a disk's metadata", "select", "scalars", miswrites(at("metadata", drop))},
		{"takes disk:{} for absent", "select", "disk-empty", misreads(at("disk", dropIfEmpty))},
		{"ignores case in a role", "select", "reserved_to", misreads(at("role", edit(strings.ToLower)))},
		{"drops empty labels", "convert", "fields", miswrites(at("labels", dropIfEmpty))},
		{"takes disk:{} for absent", "validate", "disk", misreads(at("disk", dropIfEmpty))},
		{"merges repeated labels", "convert", "fields", miswrites(at("labels", distinct(wholeItem, true)))},
		{"merges repeated labels", "format", "fields", misreads(at("labels", distinct(wholeItem, true)))},
		{"unreserves for any principal", "apply", "reservations.principal", misreads(at("principal", drop))},
		{"destroys on any vendor's disk", "apply", "disk.source.vendor", failsOnlyIf(at("vendor", drop))},
		{"lets a role have DEL", "validate", "role", misreads(at("role", edit(strings.NewReplacer("\x7f", "").Replace)))},
	}
}

// failsOnlyIf returns a program that succeeds wherever it would after a change.
func failsOnlyIf(change func(object)) func(object) object {
	return func(request object) object {
		if reply := right(request); reply["error"] == nil {
			return reply
		}
		return misreads(change)(request)
	}
}

// sortedBy returns a program that prints quantities in another order.
func sortedBy(compare func(a, b string) int) func(object) object {
	return miswrites(at("text", edit(func(text string) string {
		return strings.Join(slices.SortedStableFunc(strings.SplitSeq(text, "; "), compare), "; ")
	})))
}

func byName(compare func(a, b string) int) func(a, b string) int {
	return func(a, b string) int { return compare(strings.Split(a, ":")[0], strings.Split(b, ":")[0]) }
}

func wrongTexts() []wrongProgram {
	withoutCase := func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }
	inUTF16 := func(a, b string) int { return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) }
	programs := []wrongProgram{
		{"sorts names as a locale does", "quantities", "names", sortedBy(byName(withoutCase))},
		{"sorts names by UTF-16", "quantities", "names", sortedBy(byName(inUTF16))},
		{"sorts whole entries", "quantities", "names", sortedBy(strings.Compare)},
	}
	for suite, key := range map[string]string{"quantities": "a", "limits": "quantities", "parse": "text"} {
		add := func(fault, caughtBy, pattern, replacement string) {
			expression := regexp.MustCompile(pattern)
			change := edit(func(text string) string { return expression.ReplaceAllString(text, replacement) })
			programs = append(programs, wrongProgram{fault, suite, caughtBy, misreads(at(key, change))})
		}
		add("reads a:1x", "malformed", `:(\d+)x`, ":$1")
		add("reads Java's 1f and 1d", "malformed", `:(\d+)[fd]$`, ":$1")
		add("reads units", "malformed", `:1Gi$`, ":1024")
		add("reads nothing as zero", "malformed", `:$`, ":0")
		add("reads a decimal comma", "malformed", `:(\d),(\d)$`, ":$1.$2")
		add("stops at a second colon", "malformed", `:(\d):\d$`, ":$1")
		add("skips an entry with no colon", "malformed", `;b$`, "")
		add("reads octal", "number", `:010$`, ":8")
		add("refuses .5", "number", `:\.5$`, ":x")
		add("refuses an empty entry", "entries", `;$`, ";x")
		add("ignores case in names", "names", `\bB:`, "b:")
	}
	return programs
}

// echoes returns a program that takes every name which keep accepts for a capability.
func echoes(keep func(owner, name string) bool) func(object) object {
	return func(request object) object {
		has, written := []string{}, []object{}
		at("type", func(capability object, _ string) {
			if name := capability["type"].(string); keep(request["of"].(string), name) && !slices.Contains(has, name) {
				has = append(has, name)
				written = append(written, capability)
			}
		})(request)
		return object{"has": has, "written": written}
	}
}

func wrongCapabilities() []wrongProgram {
	knows := func(owner, name string) bool { return slices.Contains(cases.CapabilityNames(owner), name) }
	return []wrongProgram{
		{"knows none", "capabilities", "", echoes(func(_, name string) bool { return name != "UNKNOWN" })},
		{"has one list for all three", "capabilities", "", echoes(func(_, name string) bool {
			return knows("framework", name) || knows("agent", name) || knows("master", name)
		})},
		{"lacks one", "capabilities", "", echoes(func(owner, name string) bool { return knows(owner, name) && name != "AGENT_DRAINING" })},
		{"ignores case", "capabilities", "", misreads(at("type", edit(strings.ToUpper)))},
	}
}

func wrongMessages() []wrongProgram {
	asDouble := edit(func(number json.Number) json.Number { return json.Number(fmt.Sprintf("%.0f", must(number.Float64()))) })
	return []wrongProgram{
		{"drops a task's health check", "wire", "TaskInfo", miswrites(at("health_check", drop))},
		{"drops a field of the agent's API", "wire", "agent.Call.KillContainer", miswrites(at("signal", drop))},
		{"merges repeated labels", "wire", "Labels", miswrites(at("labels", distinct(wholeItem, true)))},
		{"drops empty messages", "wire", "Resource", miswrites(at("revocable", dropIfEmpty))},
		{"drops a false that is not the default", "wire", "CommandInfo", miswrites(at("shell", drop))},
		{"has another default", "wire", "AgentInfo-unset", miswrites(at("hostname", func(info object, _ string) {
			if info["port"] == nil {
				info["port"] = 5050
			}
		}))},
		{"keeps 64 bits in a double", "wire", "TimeInfo", miswrites(at("nanoseconds", asDouble))},
		{"misnames one enum value", "wire", "RLimitInfo", miswrites(at("type", edit(strings.NewReplacer("RLMT_CORE", "RLMT_CPU").Replace)))},
		{"writes base64 for URLs", "wire", "Secret.Value", miswrites(at("data", edit(strings.NewReplacer("+", "-", "/", "_").Replace)))},
		{"reads the other version's bytes", "wire", "master.Call.DrainAgent", misreads(at("v0_bytes", func(request object, key string) {
			request["bytes"] = request[key]
		}))},
	}
}
