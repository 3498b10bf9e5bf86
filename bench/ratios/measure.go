package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A figure is one number that a benchmark reports, such as its "ns/op".
type figure struct{ bench, unit string }

// samples holds a value of each figure from each run.
type samples map[figure][]float64

func (s samples) median(f figure) (float64, error) {
	values := slices.Sorted(slices.Values(s[f]))
	if len(values) == 0 {
		return 0, fmt.Errorf("no benchmark %s reported %s", f.bench, f.unit)
	}
	return values[len(values)/2], nil
}

// measure runs the named benchmarks on one core. It makes whole passes, so that
// a slow spell of the machine falls on a benchmark and its peer alike.
func measure(names []string, passes int, benchtime string) (samples, error) {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"
	}
	got := samples{}
	for pass := range passes {
		fmt.Fprintf(os.Stderr, "pass %d of %d over %d benchmarks\n", pass+1, passes, len(names))
		cmd := exec.Command("go", "test", "-run=^$", "-bench="+strings.Join(patterns, "|"), "-benchtime="+benchtime, "-benchmem", "-cpu=1", ".")
		out, err := cmd.CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("go test: %w\n%s", err, out)
		}
		got.read(out)
	}
	return got, nil
}

func (s samples) read(output []byte) {
	for r := benchfmt.NewReader(bytes.NewReader(output), "go test"); r.Scan(); {
		result, ok := r.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		for _, v := range result.Values {
			// The reader turns nanoseconds into seconds, and keeps the original beside them.
			if v.OrigUnit != "" {
				v.Value, v.Unit = v.OrigValue, v.OrigUnit
			}
			f := figure{result.Name.String(), v.Unit}
			s[f] = append(s[f], v.Value)
		}
	}
}
