// Package script plays the small shell commands that recorded tasks ran, on a clock and
// files in memory. It knows lists joined by ";", "&&" and "||", the loops that wait
// for a file or for ever, a trap of SIGTERM, and the programs in its table.
package script

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Forever is longer than any conversation.
const Forever = 1000 * time.Hour

// A Program is a command that has been read.
type Program struct {
	// StopsAfter is how long it takes to obey SIGTERM.
	StopsAfter time.Duration
	steps      []step
}

type step struct {
	// after is the operator before the step.
	after string
	words []string
}

var (
	awaitLoop   = regexp.MustCompile(`(?:while \[ ! -[ef]|until \[ -[ef]) (\S+) \]; do sleep [\d.]+; done`)
	endlessLoop = regexp.MustCompile(`while (?::|true); do sleep [\d.]+; done`)
	trap        = regexp.MustCompile(`trap ['"]([^'"]*)['"] (?:SIG)?TERM`)
	trapDelay   = regexp.MustCompile(`sleep ([\d.]+)`)
	stepPattern = regexp.MustCompile(`(;|&&|\|\|)([^;&|]*)`)
)

// Parse reads a command, and reports whether it understands all of it.
func Parse(text string) (program Program, isUnderstood bool) {
	if match := trap.FindStringSubmatch(text); match != nil {
		program.StopsAfter = stopTime(match[1])
	}
	text = trap.ReplaceAllString(text, "true")
	text = awaitLoop.ReplaceAllString(text, "await $1")
	text = ";" + endlessLoop.ReplaceAllString(text, "sleep infinity")
	if stepPattern.ReplaceAllString(text, "") != "" || strings.ContainsAny(text, "'\"`(<") {
		return Program{}, false
	}
	for _, match := range stepPattern.FindAllStringSubmatch(text, -1) {
		words := slices.DeleteFunc(strings.Fields(match[2]), func(word string) bool { return word == "exec" || word == "]" })
		if len(words) == 0 {
			continue
		}
		if !isKnown(words) {
			return Program{}, false
		}
		program.steps = append(program.steps, step{after: match[1], words: words})
	}
	return program, true
}

// stopTime returns how long a process with the given trap outlives SIGTERM.
func stopTime(handler string) time.Duration {
	if !strings.Contains(handler, "exit") {
		return Forever
	}
	if match := trapDelay.FindStringSubmatch(handler); match != nil {
		return duration(match[1])
	}
	return 0
}

func duration(seconds string) time.Duration {
	parsed, err := time.ParseDuration(seconds + "s")
	if err != nil {
		return Forever
	}
	return parsed
}

// ExitsAfter returns a program that does nothing but exit, in time.
func ExitsAfter(wait time.Duration, code int) Program {
	return Program{steps: []step{
		{words: []string{"sleep", strconv.FormatFloat(wait.Seconds(), 'f', -1, 64)}},
		{words: []string{"exit", strconv.Itoa(code)}},
	}}
}

// A Process is a program that runs.
type Process struct {
	steps   []step
	sandbox *Sandbox
	code    int
	// wakes is when the current sleep ends, or zero. port is what the web server listens on.
	wakes time.Duration
	port  string
}

// Start returns a process that has yet to take its first step.
func (p Program) Start(sandbox *Sandbox) *Process { return &Process{steps: p.steps, sandbox: sandbox} }

// Run takes the steps that are due by now, and returns the exit code once there is one.
func (p *Process) Run(now time.Duration) (code int, hasExited bool) {
	for len(p.steps) > 0 {
		next := p.steps[0]
		isSkipped := next.after == "&&" && p.code != 0 || next.after == "||" && p.code == 0
		if !isSkipped && p.waits(next.words, now) {
			return 0, false
		}
		p.steps = p.steps[1:]
		if !isSkipped {
			p.finish(next.words)
		}
	}
	return p.code, true
}

// Listens reports whether the process is the recorded web server on that port. One that
// was given its port in a variable is taken to have the right one.
func (p *Process) Listens(port string) bool { return p.port == port || strings.HasPrefix(p.port, "$") }

func (p *Process) waits(words []string, now time.Duration) bool {
	switch words[0] {
	case "await":
		return !p.sandbox.Has(words[1])
	case webServer:
		p.port = words[1]
		return true
	case "sleep":
		if p.wakes == 0 {
			p.wakes = now + duration(words[1])
		}
		return now < p.wakes
	}
	return false
}

func (p *Process) finish(words []string) {
	p.wakes = 0
	p.code = exitCode(p.sandbox, words)
	if words[0] == "exit" || words[0] == "kill" {
		p.steps = nil
	}
}
