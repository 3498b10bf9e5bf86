package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/conformance/reference"
	"github.com/allot/allot/internal/system/version"
)

const defaultTimeout = 10 * time.Second

// An invocation is one command line.
type invocation struct {
	self    string   // This is how the command itself was called.
	program []string // This is the program under test, with its arguments.
	options conformance.Options

	timeout          time.Duration
	json, showStderr bool

	junitPath, knownPath, writeKnownPath, recordedPath string

	known knownFile // This is the file at knownPath.
}

func newRootCommand(self string) *cobra.Command {
	call := &invocation{self: self}
	root := &cobra.Command{
		Use:   "conform [flags] -- PROGRAM ARGS...",
		Short: "Hold any implementation of Mesos resources to the same answers",
		Long: `Hold any implementation of Mesos resources to the answers recorded from Mesos,
and to generated cases. What fails is shrunk.

PROGRAM reads a JSON request from each line of its standard input, and writes a
JSON reply on one line of its standard output. docs/conformance.md has the protocol.

The suites are:
` + listSuites() + `
The exit code is 0 if the program passes, 1 if it does not, and 2 for a bad
command line or a program that dies, hangs, floods or writes nonsense.`,
		Example: `  conform -- conform testee v1
  conform --suite quantities -- python3 examples/testee/quantities.py
  conform --known-failures known.txt --junit report.xml -- java -jar testee.jar`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError{errors.New("missing PROGRAM, as in: conform -- ./testee")}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			call.program = args
			return call.run(cmd)
		},
		Version:               version.String(),
		SilenceErrors:         true,
		SilenceUsage:          true,
		DisableFlagsInUseLine: true,
		CompletionOptions:     cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	call.addFlags(root)
	root.AddCommand(newTesteeCommand())
	return root
}

func listSuites() string {
	var text strings.Builder
	for row := range slices.Chunk(conformance.Suites(), 6) {
		text.WriteString("  " + strings.Join(row, " ") + "\n")
	}
	return text.String()
}

func (call *invocation) addFlags(cmd *cobra.Command) {
	flags, options := cmd.Flags(), &call.options
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.StringSliceVar(&options.Suites, "suite", nil, "run only the suites with these `names`, joined by commas, and let none of their cases be declined")
	flags.StringVar(&options.Protocol, "protocol", "", "the `version` whose field names wire replies must use, v0 or v1 (default either)")
	flags.IntVar(&options.Checks, "checks", conformance.DefaultChecks, "the `number` of random cases in each suite; 0 runs the recorded cases alone")
	flags.Uint64Var(&options.Seed, "seed", 0, "the `number` that decides the random cases (default a new one, or 1 with known failures)")
	flags.StringVar(&options.Case, "case", "", "run only the case with this `id`")
	flags.BoolVar(&options.SkipRecorded, "skip-recorded", false, "run the generated cases alone")
	flags.StringVar(&call.recordedPath, "recorded", "", "replay the recordings in this `folder`, in place of those built in")
	flags.StringVar(&call.knownPath, "known-failures", "", "expect the cases in this `file` to fail")
	flags.StringVar(&call.writeKnownPath, "write-known-failures", "", "bring this `file` of known failures up to date, for the cases that run")
	flags.DurationVar(&call.timeout, "timeout", defaultTimeout, "how long one reply may take; the first may take twice as long")
	flags.BoolVar(&call.showStderr, "show-stderr", false, "pass on what the program writes to its standard error")
	flags.BoolVar(&call.json, "json", false, "print the report as JSON")
	flags.StringVar(&call.junitPath, "junit", "", "also write the report to this `file` as JUnit XML")
}

// prepare completes the options and checks the command line, before any program is started.
func (call *invocation) prepare() error {
	options := &call.options
	options.SkipGenerated = options.Checks == 0
	if options.Seed == 0 && (call.knownPath != "" || call.writeKnownPath != "") {
		options.Seed = 1
	}
	if call.timeout <= 0 {
		return usageError{fmt.Errorf("--timeout is %v, and must be above zero", call.timeout)}
	}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	if call.junitPath != "" && (sameFile(call.junitPath, call.knownPath) || sameFile(call.junitPath, call.writeKnownPath)) {
		return usageError{fmt.Errorf("--junit would overwrite the known failures in %s", call.junitPath)}
	}
	if call.recordedPath != "" {
		if err := checkRecordings(call.recordedPath); err != nil {
			return fmt.Errorf("--recorded: %w", err)
		}
		options.Recorded = os.DirFS(call.recordedPath)
	}
	return call.readKnownFailures()
}

// checkRecordings refuses a folder in which no suite would find a case.
func checkRecordings(folder string) error {
	if _, err := os.Stat(folder); err != nil {
		return err
	}
	for _, name := range []string{"resources", "master", "agents"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s has none of the folders resources, master and agents", folder)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func newTesteeCommand() *cobra.Command {
	testees := map[string]conformance.Testee{"v0": reference.V0(), "v1": reference.V1()}
	return &cobra.Command{
		Use:     "testee v0|v1",
		Short:   "Answer requests on standard input with one of allot's SDKs",
		Example: `  echo '{"suite": "quantities", "a": "cpus:1", "b": "cpus:0.5"}' | conform testee v1`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || testees[args[0]] == nil {
				return usageError{fmt.Errorf("the one argument is v0 or v1, and not %.80q", strings.Join(args, " "))}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return conformance.Serve(testees[args[0]], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
