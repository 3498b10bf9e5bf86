package script

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

const webServer = "/opt/bin/web"

// known has a pattern for each form of each program that can be played.
var known = regexp.MustCompile(`^(` + strings.Join([]string{
	`true|false|:`, `exit \d+`, `kill -9 \$\$`, `sleep \S+`, `await \S+`, webServer + ` \S+`, `\S*no.such\S*( .*)?`,
	`(test|\[)( !)? -[efd] \S+`, `touch \S+`, `rm( -f)? \S+`, `cat \S+`, `echo \w+ >>? \S+`, `grep( -q)? \w+ \S+`,
}, "|") + `)$`)

func isKnown(words []string) bool { return known.MatchString(strings.Join(words, " ")) }

// exitCode does what a known program does once it has stopped waiting.
func exitCode(sandbox *Sandbox, words []string) int {
	last := words[len(words)-1]
	succeeds := true
	switch words[0] {
	case "true", ":", "sleep", "await":
	case "exit":
		// The pattern has let only digits through.
		code, _ := strconv.Atoi(last)
		return code
	case "test", "[":
		succeeds = sandbox.Has(last) != (words[1] == "!")
	case "cat":
		succeeds = sandbox.Has(last)
	case "touch":
		succeeds = sandbox.write(last, "")
	case "echo":
		succeeds = sandbox.write(last, words[1])
	case "rm":
		sandbox.SetFile(last, false)
	case "grep":
		files, name := sandbox.locate(last)
		succeeds = strings.Contains(files[name], words[len(words)-2])
	default:
		succeeds = false
	}
	if succeeds {
		return 0
	}
	return 1
}

// A Sandbox is a task's folder, with the volumes that are attached to it.
type Sandbox struct {
	files map[string]string
	// volumes has the id of the volume at each path, and volumeFiles the files of all.
	volumes, volumeFiles map[string]string
}

// NewSandbox returns an empty sandbox. Sandboxes that are given one map share the
// files of their volumes.
func NewSandbox(volumeFiles map[string]string) *Sandbox {
	return &Sandbox{files: map[string]string{}, volumes: map[string]string{}, volumeFiles: volumeFiles}
}

// Attach puts a volume at a path.
func (s *Sandbox) Attach(at, volumeID string) { s.volumes[at] = volumeID }

// Has reports whether a file or a volume is at a path.
func (s *Sandbox) Has(name string) bool {
	files, key := s.locate(name)
	_, exists := files[key]
	return exists || s.volumes[name] != ""
}

// SetFile makes an empty file, or removes one.
func (s *Sandbox) SetFile(name string, exists bool) {
	if exists {
		s.write(name, "")
		return
	}
	files, key := s.locate(name)
	delete(files, key)
}

// write adds to a file, and reports whether its folder exists.
func (s *Sandbox) write(name, text string) bool {
	if folder := path.Dir(name); folder != "." && !s.Has(folder) {
		return false
	}
	files, key := s.locate(name)
	files[key] += text
	return true
}

func (s *Sandbox) locate(name string) (files map[string]string, key string) {
	if id := s.volumes[path.Dir(name)]; id != "" {
		return s.volumeFiles, id + "/" + path.Base(name)
	}
	return s.files, name
}
