package when

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/allot/allot/internal/syntax/units"
)

func moment(t testing.TB, zone, text string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.In(location)
}

// friday is noon on a Friday in Berlin.
func friday(t testing.TB) time.Time { return moment(t, "Europe/Berlin", "2027-01-15T12:00:00+01:00") }

var typedTimes = map[string]string{
	"2027-01-15T18:00:00Z":         "2027-01-15T19:00:00+01:00",
	"2027-01-15t18:00:00.25-05:00": "2027-01-16T00:00:00.25+01:00",
	"2027-01-15 18:00":             "2027-01-15T18:00:00+01:00",
	" 2027/7/1,\u00a018:00:30\r\n": "2027-07-01T18:00:30+02:00",
	"2027-01-15T18:00":             "2027-01-15T18:00:00+01:00",
	"2027-01-15 18:00 UTC":         "2027-01-15T19:00:00+01:00",
	"2027-01-15 18:00:00 +0530":    "2027-01-15T13:30:00+01:00",
	"2027-01-20":                   "2027-01-20T00:00:00+01:00",
	"2027-01-20 24:00":             "2027-01-21T00:00:00+01:00",
	"2027-10-31 02:30 CEST":        "2027-10-31T02:30:00+02:00",
	"2027-10-31 02:30 CET":         "2027-10-31T02:30:00+01:00",
	"tomorrow 9:00":                "2027-01-16T09:00:00+01:00",
	"Tomorrow at 9 PM":             "2027-01-16T21:00:00+01:00",
	"tomorrow 12am":                "2027-01-16T00:00:00+01:00",
	"tomorrow noon":                "2027-01-16T12:00:00+01:00",
	"tomorrow":                     "2027-01-16T00:00:00+01:00",
	"today 9:00":                   "2027-01-15T09:00:00+01:00",
	"18:00":                        "2027-01-15T18:00:00+01:00",
	"9:00":                         "2027-01-16T09:00:00+01:00",
	"11:30 UTC":                    "2027-01-15T12:30:00+01:00",
	"monday 9:00":                  "2027-01-18T09:00:00+01:00",
	"fri 18:00":                    "2027-01-15T18:00:00+01:00",
	"fri 9:00":                     "2027-01-22T09:00:00+01:00",
	"friday":                       "2027-01-22T00:00:00+01:00",
	"now":                          "2027-01-15T12:00:00+01:00",
	"+2h":                          "2027-01-15T14:00:00+01:00",
	"-1d":                          "2027-01-14T12:00:00+01:00",
	"now+90minutes":                "2027-01-15T13:30:00+01:00",
	"in 3 days":                    "2027-01-18T12:00:00+01:00",
}

func TestParse(t *testing.T) {
	for text, want := range typedTimes {
		got, err := Parse(text, friday(t))
		if err != nil || got.Format(time.RFC3339Nano) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "write it like",
		"1800000000":               "bare number",
		"9":                        "bare number",
		"tomorrow 9":               "like 9:00",
		"+2":                       "2 needs a unit",
		"2h":                       "write +2h",
		"01/02/2027 9:00":          "either way round",
		"2027-02-30":               "no such date",
		"2027-01-15 25:00":         "no such time of day",
		"13pm":                     "from 1 to 12",
		"friday midnight":          "00:00 or 24:00",
		"2027-03-28 02:30":         "skip 02:30",
		"2027-10-31 02:30":         "2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00",
		"2027-01-15 18:00 PST":     "CET and not PST",
		"2027-01-15 18:00 +25:00":  "no zone has",
		"2027-01-15 18:00 or so":   "write it like",
		"0001-01-01T00:00:00Z":     "1970",
		"soon":                     "write it like",
		strings.Repeat("9", 10000): "longer than",
	} {
		if got, err := Parse(text, friday(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestDaysFollowTheCalendarAndLengthsDoNot(t *testing.T) {
	for _, c := range []struct{ zone, now, text, want string }{
		{"Europe/Berlin", "2027-03-27T09:00:00+01:00", "tomorrow 9:00", "2027-03-28T09:00:00+02:00"},
		{"Europe/Berlin", "2027-03-27T09:00:00+01:00", "+1d", "2027-03-28T10:00:00+02:00"},
		{"America/Los_Angeles", "2027-01-15T23:00:00-08:00", "tomorrow", "2027-01-16T00:00:00-08:00"},
		{"America/Havana", "2024-03-09T12:00:00-05:00", "tomorrow", "2024-03-10T01:00:00-04:00"},
	} {
		got, err := Parse(c.text, moment(t, c.zone, c.now))
		if err != nil || got.Format(time.RFC3339) != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestBookableLength(t *testing.T) {
	for text, want := range map[string]string{
		"6h": "6h", "90m": "1h30m", "1.5h": "1h30m", "1h 30min": "1h30m", "2 Weeks": "14d", "+36h": "1d12h", "1.25s": "1s250ms",
	} {
		if got, err := BookableLength(text); err != nil || units.FormatLength(got) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"6": "6 needs a unit", "1h30": "30 needs a unit", "1:30": "write it like", "": "write it like", "0h": "more than zero",
		"-2h": "more than zero", "1 month": `"month"`, "200000d": "292 years", "0.5ms": "milliseconds", "1,5h": "write it like",
	} {
		if got, err := BookableLength(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestFirstShift(t *testing.T) {
	shifted, found := FirstShift(friday(t), 7*day)
	if want := "2027-04-02 13:00 CEST"; !found || Format(shifted) != want {
		t.Errorf("got %v, %v; want %s", shifted, found, want)
	}
	if shifted, found := FirstShift(friday(t).UTC(), 7*day); found {
		t.Errorf("UTC shifts at %v", shifted)
	}
}

// FuzzParse checks that whatever is read can be written and read back.
func FuzzParse(f *testing.F) {
	for text := range typedTimes {
		f.Add(text)
	}
	f.Add("1d 2.5h")
	now := friday(f)
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := Parse(text, now); err == nil {
			parsed = parsed.Truncate(time.Millisecond)
			if again, err := Parse(Format(parsed), now); err != nil || !again.Equal(parsed) {
				t.Errorf("%q is %v, which reads back as %v, %v", text, parsed, again, err)
			}
		}
		if length, err := BookableLength(text); err == nil {
			if again, err := BookableLength(units.FormatLength(length)); err != nil || again != length {
				t.Errorf("%q is %v, which reads back as %v, %v", text, length, again, err)
			}
		}
	})
}
