package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// A checkout is a copy of the module that a test may change.
type checkout struct {
	t    *testing.T
	root string
}

func copyModule(t *testing.T) checkout {
	t.Helper()
	c := checkout{t, t.TempDir()}
	for _, dir := range []string{"conformance/internal", "docs", "gen", "generator", "internal", "proto", "sdk"} {
		c.must(os.CopyFS(c.path(dir), os.DirFS("../"+dir)))
	}
	for _, name := range []string{"buf.gen.yaml", "buf.yaml", "conformance/suite_gen_test.go", "doc.go", "go.mod", "go.sum", "tools.mod", "tools.sum"} {
		c.write(name, checkout{t, ".."}.read(name))
	}
	return c
}

func (c checkout) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c checkout) path(name string) string { return filepath.Join(c.root, name) }

func (c checkout) read(name string) string {
	c.t.Helper()
	data, err := os.ReadFile(c.path(name))
	c.must(err)
	return string(data)
}

func (c checkout) write(name, text string) {
	c.t.Helper()
	c.must(os.WriteFile(c.path(name), []byte(text), 0o600))
}

func (c checkout) replace(name, old, text string) {
	c.t.Helper()
	before := c.read(name)
	if !strings.Contains(before, old) {
		c.t.Fatalf("%s lacks %q", name, old)
	}
	c.write(name, strings.Replace(before, old, text, 1))
}

// wantCommitted fails unless the folders hold just what the module's do.
func (c checkout) wantCommitted(dirs ...string) {
	c.t.Helper()
	for _, dir := range dirs {
		for _, tree := range []string{c.root, ".."} {
			c.must(fs.WalkDir(os.DirFS(tree), dir, func(path string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() && c.read(path) != (checkout{c.t, ".."}).read(path) {
					c.t.Errorf("%s differs from the committed file", path)
				}
				return err
			}))
		}
	}
}

func (c checkout) goCommand(args ...string) {
	c.t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = c.root
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
}

// editMessage changes a message, such as "v1.Offer", as if its proto had been edited and built.
func (c checkout) editMessage(name string, edit func(*descriptorpb.DescriptorProto)) {
	c.t.Helper()
	var set descriptorpb.FileDescriptorSet
	c.must(proto.Unmarshal([]byte(c.read(descriptors)), &set))
	parts := strings.Split(name, ".")
	m := &descriptorpb.DescriptorProto{}
	for _, f := range set.File {
		if f.GetPackage() == "allot."+parts[0] {
			m.NestedType = append(m.NestedType, f.MessageType...)
		}
	}
	for _, part := range parts[1:] {
		m = m.NestedType[slices.IndexFunc(m.NestedType, func(n *descriptorpb.DescriptorProto) bool { return n.GetName() == part })]
	}
	edit(m)
	data, err := proto.Marshal(&set)
	c.must(err)
	c.write(descriptors, string(data))
}
