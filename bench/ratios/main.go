// Ratios runs the benchmarks, and prints a Markdown table of each group beside
// its peers, stated baselines and targets. Run it in bench/:
//
//	go run ./ratios [-count 5] [-benchtime 300ms] [group...]
//
// It fails if a benchmark does. A missed target only shows in the table,
// because timings depend on the machine.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
)

// tables has one table from each file named for a group of benchmarks.
var tables []table

func main() {
	count := flag.Int("count", 5, "runs of each benchmark, of which the median is shown")
	benchtime := flag.String("benchtime", "300ms", "length of each run, as for go test")
	flag.Parse()
	if err := run(flag.Args(), *count, *benchtime); err != nil {
		fmt.Fprintln(os.Stderr, "ratios:", err)
		os.Exit(1)
	}
}

func run(groups []string, count int, benchtime string) error {
	var known []string
	for _, t := range tables {
		known = append(known, t.group)
	}
	for _, group := range groups {
		if !slices.Contains(known, group) {
			return fmt.Errorf("no group %q; there are %q", group, known)
		}
	}
	for _, t := range tables {
		if len(groups) > 0 && !slices.Contains(groups, t.group) {
			continue
		}
		got, err := measure(t.benchmarks(), count, benchtime)
		if err != nil {
			return err
		}
		text, err := t.render(got)
		if err != nil {
			return err
		}
		fmt.Println(text)
	}
	return nil
}
