package calendar

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

func TestTheFileOfTokensHoldsAtEachRequest(t *testing.T) {
	const anas, bens = "0123456789abcdef", "fedcba9876543210"
	handler, err := yarnhttp.New(yarnhttp.InMemory(&reservation.Plan{}), yarnhttp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	warnings := 0
	watcher := &tokenWatcher{path: clitest.TempFile(t, "tokens.txt", ""), handler: handler, warn: func(error) { warnings++ }}
	isLetIn := func(token string) bool {
		request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.SetBasicAuth("", token)
		watcher.ServeHTTP(reply, request)
		return reply.Code == http.StatusOK
	}
	for i, step := range []struct {
		content  string
		ana, ben bool
	}{
		{"ana " + anas, true, false},
		{"ben " + bens, false, true},
		{"\ufeffana " + anas + "\r\n\r\nben\t" + bens, true, true},
		{"# nobody", false, false},
		{"ana " + anas + "\nben", false, false},
		{"ana " + anas, true, false},
	} {
		err := os.WriteFile(watcher.path, []byte(step.content), 0o600)
		if err == nil && i == 2 {
			err = os.Chtimes(watcher.path, time.Time{}, time.Now().Add(-time.Hour))
		}
		if err != nil || isLetIn(anas) != step.ana || isLetIn(bens) != step.ben {
			t.Errorf("with %q: %v, or the wrong users are let in", step.content, err)
		}
	}
	if err := os.Remove(watcher.path); err != nil || isLetIn(anas) || isLetIn("") || warnings != 3 {
		t.Errorf("with no file: %v, someone is let in, or there were %d warnings", err, warnings)
	}
}
