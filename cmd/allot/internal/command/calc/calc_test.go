package calc

import (
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

const logStart = "I0314 09:26:53.589793  2384 hierarchical.cpp:574] "

func TestCalcSums(t *testing.T) {
	file := "@" + clitest.TempFile(t, "a - b.txt", "\ufeffcpus:2;\r\nmem:8\r\n")
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"cpus:0.1", "+", "cpus:0.2"}, "cpus:0.3"},
		{[]string{"cpus:3", "-", "cpus:2", "+", "cpus:1"}, "cpus:2"},
		{[]string{"ports:[1 - 5]; z:{a + b} - ports:[2-2]\n+ cpus: +2"}, "cpus:2; ports:[1-1, 3-5]; z:{a + b}"},
		{[]string{"-", "-", "cpus:1"}, "cpus:8"},
		{[]string{"cpus:10", "-", "-"}, "cpus:1"},
		{[]string{"@-", "-", file, "+", "{}"}, "cpus:7"},
		{[]string{`[{"name": "cpus", "type": "SCALAR", "scalar": {"value": 1}}]`}, "cpus:1"},
		{[]string{`{"name": "cpus", "type": "SCALAR", "scalar": {"value": 1}}`}, "cpus:1"},
		{[]string{`{"cpus": 4, "cpus_revocable": 1, "gpus": 0, "ports": "[1-2]"}`}, "cpus:4; cpus{REV}:1; ports:[1-2]"},
		{[]string{"cpus:4", "-", "cpus(allocated: db):1", "--unallocate"}, "cpus:3"},
		{[]string{logStart + "Added agent S0 at slave(1)@10.0.0.1:5051 (host:5051) with z:{a, b}; cpus(*):4; ports:[1-2, 4-5] (allocated: {})"},
			"cpus:4; ports:[1-2, 4-5]; z:{a, b}"},
		{[]string{"\x1b[32m" + logStart + "Added\x1b[m\x1b[K with\u00a0cpus:4;\u00a0mem:2\x1b[0m."}, "cpus:4; mem:2"},
		{[]string{"Mar 14 09:26:53 m1 mesos-master[812]: " + logStart + "Task t - 1 uses 'cpus(allocated: a):1; mem(allocated: a):2', on agent S0"},
			"cpus(allocated: a):1; mem(allocated: a):2"},
	} {
		if got := allot.Run(t, "cpus:9\n", append([]string{"calc"}, c.args...)...).Exits(cli.ExitYes); got.Stdout != c.want+"\n" {
			t.Errorf("%q: got %q, want %s", c.args, got.Stdout, c.want)
		}
	}
}

func TestCalcWarns(t *testing.T) {
	allot.Run(t, "", "calc", "cpus:1;mem:4 - cpus:3").Exits(cli.ExitYes).Prints("mem:4\n").Logs("not there to subtract: cpus:2\n")
	allot.Run(t, "", "calc", "cpus:4 - cpus(allocated: db):1").Exits(cli.ExitYes).Prints("cpus:4\n").Logs("--unallocate")
	allot.Run(t, "", "calc", "scratch space:4").Exits(cli.ExitYes).Logs(`read "scratch space" as the name`)
	allot.Run(t, "", "calc", "Recovered cpus:4").Exits(cli.ExitYes).Logs(`read "cpus:4", and took the words around it`)
	if got := allot.Run(t, "", "calc", "cpus:4 - cpus:4"); got.Stdout != "{}\n" || got.Stderr != "" {
		t.Errorf("got %q and %q", got.Stdout, got.Stderr)
	}
}

func TestCalcCompares(t *testing.T) {
	for expression, want := range map[string]string{
		"cpus:1 + cpus:2 contains cpus:3":      "yes\n",
		"cpus:3 - cpus:1 == cpus:1 + cpus:1":   "yes\n",
		"cpus:3;mem:1 contains cpus:4":         "no\nmissing: cpus:1\n",
		"cpus:3;mem:1 == cpus:4":               "no\nmissing: cpus:1\nextra: mem:1\n",
		"cpus:4 == cpus:3":                     "no\nextra: cpus:1\n",
		"disk[MOUNT:/a]:9 == disk[MOUNT:/a]:5": "no\nmissing: disk[MOUNT:/a]:5\nextra: disk[MOUNT:/a]:9\n",
	} {
		code := cli.ExitYes
		if want != "yes\n" {
			code = cli.ExitNo
		}
		if got := allot.Run(t, "", "calc", expression).Exits(code).Stdout; got != want {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
		if got := clitest.Decoded[verdict](allot.Run(t, "", "calc", expression, "--json").Exits(code)); got.Holds != (code == cli.ExitYes) {
			t.Errorf("%s: got %v", expression, got)
		}
	}
}

func TestCalcRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"cpus:1|+":                "missing an operand after +",
		"+|cpus:1":                `expected an operand, found "+"`,
		"cpus:1;|mem:2":           `expected +, -, contains or == before "mem:2"`,
		"a:1|==|a:1|==|a:1":       "expected one comparison",
		"cpus:1|+|ports:[80,443]": "[80-80, 443-443]",
		"":                        "found nothing",
		"-|+|-":                   "standard input: it can be read only once",
		"@no-such":                "no-such: ",
		"calc.go":                 "write @calc.go",
		"@" + clitest.Project + "examples/offers.json": "found offers, which are for 'allot fit'",
		`{"cpus": 1} {"cpus": 2}`:                      "expected one JSON document",

		logStart + "Elected as the leader":                      "found no cpus",
		logStart + "Recovered cpus:1 (total: cpus:4; mem:2, x)": `several lists of resources, ["cpus:1" "cpus:4; mem:2"]`,
	} {
		allot.Run(t, "cpus:1", append([]string{"calc"}, strings.Split(args, "|")...)...).Refuses(want)
	}
	allot.Run(t, "", "calc").Refuses("missing an operand")
}
