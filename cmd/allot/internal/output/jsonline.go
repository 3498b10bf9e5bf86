package output

import (
	"bytes"
	"encoding/json"
)

// JSONLine is [Printer.JSON] on one line.
func (p *Printer) JSONLine(v any) error {
	var indented, line bytes.Buffer
	if err := NewPrinter(&indented, false).JSON(v); err != nil {
		return err
	}
	if err := json.Compact(&line, indented.Bytes()); err != nil {
		return err
	}
	p.Raw(append(line.Bytes(), '\n'))
	return nil
}
