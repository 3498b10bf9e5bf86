package yarnhttp_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/yarnhttp"
)

func TestPage(t *testing.T) {
	f := newFixture(t, yarnhttp.Options{Zone: time.FixedZone("CET", 3600)})
	f.post("submit?user.name=%3Cb%3Eana", submitBody(someID, definition(smallContainer, 4))).is(http.StatusAccepted)
	get := func(target string) reply { return f.send(newRequest(http.MethodGet, target, "")) }

	for _, path := range []string{"/", "/cluster", "/cluster/"} {
		page := get(path).is(http.StatusOK).has(someID, "&lt;b&gt;ana", "2027-01-15 10:00 CET", "<svg").lacks("<b>ana")
		if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") {
			t.Errorf("the policy is %q", policy)
		}
	}
	get("/?user=ben").is(http.StatusOK).lacks(someID)
	get("/?to=%2B30m").is(http.StatusOK).lacks(someID)
	get("/?from=9").fails(400, "BadRequestException", "bare number")
	get("/?to=-1h").fails(400, "BadRequestException", "after from")
	f.send(newRequest(http.MethodPost, "/", "")).is(http.StatusMethodNotAllowed)
}
