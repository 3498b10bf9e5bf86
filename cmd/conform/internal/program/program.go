// Package program talks to a child process a line at a time, and never waits
// for it without a limit.
package program

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// grace is how long a program has to finish what it is doing: to exit once its
// input or output is closed, or to deliver what it wrote before it exited.
const grace = time.Second

// Config says what to run, and within which limits.
type Config struct {
	Args []string
	// Timeout is how long one reply may take. The first includes starting up, and may take twice as long.
	Timeout time.Duration
	// MaxLine is the length in bytes of the longest reply.
	MaxLine int
	// Stderr, if set, gets all that the program writes to its standard error.
	Stderr io.Writer
}

// A Program is a running process. Its methods are for one goroutine, and Stop must be called.
type Program struct {
	config        Config
	cmd           *exec.Cmd
	stdin, stdout *os.File
	stderr        tail

	lines   chan []byte   // It is closed when the output ends.
	readErr error         // It is set before lines is closed.
	exited  chan struct{} // It is closed when the process has been waited for.
	stopped chan struct{} // It is closed when nobody will receive another line.

	patience time.Duration // This is how long the next reply may take.
	broken   bool
}

// Start starts the program in a process group of its own, where the system has them.
func Start(config Config) (*Program, error) {
	p := &Program{
		config:   config,
		patience: max(config.Timeout, 2*config.Timeout), // The larger is taken in case of overflow.
		cmd:      exec.Command(config.Args[0], config.Args[1:]...),
		lines:    make(chan []byte, 1),
		exited:   make(chan struct{}),
		stopped:  make(chan struct{}),
	}
	// With pipes of our own, Wait returns when the process exits and leaves its output readable.
	childStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(childStdin)
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		closeAll(stdin)
		return nil, err
	}
	defer closeAll(childStdout)
	p.stdin, p.stdout = stdin, stdout
	p.stderr.copyTo = config.Stderr
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childStdin, childStdout, &p.stderr
	p.cmd.WaitDelay = grace
	ownGroup(p.cmd)
	if err := p.cmd.Start(); err != nil {
		closeAll(stdin, stdout)
		return nil, err
	}
	go p.readLines()
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended.
		close(p.exited)
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // Nothing is lost if a pipe fails to close.
	}
}

// readLines passes on each line that is not blank. It stays at most two lines
// ahead of Ask, so a flood fills the pipe and not the memory.
func (p *Program) readLines() {
	defer close(p.lines)
	scanner := bufio.NewScanner(p.stdout)
	scanner.Buffer(nil, p.config.MaxLine)
	for scanner.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		select {
		case p.lines <- bytes.Clone(line):
		case <-p.stopped:
			return
		}
	}
	p.readErr = scanner.Err()
}

// Ask writes one line and returns the next that the program writes. After an
// error the program is of no further use.
func (p *Program) Ask(ctx context.Context, request []byte) ([]byte, error) {
	reply, err := p.exchange(ctx, request)
	if err != nil {
		p.broken = true
	}
	p.patience = p.config.Timeout
	return reply, err
}

func (p *Program) exchange(ctx context.Context, request []byte) ([]byte, error) {
	timeout := time.NewTimer(p.patience)
	defer timeout.Stop()
	// The write blocks if the program does not read. If it fails, the program has
	// gone or will not answer, and the wait for the reply finds out which.
	written := make(chan struct{})
	go func(done chan<- struct{}) {
		_, _ = p.stdin.Write(append(bytes.Clone(request), '\n'))
		close(done)
	}(written)

	var reply []byte
	var drained <-chan time.Time
	lines, exited := p.lines, p.exited
	for lines != nil || written != nil {
		select {
		case <-written:
			written = nil
		case line, open := <-lines:
			if !open {
				return nil, p.whyOutputEnded()
			}
			reply, lines = line, nil
		case <-exited:
			// Its last reply may still be in the pipe, which a child of its own may keep open.
			exited, drained = nil, time.After(grace)
		case <-drained:
			return nil, p.died()
		case <-timeout.C:
			return nil, p.timedOut(reply)
		case <-ctx.Done():
			return nil, errors.New("the run was interrupted")
		}
	}
	return reply, p.checkNoSurplus(reply)
}

// checkNoSurplus fails if another line already waits behind a reply. Every later
// reply would otherwise be judged against the wrong request.
func (p *Program) checkNoSurplus(reply []byte) error {
	select {
	case surplus, open := <-p.lines:
		if open {
			return fmt.Errorf("the program wrote more lines than it was sent requests: %.100q and then %.100q; "+
				"logs belong on standard error", reply, surplus)
		}
	default:
	}
	return nil
}

func (p *Program) whyOutputEnded() error {
	if errors.Is(p.readErr, bufio.ErrTooLong) {
		return fmt.Errorf("the program wrote more than %d bytes without a line end", p.config.MaxLine)
	}
	select {
	case <-p.exited:
		return p.died()
	case <-time.After(2 * grace):
		return errors.New("the program closed its standard output without a reply")
	}
}

func (p *Program) died() error {
	return fmt.Errorf("the program exited without a reply (%v)", p.cmd.ProcessState)
}

func (p *Program) timedOut(reply []byte) error {
	if reply != nil {
		return fmt.Errorf("the program writes replies, but has not read its request in %v", p.patience)
	}
	return fmt.Errorf("the program timed out: no reply in %v; it must end each reply with a line end, and flush it", p.patience)
}

// Stop closes the program's input, gives a healthy program a moment to exit, and
// then kills it with every process that is left in its group.
func (p *Program) Stop() {
	closeAll(p.stdin)
	if !p.broken {
		select {
		case <-p.exited:
		case <-time.After(grace):
		}
	}
	killGroup(p.cmd.Process)
	close(p.stopped)
	closeAll(p.stdout)
	<-p.exited
}

// LastWords returns the end of what a stopped program wrote to its standard error.
func (p *Program) LastWords() string { return string(bytes.TrimSpace(p.stderr.kept)) }

// A tail keeps the end of what is written to it.
type tail struct {
	kept   []byte
	copyTo io.Writer
}

func (t *tail) Write(data []byte) (int, error) {
	const size = 2000
	if t.copyTo != nil {
		_, _ = t.copyTo.Write(data) // The program must not stall because a log cannot be shown.
	}
	t.kept = append(t.kept, data...)
	if surplus := len(t.kept) - size; surplus > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[surplus:])]
	}
	return len(data), nil
}
