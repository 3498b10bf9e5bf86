package input

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// checkText reports the first line that is not UTF-8 or that holds a NUL.
func checkText(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("line %d is not UTF-8 text; if the file is text, save it as UTF-8", number)
		}
	}
	return nil
}

// Position says where offset lies in data, as in "line 3, column 14".
func Position(data []byte, offset int) string {
	before := data[:min(max(offset, 0), len(data))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
