package jsondoc

import (
	"fmt"
	"strings"
)

// A Path leads from the top of a document to one of its values.
type Path []Step

// A Step leads to an item of an array, or to a member of an object.
type Step struct {
	IsIndex bool
	Index   int
	Key     string
}

// Index returns the step to an array's item.
func Index(index int) Step { return Step{IsIndex: true, Index: index} }

// Key returns the step to an object's member.
func Key(key string) Step { return Step{Key: key} }

// maxKeyShown is how many characters of a key a path shows.
const maxKeyShown = 80

// String returns the likes of offers[0].resources[2].name. A key that could be
// misread, or that a terminal might act on, is in quotes.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if step.IsIndex {
			fmt.Fprintf(&text, "[%d]", step.Index)
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		if needsQuotes(step.Key) {
			fmt.Fprintf(&text, "%.*q", maxKeyShown, step.Key)
		} else {
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

func needsQuotes(key string) bool {
	if key == "" || len(key) > maxKeyShown {
		return true
	}
	return strings.ContainsFunc(key, func(char rune) bool {
		return char <= ' ' || char > '~' || strings.ContainsRune(`."[]`, char)
	})
}

// A pathFinder turns offsets in well-formed JSON into paths. Values do not carry
// their paths, since few are ever needed.
//
// It goes on from the last offset that it was given, and starts again only for
// an earlier one. So an error in each of many agents costs one pass in all.
type pathFinder struct {
	offset int
	open   []openContainer // They are those around offset, outermost first.
}

// An openContainer is an array or object whose end has not been reached.
type openContainer struct {
	isArray bool
	index   int    // It is that of an array's current item.
	key     []byte // It is an object's current key, in quotes, or nil before one.
}

func (f *pathFinder) find(data []byte, offset int) Path {
	if offset < f.offset {
		*f = pathFinder{}
	}
	for f.offset < offset {
		f.advance(data)
	}
	var path Path
	for _, container := range f.open {
		if container.isArray {
			path = append(path, Index(container.index))
		} else if container.key != nil {
			path = append(path, Key(unquote(container.key)))
		}
	}
	return path
}

// advance passes over one string, or one byte of anything else.
func (f *pathFinder) advance(data []byte) {
	next := f.offset + 1
	innermost := len(f.open) - 1
	switch data[f.offset] {
	case '[', '{':
		f.open = append(f.open, openContainer{isArray: data[f.offset] == '['})
	case ']', '}':
		f.open = f.open[:innermost]
	case ',':
		f.open[innermost].index++
		f.open[innermost].key = nil
	case '"':
		next = endOfString(data, f.offset)
		if innermost >= 0 && f.open[innermost].key == nil {
			f.open[innermost].key = data[f.offset:next]
		}
	}
	f.offset = next
}
