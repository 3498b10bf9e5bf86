// Package units reads amounts and lengths of time as people write them, such as
// 16Gi, 500m and 2d. Mesos's own grammar has no units.
package units

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/allot/allot/internal/value/fixed"
)

// megabytesIn gives the size of each unit, by its name in lower case. As in
// Mesos, every spelling is a power of 1,024.
var megabytesIn = map[string]float64{
	"b": 1.0 / (1 << 20),
	"k": 1.0 / (1 << 10), "kb": 1.0 / (1 << 10), "ki": 1.0 / (1 << 10), "kib": 1.0 / (1 << 10),
	"m": 1, "mb": 1, "mi": 1, "mib": 1,
	"g": 1 << 10, "gb": 1 << 10, "gi": 1 << 10, "gib": 1 << 10,
	"t": 1 << 20, "tb": 1 << 20, "ti": 1 << 20, "tib": 1 << 20,
	"p": 1 << 30, "pb": 1 << 30, "pi": 1 << 30, "pib": 1 << 30,
}

// IsSize reports whether a resource is counted in megabytes. That is so of mem
// and disk, and of YARN's names for mem.
func IsSize(resource string) bool {
	return resource == "mem" || resource == "disk" || resource == "memory" || resource == "memory-mb"
}

// Amount reads an amount of a resource, as thousandths. A bare number is read as
// [fixed.Parse] reads it.
//
// A size may end in B, K, M, G, T or P, also spelt like Gi, GB and GiB, in either
// case. So "mem:512m" is 512 megabytes, as it is for Java and Docker. Any other
// amount may end in m, for thousandths.
//
// The error is a predicate, to follow the text in a sentence.
func Amount(resource, text string) (int64, error) {
	number := strings.TrimRightFunc(text, isLetter)
	unit := text[len(number):]
	number = strings.TrimRight(number, " \t")
	if unit == "" || !isDecimal(number) {
		return fixed.Parse(text)
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return fixed.Parse(number) // It words the error.
	}
	if IsSize(resource) {
		megabytes, known := megabytesIn[strings.ToLower(unit)]
		if !known {
			return 0, errors.New("has an unknown unit; a size ends in B, K, M, G, T or P, as in 16G, 16Gi or 16GB")
		}
		return fixed.FromFloat(value * megabytes)
	}
	if unit != "m" {
		return 0, fmt.Errorf("has a unit that %.80q does not take; only mem and disk have sizes, and the rest take m for thousandths", resource)
	}
	return fixed.FromFloat(value / fixed.One)
}

func isLetter(char rune) bool { return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' }

// isDecimal keeps out the hexadecimal numbers and the words that strconv reads.
func isDecimal(text string) bool {
	return text != "" && strings.Trim(text, "0123456789.+-eE") == ""
}
