package mesosjson

import "strconv"

// Items returns the items of an array.
func (d Document) Items() ([]Document, error) {
	var items []Document
	r := d.reader()
	r.each(r.next(), '[', func() {
		r.enter(step{index: len(items)})
		items = append(items, Document{r.skip(), r.path.String()})
		r.leave()
	})
	return items, r.err
}

// Errorf returns an error that begins with d's path.
func (d Document) Errorf(format string, args ...any) error {
	w := walker{path: path{{name: d.path}}}
	w.fail(format, args...)
	return w.err
}

// Integer returns d's value, if it is a whole number of so many bits, quoted or not.
func (d Document) Integer(bits int) (n int64, ok bool) {
	text, quoted := string(d.data), len(d.data) > 0 && d.data[0] == '"'
	if quoted {
		text, _ = d.Text()
	}
	n, err := strconv.ParseInt(whole(text), 10, bits)
	return n, err == nil
}
