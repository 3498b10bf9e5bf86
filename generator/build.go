package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// buildSDKs compiles the SDKs as they would be after the changes, without making
// those. Stamping does not check types, so only this shows that the template
// uses a field that the protos no longer have.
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

	build := exec.Command("go", "build", "-overlay", overlay, "./sdk/...")
	build.Dir = root
	report, err := build.CombinedOutput()
	if err == nil {
		return nil
	}
	const advice = "edit the template where it says, and run go generate ./... again; the template uses v1's names"
	return fmt.Errorf("the SDKs would not build (%w), so they were left as they were:\n%s%s", err, inTemplate(string(report)), advice)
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

// stampedPosition matches the file and line at the start of a compiler's error in an SDK.
var stampedPosition = regexp.MustCompile(`(?m)^(?:.*[/\\])?sdk[/\\]v[01][/\\](\S+\.go):(\d+):`)

// inTemplate points the compiler's errors at the template's own lines.
func inTemplate(report string) string {
	return stampedPosition.ReplaceAllStringFunc(report, func(position string) string {
		parts := stampedPosition.FindStringSubmatch(position)
		line, err := strconv.Atoi(parts[2])
		if err != nil || strings.HasSuffix(parts[1], "_gen.go") {
			return position
		}
		return fmt.Sprintf("%s/%s:%d:", templateDir, filepath.ToSlash(parts[1]), line-stampedHeaderLines)
	})
}
