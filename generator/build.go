package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// buildSDKs compiles the SDKs and the stamped suite as they would be after the
// changes, without making those. Stamping does not check types, so only this
// shows that their source uses a name that the protos no longer have.
func buildSDKs(root string, out output, c changes) error {
	dir, err := os.MkdirTemp("", "allot-generator-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	overlay, err := writeOverlay(dir, out, c)
	if err != nil {
		return err
	}

	build := exec.Command("go", "build", "-overlay", overlay, "./sdk/...", "./"+suiteV0Dir+"/...")
	build.Dir = root
	report, err := build.CombinedOutput()
	if err == nil {
		return nil
	}
	const advice = "edit those lines, which must use v1's names, and run go generate ./... again"
	return fmt.Errorf("the output would not build (%w), so none was written:\n%s%s", err, inSource(string(report)), advice)
}

// writeOverlay puts the changed files in dir, and returns the path of the file
// that tells the go command to use them.
func writeOverlay(dir string, out output, c changes) (string, error) {
	if err := (changes{write: c.write}).apply(dir, out); err != nil {
		return "", err
	}
	replacements := map[string]string{}
	for _, path := range c.write {
		replacements[path] = filepath.Join(dir, filepath.FromSlash(path))
	}
	for _, path := range c.remove {
		replacements[path] = ""
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replacements})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(dir, "overlay.json")
	return overlay, os.WriteFile(overlay, data, 0o600)
}

// stampedPosition matches the folder, file and line that begin a compiler's error in stamped code.
var stampedPosition = regexp.MustCompile(`^(?:.*/)?(sdk/v[01]|` + suiteV0Dir + `)/(\S+\.go):(\d+):`)

// inSource points the compiler's errors at the lines that were stamped, once each.
func inSource(report string) string {
	var lines []string
	for line := range strings.Lines(report) {
		line = sourcePosition(line)
		if !strings.HasPrefix(line, "#") && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "")
}

func sourcePosition(fault string) string {
	parts := stampedPosition.FindStringSubmatch(filepath.ToSlash(fault))
	if parts == nil || strings.HasSuffix(parts[2], "_gen.go") {
		return fault
	}
	line, err := strconv.Atoi(parts[3])
	if err != nil {
		return fault
	}
	source := templateDir
	if parts[1] == suiteV0Dir {
		source = suiteDir
	}
	return fmt.Sprintf("%s/%s:%d:%s", source, parts[2], line-stampedHeaderLines, fault[len(parts[0]):])
}
