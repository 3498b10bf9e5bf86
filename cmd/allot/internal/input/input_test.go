package input

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, saved := range []string{"é\r\n", "\ufeffé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\r\x00\n"} {
		if f, err := NewSource(strings.NewReader(saved)).Text("-", 1); err != nil || string(f.Data) != "é\r\n" {
			t.Errorf("%q: got %q, %v", saved, f.Data, err)
		}
	}
	for _, saved := range []string{"a\n\xe9", "\ufeffa\n\xe9", "\na\x00b\x00"} {
		_, err := NewSource(strings.NewReader(saved)).Text("-", 1)
		if err == nil || !strings.HasPrefix(err.Error(), "standard input: line 2 is not UTF-8") {
			t.Errorf("%q: got %v", saved, err)
		}
	}
}

func TestLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	for _, size := range []int{1 << 20, 1<<20 + 1} {
		text := strings.Repeat("a", size)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{path, "-"} {
			f, err := NewSource(strings.NewReader(text)).Bytes(name, 1)
			if size > 1<<20 && (err == nil || !strings.Contains(err.Error(), "limit of 1 MiB")) || size == 1<<20 && len(f.Data) != size {
				t.Errorf("%d bytes from %s: got %d, %v", size, name, len(f.Data), err)
			}
		}
	}
}

func TestAnInputIsKnownUnderAnyName(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"read", "protected", "other"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Link(filepath.Join(dir, "read"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	source := NewSource(strings.NewReader(""))
	source.Protect(filepath.Join(dir, "protected"))
	if _, err := source.Bytes(filepath.Join(dir, "read"), 1); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"read": true, "link": true, "protected": true, "other": false, "missing": false} {
		if got := source.IsInput(filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
