package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const nanoseconds = "ns/op"

// A table is one group of benchmarks.
type table struct {
	// group is its name on the command line.
	group string
	rows  []row
}

// A row is one figure of allot's, and what it is held against.
type row struct {
	name string
	// bench names the benchmark, such as "Scalars/add/allot".
	bench string
	// unit is as given to ReportMetric. If it is empty, the figure is the time.
	unit    string
	against []reference
}

// A reference is another benchmark, or else a stated value in the row's unit.
type reference struct {
	name   string
	bench  string
	stated float64
	// The ratio is the reference's figure over allot's, or with inverse, allot's
	// over the reference's. A bound of zero is none.
	inverse         bool
	atLeast, atMost float64
}

// peer wants allot to be some times better than another benchmark of the same run.
func peer(name, bench string, times float64) reference {
	return reference{name: name, bench: bench, atLeast: times}
}

// stated wants allot to be some times faster than a baseline measured elsewhere.
func stated(name string, took time.Duration, times float64) reference {
	return reference{name: name + " (stated)", stated: float64(took), atLeast: times}
}

func (t table) benchmarks() []string {
	var names []string
	for _, r := range t.rows {
		names = append(names, r.bench)
		for _, ref := range r.against {
			names = append(names, cmp.Or(ref.bench, r.bench))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t table) render(got samples) (string, error) {
	text := "## " + t.group + "\n\n| Workload | allot | Allocations | Against | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |\n"
	for _, r := range t.rows {
		lines, err := r.render(got)
		if err != nil {
			return "", err
		}
		text += lines
	}
	return text, nil
}

// render gives one line for each reference.
func (r row) render(got samples) (string, error) {
	unit := cmp.Or(r.unit, nanoseconds)
	ours, err := got.median(figure{r.bench, unit})
	if err != nil {
		return "", err
	}
	allocations := ""
	if n, err := got.median(figure{r.bench, "allocs/op"}); err == nil && unit == nanoseconds {
		allocations = strconv.Itoa(int(n))
	}
	start := fmt.Sprintf("| %s | %s | %s |", r.name, amount(ours, unit), allocations)
	if len(r.against) == 0 {
		return start + " | | |\n", nil
	}
	var lines strings.Builder
	for _, ref := range r.against {
		theirs := ref.stated
		if ref.bench != "" {
			theirs, err = got.median(figure{ref.bench, unit})
			if err != nil {
				return "", err
			}
		}
		fmt.Fprintf(&lines, "%s %s: %s | %s |\n", start, ref.name, amount(theirs, unit), ref.verdict(ours, theirs))
		start = "| | | |"
	}
	return lines.String(), nil
}

// verdict is the cells for the ratio and the target.
func (ref reference) verdict(ours, theirs float64) string {
	ratio := theirs / ours
	if ref.inverse {
		ratio = ours / theirs
	}
	var target string
	if ref.atLeast > 0 {
		target = number(ref.atLeast) + "x"
	} else if ref.atMost > 0 {
		target = "at most " + number(ref.atMost) + "x"
	}
	if ratio < ref.atLeast || ref.atMost > 0 && ratio > ref.atMost {
		target += ", **missed**"
	}
	if ref.inverse {
		return number(ratio) + "x as much | " + target
	}
	return number(ratio) + "x | " + target
}

func amount(v float64, unit string) string {
	if unit != nanoseconds {
		return number(v) + " " + unit
	}
	for _, name := range []string{"ns", "µs", "ms"} {
		if v < 999.5 {
			return number(v) + " " + name
		}
		v /= 1000
	}
	return number(v) + " s"
}

// number keeps three significant digits, or all of a whole part.
func number(v float64) string {
	if v >= 100 {
		return strconv.FormatFloat(math.Round(v), 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
