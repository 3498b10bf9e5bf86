package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func Example() {
	if err := run(os.Stdout, nil); err != nil {
		fmt.Println(err)
	}
	// Output:
	// offer "offer-1" from "agent-1.example"
	//   offered         cpus:4; disk:20000; mem:8192; ports:[31000-32000]
	//   a task takes    cpus:0.5; mem:128
	//   which leaves    cpus:3.5; disk:20000; mem:8064; ports:[31000-32000]
	//   RESERVE         disk(reservations: [(DYNAMIC,db,ops)]):64
	//   CREATE          disk(reservations: [(DYNAMIC,db,ops)])[cache:data]<SHARED>:64<1>
	//   used twice      2 copies, and still disk:64
	//   refused         apply DESTROY: another copy of disk(reservations: [(DYNAMIC,db,ops)])[cache:data]<SHARED>:64 is still held
	//   DESTROY of one  disk(reservations: [(DYNAMIC,db,ops)]):64
}

func TestFile(t *testing.T) {
	for want, text := range map[string]string{
		"stops here":     strings.Replace(string(builtIn), "20000", "10", 1),
		"holds no offer": "[]",
		"line 1":         "cpus:1",
	} {
		path := filepath.Join(t.TempDir(), "offers.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := run(&out, []string{path}); !strings.Contains(fmt.Sprint(&out, err), want) {
			t.Errorf("got %q and error %v, want %q", &out, err, want)
		}
	}
}
