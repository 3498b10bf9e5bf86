package release

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/internal/dev/scratch"
)

const tag = "v0.1.0"

func fileURL(path string) string { return "file://" + filepath.ToSlash(path) }

// stranger is the environment of someone with an empty module cache. Other
// modules come from this machine's cache, or else from its usual proxy. Git may
// read only local files.
func stranger(d scratch.Dir, firstProxy string, more ...string) (env []string, downloads string) {
	setting := func(name string) string { return strings.TrimSpace(d.Run("go", "env", name)) }
	cache := d.T.TempDir()
	return append(more,
		"GOMODCACHE="+cache, "GOFLAGS=-modcacherw -trimpath -buildvcs=false", "GOSUMDB=off", "GOWORK=off", "GIT_ALLOW_PROTOCOL=file",
		"GOPROXY="+firstProxy+fileURL(setting("GOMODCACHE"))+"/cache/download,"+setting("GOPROXY"),
	), fileURL(cache) + "/cache/download,"
}

func TestPinning(t *testing.T) {
	repo := source(t).Copy()
	repo.Run("git", "init")
	repo.Run("git", "add", ".")
	repo.Run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "Test")
	repo.Run("git", "tag", tag)

	// Fetching by git leaves the module's zip in the cache, which then serves as a proxy.
	byGit, zips := stranger(repo, "", "GONOPROXY="+module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url."+fileURL(repo.Root)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	byZip, _ := stranger(repo, zips, "GONOPROXY=none")
	for _, route := range []struct {
		name string
		env  []string
	}{{"git", byGit}, {"zip", byZip}} {
		for _, sdk := range versions {
			t.Run(route.name+"/"+sdk, func(t *testing.T) {
				d := consumer(t, repo, sdk, route.env)
				d.Run("go", "get", module+"@"+tag)
				wantLeanConsumer(d, sdk)
			})
		}
		t.Run(route.name+"/command", func(t *testing.T) {
			d := scratch.New(t)
			d.Env = append(slices.Clone(route.env), "GOBIN="+d.Root)
			d.Run("go", "install", module+"/cmd/allot@"+tag)
			if got := d.Run(d.Path("allot"), "calc", "cpus:0.1", "+", "cpus:0.2"); got != "cpus:0.3\n" {
				t.Errorf("allot calc printed %q", got)
			}
		})
	}
	t.Run("clone", func(t *testing.T) {
		d := consumer(t, repo, "v1", byZip)
		d.Run("go", "mod", "edit", "-replace", module+"="+repo.Root)
		wantLeanConsumer(d, "v1")
	})
}

// consumer is a module that holds the example scheduler, with only its imports changed.
func consumer(t *testing.T, repo scratch.Dir, sdk string, env []string) scratch.Dir {
	d := scratch.New(t)
	d.Env = env
	d.Run("go", "mod", "init", "example.com/scheduler")
	files, err := filepath.Glob(repo.Path("examples/scheduler/*.go"))
	d.Must(err)
	imports := strings.NewReplacer(module+"/sdk/v1", module+"/sdk/"+sdk, module+"/gen/v1", module+"/gen/"+sdk)
	for _, file := range files {
		d.Write(filepath.Base(file), imports.Replace(repo.Read("examples/scheduler/"+filepath.Base(file))))
	}
	return d
}

func wantLeanConsumer(d scratch.Dir, sdk string) {
	d.Run("go", "mod", "tidy")
	if out := d.Run("go", "test", "-v", "."); !strings.Contains(out, "--- PASS") {
		d.T.Errorf("no test ran:\n%s", out)
	}
	allowed := []string{"example.com/", "google.golang.org/protobuf/", module + "/internal/", module + "/gen/" + sdk, module + "/sdk/" + sdk}
	for _, pkg := range strings.Fields(d.Run("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}")) {
		if !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(pkg, prefix) }) {
			d.T.Errorf("the consumer links %s", pkg)
		}
	}
	if graph := d.Run("go", "mod", "graph"); strings.Contains(graph, "bufbuild") || strings.Contains(graph, "buf.build") {
		d.T.Errorf("the consumer inherits buf's modules:\n%s", graph)
	}
}

func TestOtherPlatforms(t *testing.T) {
	d := source(t)
	for _, platform := range []string{"linux/arm64", "linux/386", "linux/arm", "darwin/arm64", "windows/amd64"} {
		system, arch, _ := strings.Cut(platform, "/")
		d.Env = []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0"}
		d.Run("go", "build", "./...")
	}
}

// go vet refuses a name from a standard library newer than the go line, so the
// line is high enough. This shows that it is no higher.
func TestGoLineIsTheLowest(t *testing.T) {
	d := source(t).Copy()
	d.Replace("go.mod", "\ngo 1.24\n", "\ngo 1.23.0\n")
	if out, err := d.Try("go", "vet", "./internal/value/intern"); err == nil || !strings.Contains(out, "requires go1.24") {
		t.Errorf("with go 1.23, vet gave error %v and\n%s", err, out)
	}
}
