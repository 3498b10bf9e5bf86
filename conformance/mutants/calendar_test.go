package mutants

var calendarBugs = []bug{
	// The file.
	{"another process's change goes unseen", "calendar/file.go", "bytes.Equal(header.revision, f.revision)", "bytes.Equal(header.revision, header.revision)", "./calendar TakeTurns"},
	{"a deleted record stays", "calendar/format.go", "return bucket.Delete([]byte(record.Key))", "return nil", "./cmd/allot/internal/command/calendar CalendarBooksEverything"},
	{"a failed write is acknowledged", "calendar/format.go", "return tx.Commit()", "_ = tx.Commit()\nreturn nil", "./cmd/allot/internal/command/calendar FullDisk"},
	{"an empty file becomes a database", "calendar/open.go", "case info.Size() == 0:", "case info.Size() < 0:", "./calendar LeftAlone"},
	{"a meta page has no copy", "calendar/meta.go", "db.metaOffset(transaction+1)", "db.metaOffset(transaction)", "./calendar EitherMetaPage"},
	{"a page in use may be listed as free", "calendar/pages.go", "for i := range count {", "for i := range count - count {", "./calendar WouldMislead"},

	// The routes.
	{"anyone changes a booking", "yarnhttp/users.go", "user == booking.User() ||", `user != "" ||`, "./yarnhttp OnlyOwner"},
	{"an administrator takes a booking over", "yarnhttp/change.go", "plan.Update(id, booking.User(),", "plan.Update(id, user,", "./yarnhttp OnlyOwner"},
	{"a form from nowhere books", "yarnhttp/forms.go", `[]byte(form.Get("token"))`, "[]byte(h.formToken(user))", "./yarnhttp OwnForms"},
	{"a page on another port books", "internal/system/webserver/guard.go", "EqualFold(parsed.Host, r.Host)", "EqualFold(parsed.Hostname(), r.Host)", "./yarnhttp PagesFromElsewhere"},
	{"a guessed id is issued", "yarnhttp/change.go", "h.ids.withhold(id)", "", "./yarnhttp IssuedTwice"},
	{"a listing leaves out its end", "yarnhttp/list.go", "time.UnixMilli(end + 1)", "time.UnixMilli(end)", "./yarnhttp List"},

	// The command.
	{"containers start apart", "cmd/allot/internal/command/calendar/book.go", "stage.Gang = stage.Containers", "stage.Gang = 1", "./cmd/allot/internal/command/calendar CalendarBooksEverything"},
	{"a time that comes twice is guessed", "internal/syntax/when/clock.go", "len(moments) > 1", "len(moments) > 2", "./internal/syntax/when Refuses"},
}
