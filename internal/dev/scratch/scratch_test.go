package scratch

import (
	"os"
	"strings"
	"testing"
)

func TestACopyIsApartAndLacksGitsFiles(t *testing.T) {
	original := New(t)
	original.Must(os.Mkdir(original.Path("docs"), 0o700))
	original.Write("docs/page.md", "one two")
	original.Write("go.mod", "module example.com/m\n")
	original.Write(".git", "gitdir: elsewhere\n")

	copied := original.Copy()
	copied.Replace("docs/page.md", "two", "three")
	if got := copied.Read("docs/page.md"); got != "one three" {
		t.Errorf("the copy says %q", got)
	}
	if got := original.Read("docs/page.md"); got != "one two" {
		t.Errorf("the original says %q", got)
	}
	if _, err := os.Stat(copied.Path(".git")); err == nil {
		t.Error("the copy would act on the original's repository")
	}
}

func TestCommandsRunInTheFolderWithItsEnvironment(t *testing.T) {
	d := New(t)
	d.Env = []string{"GOARCH=riscv64"}
	d.Write("go.mod", "module example.com/m\n")
	if got := d.Run("go", "env", "GOMOD", "GOARCH"); !strings.Contains(got, t.Name()) || !strings.Contains(got, "riscv64") {
		t.Errorf("go env printed %q", got)
	}
	if out, err := d.Try("go", "nonsense"); err == nil || !strings.Contains(out, "unknown command") {
		t.Errorf("a failing command gave %q and the error %v", out, err)
	}
}
