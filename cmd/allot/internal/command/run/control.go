package run

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/allot/allot/framework"
	"github.com/allot/allot/sdk/v1/placement"
)

// What can destroy data is served only on a Unix socket, which the file system keeps to
// one user. Any user of the machine could reach a port.

// controlSocket returns the socket that was given, or else the usual one for a file.
func controlSocket(file, given string) (string, error) {
	if given != "" {
		return given, nil
	}
	absolute, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	// A socket's path can have only about 100 bytes.
	return filepath.Join(cache, "allot", fmt.Sprintf("%.8x.sock", sha256.Sum256([]byte(absolute)))), nil
}

func listenForControl(ctx context.Context, file, given string) (net.Listener, error) {
	path, err := controlSocket(file, given)
	if err == nil && given == "" {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return nil, err
	}
	if other, err := new(net.Dialer).DialContext(ctx, "unix", path); err == nil {
		_ = other.Close()
		return nil, fmt.Errorf("another scheduler listens on %s", path)
	}
	// A scheduler that was killed leaves its socket behind.
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		_ = os.Remove(path) // If that fails, so does listening.
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return listener, nil
}

// An action does something to a task, and says what.
type action func(f *framework.Framework, name string) (done string, err error)

// actions has the name of a flag as its key.
var actions = map[string]action{
	"restart": func(f *framework.Framework, name string) (string, error) {
		id := instanceOf(f, name)
		return "restarting " + id, f.Restart(id)
	},
	"replace": func(f *framework.Framework, name string) (string, error) {
		id := instanceOf(f, name)
		return "replacing " + id, f.Replace(id)
	},
	"release": release,
}

// instanceOf lets the name of a task stand for its instance, if it has only one.
func instanceOf(f *framework.Framework, name string) string {
	tasks := f.Status().Tasks
	if slices.ContainsFunc(tasks, func(task placement.Status) bool { return task.ID == name }) {
		return name
	}
	tasks = slices.DeleteFunc(tasks, func(task placement.Status) bool { return task.App != name })
	if len(tasks) == 1 {
		return tasks[0].ID
	}
	return name
}

func release(f *framework.Framework, id string) (string, error) {
	status := f.Status()
	var claims []placement.Claim
	for _, orphan := range status.Orphans {
		if orphan.Claim.TaskID == id {
			claims = append(claims, orphan.Claim)
		}
	}
	if status.Leading && len(claims) == 0 {
		return "", fmt.Errorf("no orphan is of a task %.80q; --status lists them", id)
	}
	return "releasing what " + id + " has left", f.Release(claims...)
}

func (s *service) controlRoutes() http.Handler {
	routes := s.readingRoutes()
	for name, act := range actions {
		routes.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
			done, err := act(s.framework, r.URL.Query().Get("task"))
			if err != nil {
				http.Error(w, err.Error(), http.StatusConflict)
				return
			}
			s.logger.Info("asked to "+name, "task", r.URL.Query().Get("task"))
			fmt.Fprintln(w, done)
		})
	}
	return routes
}
