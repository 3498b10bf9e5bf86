package intern

import (
	"runtime"
	"strconv"
	"testing"
)

func TestKeepsWhatIsInUseAndFewOthers(t *testing.T) {
	var table Table[[32]byte]
	inUse := table.Put("in use", new([32]byte))
	for i := range 20 * recentValues {
		table.Put(strconv.Itoa(i), new([32]byte))
	}
	size := func() int {
		table.mu.RLock()
		defer table.mu.RUnlock()
		return len(table.values)
	}
	for tries := 0; size() > recentValues+1; tries++ {
		runtime.GC()
		if tries == 1000 {
			t.Fatalf("%d keys remain", size())
		}
	}
	if table.Get([]byte("in use")) != inUse || table.Put("in use", new([32]byte)) != inUse {
		t.Error("a value in use was forgotten or replaced")
	}
}
