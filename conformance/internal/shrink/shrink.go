// Package shrink proposes simpler forms of a JSON request. It knows nothing of
// what the request means: the caller passes over those that make no sense, and
// keeps one that still shows the fault. So it serves recorded cases as well as
// generated ones.
package shrink

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// A node is a decoded JSON value: an object, an array, a string, a json.Number, a bool or nil.
type node = any

// Candidates yields objects that have the keys of document and are one step
// simpler, the boldest steps first. Every step makes the text shorter or a
// number smaller, so that taking steps must come to an end.
//
// A step is first taken wherever the same value occurs, and then in one place.
// Two resources merge only while they are alike, so most faults survive only
// if both lose a label or a reservation together.
func Candidates(document json.RawMessage) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		root, isObject := decode(document).(map[string]node)
		if !isObject {
			return
		}
		seen := map[string]bool{encode(root): true}
		offer := func(candidate node) bool {
			text := encode(candidate)
			if seen[text] {
				return true
			}
			seen[text] = true
			return yield(json.RawMessage(text))
		}
		places := placesIn(root)
		for _, place := range places {
			for _, simpler := range simplerValues(place.value) {
				if !offer(replaceAll(root, place.key(), encode(place.value), simpler)) {
					return
				}
			}
			if name := place.key(); len(place.path) > 1 && name != "" && !offer(withoutKey(root, name)) {
				return
			}
		}
		for _, place := range places {
			for _, simpler := range simplerValues(place.value) {
				if !offer(replaceAt(root, place.path, simpler)) {
					return
				}
			}
		}
	}
}

// A step leads into an object by its key, or into an array by its index.
type step struct {
	key   string
	index int
}

// A place is a value, with the way to it from the root.
type place struct {
	path  []step
	value node
}

// key is empty for an element of an array.
func (p place) key() string { return p.path[len(p.path)-1].key }

// placesIn lists every value below the root, the shallow ones first.
func placesIn(root node) []place {
	places := []place{{value: root}}
	for i := 0; i < len(places); i++ {
		for next, child := range children(places[i].value) {
			places = append(places, place{append(slices.Clone(places[i].path), next), child})
		}
	}
	return places[1:]
}

func children(value node) iter.Seq2[step, node] {
	return func(yield func(step, node) bool) {
		switch value := value.(type) {
		case map[string]node:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if !yield(step{key: key}, value[key]) {
					return
				}
			}
		case []node:
			for index, element := range value {
				if !yield(step{index: index}, element) {
					return
				}
			}
		}
	}
}

// mapChildren returns a copy of an object or an array with change made to each
// child. Other values are returned as they are.
func mapChildren(value node, change func(step, node) node) node {
	switch value := value.(type) {
	case map[string]node:
		object := make(map[string]node, len(value))
		for key, child := range value {
			object[key] = change(step{key: key}, child)
		}
		return object
	case []node:
		array := make([]node, len(value))
		for index, element := range value {
			array[index] = change(step{index: index}, element)
		}
		return array
	default:
		return value
	}
}

func replaceAt(value node, path []step, replacement node) node {
	if len(path) == 0 {
		return replacement
	}
	return mapChildren(value, func(next step, child node) node {
		if next != path[0] {
			return child
		}
		return replaceAt(child, path[1:], replacement)
	})
}

// replaceAll replaces each value that stands under key and is encoded as old.
func replaceAll(value node, key, old string, replacement node) node {
	return mapChildren(value, func(next step, child node) node {
		if next.key == key && encode(child) == old {
			return replacement
		}
		return replaceAll(child, key, old, replacement)
	})
}

// withoutKey drops a key from every object below value.
func withoutKey(value node, key string) node {
	return mapChildren(value, func(_ step, child node) node {
		child = withoutKey(child, key)
		if object, isObject := child.(map[string]node); isObject {
			delete(object, key)
		}
		return child
	})
}

// simplerValues lists what could stand in the place of a value.
func simplerValues(value node) []node {
	var simpler []node
	switch value := value.(type) {
	case map[string]node:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			object := maps.Clone(value)
			delete(object, key)
			simpler = append(simpler, object)
		}
	case []node:
		for _, array := range shorter(value) {
			simpler = append(simpler, array)
		}
	case json.Number:
		for _, number := range smallerNumbers(value.String()) {
			simpler = append(simpler, json.Number(number))
		}
	case string:
		for _, text := range simplerTexts(value) {
			simpler = append(simpler, text)
		}
	}
	return simpler
}

// shorter lists each half of a long list, and then the list without each element.
func shorter[T any](list []T) [][]T {
	var lists [][]T
	if half := len(list) / 2; half > 1 {
		lists = append(lists, list[:half], list[half:])
	}
	for i := range list {
		lists = append(lists, slices.Delete(slices.Clone(list), i, i+1))
	}
	return lists
}

// smallerNumbers lists whole numbers from 1 up that are below a number. A
// fraction below 1 may become 1, which is shorter.
func smallerNumbers(text string) []string {
	number, isNumber := new(big.Rat).SetString(text)
	if !isNumber {
		return nil
	}
	whole := new(big.Int).Quo(number.Num(), number.Denom())
	if whole.Sign() == 0 && !number.IsInt() {
		return []string{"1"}
	}
	var smaller []string
	half := new(big.Int).Rsh(whole, 1)
	for _, candidate := range []*big.Int{big.NewInt(1), big.NewInt(2), big.NewInt(3), big.NewInt(4), half, whole} {
		if candidate.Sign() > 0 && new(big.Rat).SetInt(candidate).Cmp(number) < 0 {
			smaller = append(smaller, candidate.String())
		}
	}
	return smaller
}

// simplerTexts shrinks resources that are written as text, and leaves other
// strings alone, since they are names.
func simplerTexts(text string) []string {
	var texts []string
	if array, isArray := decode([]byte(text)).([]node); isArray {
		for _, fewer := range shorter(array) {
			texts = append(texts, encode(fewer))
		}
		return texts
	}
	if !strings.ContainsAny(text, ":;") {
		return nil
	}
	entries := strings.Split(text, ";")
	for _, fewer := range shorter(entries) {
		texts = append(texts, strings.Join(fewer, ";"))
	}
	for i, entry := range entries {
		for _, simpler := range simplerEntries(entry) {
			texts = append(texts, strings.Join(slices.Replace(slices.Clone(entries), i, i+1, simpler), ";"))
		}
	}
	return texts
}

// simplerEntries shrinks one "name:value".
func simplerEntries(entry string) []string {
	var entries []string
	if trimmed := strings.TrimSpace(entry); trimmed != entry {
		entries = append(entries, trimmed)
	}
	name, value, _ := strings.Cut(entry, ":")
	if _, isNumber := decode([]byte(value)).(json.Number); isNumber {
		for _, number := range smallerNumbers(strings.TrimSpace(value)) {
			entries = append(entries, name+":"+number)
		}
	}
	return entries
}

// decode returns nil for what is not one JSON value. Numbers keep all their digits.
func decode(data []byte) node {
	if !json.Valid(data) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value node
	_ = decoder.Decode(&value)
	return value
}

func encode(value node) string {
	data, _ := json.Marshal(value) // A decoded value always encodes.
	return string(data)
}
