package scenario

import "bytes"

// separators counts the marks that can bring in a value, in YAML or JSON.
func separators(data []byte) int {
	return lineEnds(data) + count(data, ",", "[", "{", "- ", "-\t", "? ", "?\t")
}

// lineEnds counts line ends of every kind that the YAML parser takes.
func lineEnds(data []byte) int {
	return count(data, "\n", "\r", "\u0085", "\u2028", "\u2029") - count(data, "\r\n")
}

func count(data []byte, marks ...string) int {
	n := 0
	for _, mark := range marks {
		n += bytes.Count(data, []byte(mark))
	}
	return n
}
