package jsondoc

// A span is the offsets at which some text starts and ends.
type span struct{ start, end int }

// A byteClass is a set of the sorts of byte that end a number or a word.
type byteClass uint8

const (
	space byteClass = 1 << iota
	separator
	bracket
)

var classOf = [256]byteClass{
	' ': space, '\t': space, '\r': space, '\n': space,
	',': separator, ':': separator,
	'{': bracket, '}': bracket, '[': bracket, ']': bracket,
}

// skip returns the first offset, from the given one on, whose byte is not in class.
func (in *input) skip(offset int, class byteClass) int {
	for offset < len(in.data) && classOf[in.data[offset]]&class != 0 {
		offset++
	}
	return offset
}

// endOf returns where the value at start ends. If the value is malformed, the
// result is still past start and within the input.
//
// It remembers its last answer, and a loop that reaches the end of an array or
// object leaves its own there. So the loop around that one need not read the
// same bytes again to find its next item.
func (in *input) endOf(start int) int {
	if in.lastMeasured.start == start && in.lastMeasured.end > start {
		return in.lastMeasured.end
	}
	end := start + 1
	switch in.data[start] {
	case '"':
		end = endOfString(in.data, start)
	case '{', '[':
		end = endOfContainer(in.data, start)
	case '}', ']':
		// A stray bracket stands alone.
	default:
		end = endOfWord(in.data, start)
	}
	in.lastMeasured = span{start, end}
	return end
}

// endOfString returns the offset after the quote that closes the one at start.
func endOfString(data []byte, start int) int {
	for i := start + 1; i < len(data); i++ {
		switch data[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(data)
}

// endOfWord returns where the number, true, false or null at start ends. Text
// that follows with no space between, even in quotes, is part of the word.
func endOfWord(data []byte, start int) int {
	end := start + 1
	for end < len(data) && classOf[data[end]] == 0 {
		end++
	}
	return end
}

// endOfContainer returns the offset after the bracket that closes the one at start.
func endOfContainer(data []byte, start int) int {
	depth := 0
	for i := start; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = endOfString(data, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(data)
}

// children yields the items of the array at start, or the keys and values of
// the object there in turn. It pays no heed to errors.
func (in *input) children(start int, yield func(Value) bool) {
	next := in.skip(start+1, space)
	for in.data[next] != ']' && in.data[next] != '}' {
		if !yield(Value{in: in, start: next}) {
			return
		}
		next = in.skip(in.endOf(next), space|separator)
	}
	in.lastMeasured = span{start, next + 1}
}

// members yields the keys and values of the object at start. It pays no heed to errors.
func (in *input) members(start int, yield func(string, Value) bool) {
	var key string
	isKey := false
	in.children(start, func(child Value) bool {
		isKey = !isKey
		if isKey {
			key = child.Text()
			return true
		}
		return yield(key, child)
	})
}
