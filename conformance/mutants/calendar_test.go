package mutants

var calendarBugs = []bug{
	// The file.
	{"another process's change goes unseen", "calendar/file.go", "bytes.Equal(revision, f.revision)", "bytes.Equal(revision, revision)", "./calendar TakeTurns"},
	{"a deleted record stays", "calendar/format.go", "return bucket.Delete([]byte(record.Key))", "return nil", "./cmd/allot/internal/command/calendar CalendarBooksEverything"},
	{"a failed write is acknowledged", "calendar/format.go", "return tx.Commit()", "_ = tx.Commit()\nreturn nil", "./cmd/allot/internal/command/calendar FullDisk"},
	{"an empty file becomes a database", "calendar/open.go", "case info.Size() == 0:", "case info.Size() < 0:", "./calendar LeftAlone"},

	// The routes.
	{"anyone changes a booking", "yarnhttp/users.go", "user == booking.User() ||", `user != "" ||`, "./yarnhttp OnlyOwner"},
	{"an administrator takes a booking over", "yarnhttp/change.go", "plan.Update(id, booking.User(),", "plan.Update(id, user,", "./yarnhttp OnlyOwner"},
	{"a page on another port books", "yarnhttp/users.go", "EqualFold(parsed.Host, r.Host)", "EqualFold(parsed.Hostname(), r.Host)", "./yarnhttp PagesFromElsewhere"},
	{"a guessed id is issued", "yarnhttp/change.go", "h.ids.withhold(id)", "", "./yarnhttp IssuedTwice"},
	{"a listing leaves out its end", "yarnhttp/list.go", "time.UnixMilli(end + 1)", "time.UnixMilli(end)", "./yarnhttp List"},

	// The command.
	{"containers start apart", "cmd/allot/internal/command/calendar/book.go", "stage.Gang = stage.Containers", "stage.Gang = 1", "./cmd/allot/internal/command/calendar CalendarBooksEverything"},
	{"a time that comes twice is guessed", "internal/syntax/when/clock.go", "len(moments) > 1", "len(moments) > 2", "./internal/syntax/when Refuses"},
}
