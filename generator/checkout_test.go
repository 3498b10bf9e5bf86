package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/allot/allot/internal/dev/scratch"
)

// A checkout is a copy of the module that a test may change.
type checkout struct{ scratch.Dir }

func committed(t *testing.T) scratch.Dir { return scratch.Dir{T: t, Root: ".."} }

func copyModule(t *testing.T) checkout { return checkout{committed(t).Copy()} }

// protosOnly returns a module with the real descriptors, a template of one small
// file, and an empty suite. The generator runs on it in a moment.
func protosOnly(t *testing.T) checkout {
	c := checkout{scratch.New(t)}
	for _, dir := range []string{"gen", templateDir, suiteDir} {
		c.Must(os.MkdirAll(c.Path(dir), 0o755))
	}
	c.Write(descriptors, committed(t).Read(descriptors))
	c.Write(templateDir+"/small.go", "package sdk\n\nconst limit = 1\n")
	return c
}

// regenerate runs the generator as after buf, but builds nothing.
func (c checkout) regenerate() error { return run(c.Root, settings{trustBuf: true}) }

func (c checkout) check() error { return run(c.Root, settings{check: true}) }

// create writes a file, and the folders that it is in.
func (c checkout) create(path, text string) {
	c.T.Helper()
	c.Must(os.MkdirAll(filepath.Dir(c.Path(path)), 0o755))
	c.Write(path, text)
}

// wantCommitted fails unless the folders hold just what the module's do.
func (c checkout) wantCommitted(dirs ...string) {
	c.T.Helper()
	for _, dir := range dirs {
		for _, tree := range []string{c.Root, ".."} {
			c.Must(fs.WalkDir(os.DirFS(tree), dir, func(path string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() && c.Read(path) != committed(c.T).Read(path) {
					c.T.Errorf("%s differs from the committed file", path)
				}
				return err
			}))
		}
	}
}

// editDescriptors changes the descriptors, as if the protos had been edited and built.
func (c checkout) editDescriptors(edit func(*descriptorpb.FileDescriptorSet)) {
	c.T.Helper()
	var set descriptorpb.FileDescriptorSet
	c.Must(proto.Unmarshal([]byte(c.Read(descriptors)), &set))
	edit(&set)
	data, err := proto.Marshal(&set)
	c.Must(err)
	c.Write(descriptors, string(data))
}

// editMessage changes a message, such as "v1.Offer" or "v0.master.Call".
func (c checkout) editMessage(name string, edit func(*descriptorpb.DescriptorProto)) {
	c.T.Helper()
	inPackage := "allot." + name[:strings.IndexFunc(name, unicode.IsUpper)-1]
	c.editDescriptors(func(set *descriptorpb.FileDescriptorSet) {
		m := &descriptorpb.DescriptorProto{}
		for _, f := range set.File {
			if f.GetPackage() == inPackage {
				m.NestedType = append(m.NestedType, f.MessageType...)
			}
		}
		for part := range strings.SplitSeq(strings.TrimPrefix("allot."+name, inPackage+"."), ".") {
			m = m.NestedType[slices.IndexFunc(m.NestedType, func(n *descriptorpb.DescriptorProto) bool { return n.GetName() == part })]
		}
		edit(m)
	})
}
