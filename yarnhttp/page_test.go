package yarnhttp_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/allot/allot/yarnhttp"
)

func (f fixture) get(target string, headers ...string) reply {
	return f.send(newRequest(http.MethodGet, target, "", headers...))
}

var (
	postedForm  = regexp.MustCompile(`(?s)<form[^>]* method="post".*?</form>`)
	hiddenField = regexp.MustCompile(`type="hidden" name="(.*?)" value="(.*?)"`)
)

// form returns the fields of the page's first form that does something.
func (r reply) form(do string) url.Values {
	r.t.Helper()
	for _, form := range postedForm.FindAllString(r.Body.String(), -1) {
		if strings.Contains(form, `value="`+do+`"`) {
			fields := url.Values{"do": {do}}
			for _, field := range hiddenField.FindAllStringSubmatch(form, -1) {
				fields.Set(field[1], html.UnescapeString(field[2]))
			}
			return fields
		}
	}
	r.t.Fatalf("the page has no form to %s", do)
	return nil
}

func (f fixture) submitForm(user string, fields url.Values, headers ...string) reply {
	headers = append(headers, "Content-Type", "application/x-www-form-urlencoded")
	return f.send(newRequest(http.MethodPost, "/?to=%2B7d&user.name="+user, fields.Encode(), headers...))
}

// explains checks for a page that has a sentence and a way back.
func (r reply) explains(status int, part string) {
	r.t.Helper()
	r.is(status).has(part, "Back to the calendar").lacks("RemoteException")
}

func TestPage(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Zone: time.FixedZone("CET", 3600)})
	f.post("submit?user.name=%3Cb%3Eana", submitBody(someID, definition(smallContainer, 4))).is(http.StatusAccepted)
	for _, path := range []string{"/", "/cluster", "/cluster/"} {
		page := f.get(path).is(http.StatusOK).has(someID, "&lt;b&gt;ana", "Fri 15 Jan 10:00 – 11:00").lacks("<b>ana")
		if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") {
			t.Errorf("the policy is %q", policy)
		}
	}
	f.get("/?from=9").explains(http.StatusBadRequest, "bare number")
	f.get("/?tz=Mars/Olympus").explains(http.StatusBadRequest, "no time zone")
	f.get("/nowhere", "Accept", "text/html").explains(http.StatusNotFound, "no page")
	f.get("/nowhere").fails(http.StatusNotFound, "NotFoundException", "nothing at")
	f.send(newRequest(http.MethodPut, "/", "")).explains(http.StatusMethodNotAllowed, "GET, POST")
}

func TestAChosenZoneComesBeforeTheBrowsers(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Zone: time.UTC})
	const browser = "allot.browser-zone=Asia%2FTokyo"
	f.get("/", "Cookie", "allot.browser-zone=nonsense").has("<b>UTC</b>", "08:00")
	f.get("/", "Cookie", browser).has("<b>Asia/Tokyo</b>", "17:00")
	chosen, _, _ := strings.Cut(f.get("/?tz=America/New+York", "Cookie", browser).has("03:00").Header().Get("Set-Cookie"), ";")
	f.get("/", "Cookie", browser+"; "+chosen).has("<b>America/New_York</b>")
	f.get("/?tz=", "Cookie", browser+"; "+chosen).has("<b>Asia/Tokyo</b>")
}

func TestAFormThatIsSentTwiceActsOnce(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Zone: time.UTC})
	twice := func(fields url.Values) reply {
		f.submitForm("ana", fields).is(http.StatusSeeOther)
		back := f.submitForm("ana", fields).is(http.StatusSeeOther).Header().Get("Location")
		if !strings.Contains(back, "to=%2B7d") {
			t.Errorf("the way back is %s", back)
		}
		return f.get("/" + back + "&user.name=ana")
	}
	page := twice(f.get("/?user.name=ana&size.gpus=1&for=2h").form("book")).has("Booked for ana: 1 gpu, Fri 15 Jan 08:00 – 10:00")
	longer := page.form("extend")
	longer.Set("more", "1h")
	twice(longer).has("now ends Fri 15 Jan 11:00")
	longer.Set("more", "2h")
	f.submitForm("ana", longer).explains(http.StatusBadRequest, "changed since")
	if len(f.bookings()) != 1 {
		t.Fatalf("the bookings are %v", f.bookings())
	}
	twice(page.form("cancel")).has("Cancelled", "No booking matches")
}

func TestFormsObeyTheRoutesRules(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Zone: time.UTC, Administrators: []string{"ops"}, MaxBookings: 1})
	offerTo := func(user string) url.Values { return f.get("/?size.gpus=4&for=1h&user.name=" + user).form("book") }
	anas, bens := offerTo("ana"), offerTo("ben")
	f.submitForm("ana", anas).is(http.StatusSeeOther)
	f.submitForm("ben", bens).explains(http.StatusBadRequest, "the next is Fri 15 Jan 09:00")
	f.submitForm("ana", offerTo("ana")).explains(http.StatusBadRequest, "the limit is 1")

	f.get("/?user.name=ben").lacks(`value="cancel"`)
	cancel := f.get("/?user.name=ops").form("cancel")
	for _, do := range []string{"cancel", "extend"} {
		bens.Set("do", do)
		bens.Set("id", cancel.Get("id"))
		f.submitForm("ben", bens).explains(http.StatusBadRequest, "not an administrator")
	}
	f.submitForm("ops", cancel).is(http.StatusSeeOther)
	if len(f.bookings()) > 0 {
		t.Errorf("the bookings are %v", f.bookings())
	}
}

func TestOnlyThePagesOwnFormsAreTaken(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{})
	offer := f.get("/?user.name=ana&size.gpus=1&for=1h").form("book")
	f.submitForm("ana", offer, "Origin", "http://elsewhere.test").explains(http.StatusForbidden, "another origin")
	f.submitForm("ana", offer, "Sec-Fetch-Site", "same-site").explains(http.StatusForbidden, "another origin")
	f.submitForm("ben", offer).explains(http.StatusForbidden, "did not come from")
	offer.Del("token")
	f.submitForm("ana", offer).explains(http.StatusForbidden, "did not come from")
	if len(f.bookings()) > 0 {
		t.Errorf("the bookings are %v", f.bookings())
	}
	if cookie := f.get("/?user.name=eve", "Sec-Fetch-Site", "cross-site").Header().Get("Set-Cookie"); cookie != "" {
		t.Errorf("a link on another site set %s", cookie)
	}
}
