package when

import (
	"strings"
	"testing"
	"time"
)

func TestParseRepeat(t *testing.T) {
	for text, want := range map[string]string{
		"7d": "7d", "90 min": "1h30m", "Week": "7d", "daily": "1d",
		"weekdays": "weekday", "Mon - Fri": "weekday", "monday to friday": "weekday", "WEEKEND": "weekend", "sun,sat,": "weekend",
		"mon,wed,fri": "Mon,Wed,Fri", "Tues, Thurs and Sundays": "Tue,Thu,Sun", "fri-mon": "Mon,Fri,Sat,Sun", "tuesday tue": "Tue",
	} {
		got, err := ParseRepeat(text)
		if err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
		if again, err := ParseRepeat(want); err != nil || again.String() != want {
			t.Errorf("%q reads back as %v, %v", want, again, err)
		}
	}
	for text, want := range map[string]string{"": "not a length", "7": "needs a unit", "mo,we": `"mo" is no day`, "mon-": "no day", "month": "no day"} {
		if got, err := ParseRepeat(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestNextOccurrence(t *testing.T) {
	for _, c := range []struct{ every, start, now, want string }{
		{"7d", "2027-01-12 10:00", "now", "2027-01-19 10:00 CET"},
		{"7d", "2026-07-07 10:00", "now", "2027-01-19 10:00 CET"},
		{"1d", "2026-07-07 12:30", "now", "2027-01-15 12:30 CET"},
		{"1d", "yesterday 12:00", "now", "2027-01-15 12:00 CET"},
		{"4h", "today 1:00", "now", "2027-01-15 13:00 CET"},
		{"4h", "today 4:00", "now", "2027-01-15 12:00 CET"},
		{"weekdays", "9:00", "now", "2027-01-18 09:00 CET"},
		{"weekends", "2027-01-04 9:00", "now", "2027-01-16 09:00 CET"},
		{"1d", "2027-03-20 02:30", "2027-03-27 12:00", "2027-03-29 02:30 CEST"},
	} {
		repeat, _ := ParseRepeat(c.every)
		start, _ := Parse(c.start, friday(t))
		now, _ := Parse(c.now, friday(t))
		if got := Format(repeat.Next(start, now)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnEndCountsFromItsStart(t *testing.T) {
	monday := friday(t).Add(3*day - 3*time.Hour)
	for text, want := range map[string]string{
		"12:00": "01-18 12:00", "8am": "01-19 08:00", "9:00": "01-19 09:00", "saturday": "01-23 00:00", "monday": "01-25 00:00",
		"mon 17:00": "01-18 17:00", "tomorrow 18:00": "01-16 18:00", "+2h": "01-18 11:00", "+7d": "01-22 12:00", "in 2h": "01-15 14:00",
	} {
		if got, err := ParseEnd(text, monday, friday(t)); err != nil || got.Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}
