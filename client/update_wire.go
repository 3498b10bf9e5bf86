package client

import "google.golang.org/protobuf/encoding/protowire"

// A wireSource is one encoded event, as the quick path for updates reads it.
type wireSource struct {
	data []byte
	// text is a copy of data, from which every string is cut.
	text string
	// isUnusual says that what has been read does not count.
	isUnusual bool
}

func (s *wireSource) message(start, end int) wireFields {
	return wireFields{source: s, start: start, end: start, limit: end}
}

// A wireFields steps through the fields of one message.
type wireFields struct {
	source *wireSource
	limit  int
	// seen has a bit for each field number that has come.
	seen uint64

	// These describe the current field. The next begins at end.
	number     protowire.Number
	kind       protowire.Type
	value      uint64
	start, end int
}

func (f *wireFields) stepAside() { f.source.isUnusual = true }

// next moves to the next field, and reports whether there is one to read.
func (f *wireFields) next() bool {
	if f.end == f.limit || f.source.isUnusual {
		return false
	}
	// The tag of each field that the quick path knows is one byte.
	tag, rest := f.source.data[f.end], f.source.data[f.end+1:f.limit]
	f.number, f.kind = protowire.DecodeTag(uint64(tag))
	size := -1
	var content []byte
	switch f.kind {
	case protowire.VarintType:
		f.value, size = protowire.ConsumeVarint(rest)
	case protowire.Fixed64Type:
		f.value, size = protowire.ConsumeFixed64(rest)
	case protowire.BytesType:
		content, size = protowire.ConsumeBytes(rest)
	}
	if tag >= 0x80 || size < 0 || f.seen&(1<<f.number) != 0 {
		f.stepAside()
		return false
	}
	f.seen |= 1 << f.number
	f.end += 1 + size
	f.start = f.end - len(content)
	return true
}

func (f *wireFields) expect(kind protowire.Type) {
	if f.kind != kind {
		f.stepAside()
	}
}

func (f *wireFields) scalar(kind protowire.Type) uint64 {
	f.expect(kind)
	return f.value
}

func (f *wireFields) bytes() []byte {
	f.expect(protowire.BytesType)
	return f.source.data[f.start:f.end]
}

func (f *wireFields) text() string {
	f.expect(protowire.BytesType)
	return f.source.text[f.start:f.end]
}

func (f *wireFields) message() wireFields {
	f.expect(protowire.BytesType)
	return f.source.message(f.start, f.end)
}

// only returns the one field of the current message, which has to have that number.
func (f *wireFields) only(number protowire.Number) wireFields {
	inner := f.message()
	if !inner.next() || inner.number != number || inner.end != inner.limit {
		f.stepAside()
	}
	return inner
}
