package calendar

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/yarnhttp"
)

const maxTokensMiB = 16

func readTokens(source *input.Source, path string) ([]yarnhttp.Token, error) {
	file, err := source.Text(path, maxTokensMiB)
	if err != nil {
		return nil, err
	}
	tokens, err := yarnhttp.ParseTokens(string(file.Data))
	return tokens, file.Wrap(err)
}

// A tokenWatcher gives a handler the tokens that a file has at each request.
type tokenWatcher struct {
	path    string
	handler *yarnhttp.Handler
	warn    func(error)

	mu sync.Mutex
	// read is the file as it was when it was last read, or nil if it must be read again.
	read fs.FileInfo
	// fault is what was wrong with it then.
	fault string
}

func (t *tokenWatcher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.refresh()
	t.handler.ServeHTTP(w, r)
}

// coarsestTimestamp is the longest time for which a file system gives changes the same time.
const coarsestTimestamp = 2 * time.Second

// refresh reads the file if it may have changed. While it cannot be read nobody is
// let in, since any of the earlier tokens may be the one that was to go.
func (t *tokenWatcher) refresh() {
	t.mu.Lock()
	defer t.mu.Unlock()
	info, err := os.Stat(t.path)
	if err == nil && t.read != nil && os.SameFile(info, t.read) && info.Size() == t.read.Size() && info.ModTime().Equal(t.read.ModTime()) {
		return
	}
	isSettled := err == nil && time.Since(info.ModTime()) > coarsestTimestamp

	tokens, err := readTokens(input.NewSource(nil), t.path)
	if err == nil {
		err = t.handler.SetTokens(tokens)
	}
	t.read = nil
	if err == nil {
		t.fault = ""
		if isSettled {
			t.read = info
		}
		return
	}
	_ = t.handler.SetTokens(nil) // No tokens are always valid.
	if err.Error() != t.fault {
		t.fault = err.Error()
		t.warn(fmt.Errorf("nobody is let in until this is mended: %w", err))
	}
}
