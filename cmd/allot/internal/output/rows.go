package output

// PrintTables prints each table that has rows, after a blank line.
func PrintTables(out *Printer, tables ...*Table) {
	for _, table := range tables {
		if !table.IsEmpty() {
			out.Line()
			out.Table(table)
		}
	}
}

// Only returns v if ok, and otherwise nothing. A table leaves out an empty column.
func Only[T any](ok bool, v T) (none T) {
	if ok {
		return v
	}
	return none
}

// FirstRows returns at most n rows.
func FirstRows[T any](rows []T, n int) []T { return rows[:min(len(rows), n)] }
