package recorded

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func zipped(t *testing.T, text string) []byte {
	t.Helper()
	var data bytes.Buffer
	writer := gzip.NewWriter(&data)
	_, err := writer.Write([]byte(text))
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestReadRefusesWhatWouldProveNothing(t *testing.T) {
	whole := zipped(t, "1\n2\n")
	for want, data := range map[string][]byte{
		"holds no case":  zipped(t, "\n"),
		"line 2":         zipped(t, "1\nx\n"),
		"invalid header": []byte("1\n2\n3\n4\n5\n6\n"),
		"unexpected EOF": whole[:len(whole)-4],
	} {
		_, err := Read[int](fstest.MapFS{"numbers.jsonl.gz": {Data: data}}, "numbers")
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.Contains(got, "numbers.jsonl.gz") {
			t.Errorf("got %v, want an error that names the file and says %s", err, want)
		}
	}
}

func TestEachReplaysTheFolderThatTheVariableNames(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "numbers.jsonl.gz"), zipped(t, "1\r\n\r\n2"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ALLOT_RECORDED", dir)
	var got []int
	collect := func(_ *testing.T, number int) { got = append(got, number) }
	Each(t, "numbers", collect)
	if !slices.Equal(got, []int{1, 2}) {
		t.Errorf("replayed %v", got)
	}
	t.Run("an absent file is skipped", func(t *testing.T) {
		Each(t, "letters", collect)
		t.Error("the test went on")
	})
}
