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
