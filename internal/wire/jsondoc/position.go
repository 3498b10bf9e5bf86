package jsondoc

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// A Position is a place in some text. Lines and columns count from 1. Columns
// count characters, as editors do, and not bytes.
type Position struct{ Line, Column int }

// String returns the likes of "line 3, column 14".
func (p Position) String() string {
	return fmt.Sprintf("line %d, column %d", p.Line, p.Column)
}

// Position returns where v starts. Asking for the positions of many values takes
// one pass over the input in all, if they come in order.
func (v Value) Position() Position {
	if v.in == nil {
		return Position{}
	}
	return v.in.positions.find(v.in.data, v.start)
}

// A positionFinder turns offsets into positions. It goes on from the last offset
// that it was given, and starts again only for an earlier one.
type positionFinder struct {
	offset      int
	linesBefore int
	charsBefore int // It counts those on offset's own line.
}

func (f *positionFinder) find(data []byte, offset int) Position {
	if offset < f.offset {
		*f = positionFinder{}
	}
	passed := data[f.offset:offset]
	if lastLineEnd := bytes.LastIndexByte(passed, '\n'); lastLineEnd >= 0 {
		f.linesBefore += bytes.Count(passed, []byte("\n"))
		f.charsBefore = 0
		passed = passed[lastLineEnd+1:]
	}
	f.charsBefore += utf8.RuneCount(passed)
	f.offset = offset
	return Position{Line: f.linesBefore + 1, Column: f.charsBefore + 1}
}
