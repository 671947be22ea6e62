// Package proc runs a child process on pipes, and makes sure that the child and
// everything it started end when it is stopped or when we die.
package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// termGrace is the time between TERM and KILL.
	termGrace = 500 * time.Millisecond
	// cleanupTimeout limits the wait for a process that we may not signal, and
	// for a Stderr writer that blocks.
	cleanupTimeout       = 2 * time.Second
	exitPollInterval     = 5 * time.Millisecond
	launcherPollInterval = 25 * time.Millisecond
)

// A Spec says what to start.
type Spec struct {
	Command []string
	// Env holds K=V entries on top of our own environment. A PATH among them
	// is used to find the command.
	Env []string
	// Dir is the working directory, and where a relative command starts.
	Dir string
	// Stderr is handed to the child directly if it is an *os.File. Nil discards.
	Stderr io.Writer
	// Linger is how long the child's descendants may take to end by themselves once it has exited.
	Linger time.Duration
}

// A Process is a child with all its descendants. When the child exits, the rest
// are ended too, unless the child was only a launcher: one that exits with
// status 0 before any JSON has come, and leaves both pipes in use.
type Process struct {
	Stdin io.WriteCloser
	// Stdout gives all that was written, also after Stop, and then EOF.
	Stdout io.ReadCloser

	stdin          *os.File
	stdout, stderr *output
	stderrCopied   chan struct{}
	tree           *tree
	pid            int

	terminate, kill signal
	exited, done    chan struct{}
	status          syscall.WaitStatus // set before exited closes
}

// A signal is a channel that may be closed more than once.
type signal struct {
	raised chan struct{}
	raise  func()
}

func newSignal() signal {
	raised := make(chan struct{})
	return signal{raised, sync.OnceFunc(func() { close(raised) })}
}

// Start starts the command. Unless the process exits by itself, the caller
// must call Stop or Kill.
func Start(spec Spec) (*Process, error) {
	cmd, err := command(spec)
	if err != nil {
		return nil, err
	}
	p := &Process{terminate: newSignal(), kill: newSignal(), exited: make(chan struct{}), done: make(chan struct{})}
	childEnds, err := p.connect(cmd, spec.Stderr)
	if err == nil {
		p.tree, err = startTree(cmd)
	}
	for _, end := range childEnds {
		_ = end.Close()
	}
	if err != nil {
		p.disconnect()
		return nil, startError(spec.Command[0], err)
	}
	p.Stdin, p.Stdout, p.pid = p.stdin, p.stdout, cmd.Process.Pid
	go p.wait(cmd)
	go p.supervise(spec.Linger)
	return p, nil
}

// Pid returns the child's process id.
func (p *Process) Pid() int { return p.pid }

// connect makes the pipes itself, since those of os/exec close on exit and lose
// what is unread. It returns the child's ends, also on failure.
func (p *Process) connect(cmd *exec.Cmd, stderr io.Writer) (childEnds []*os.File, err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdin, p.stdin, childEnds = r, w, append(childEnds, r)

	if r, w, err = os.Pipe(); err != nil {
		return childEnds, err
	}
	cmd.Stdout, p.stdout, childEnds = w, newOutput(r), append(childEnds, w)

	if _, isFile := stderr.(*os.File); isFile || stderr == nil {
		cmd.Stderr = stderr
		return childEnds, nil
	}
	if r, w, err = os.Pipe(); err != nil {
		return childEnds, err
	}
	cmd.Stderr, p.stderr, p.stderrCopied = w, newOutput(r), make(chan struct{})
	go func() {
		defer close(p.stderrCopied)
		if _, err := io.Copy(stderr, p.stderr); err != nil {
			_, _ = io.Copy(io.Discard, p.stderr) // a broken writer must not stall the child
		}
	}()
	return append(childEnds, w), nil
}

func (p *Process) disconnect() {
	if p.stdin != nil {
		_ = p.stdin.Close()
	}
	if p.stdout != nil {
		p.stdout.finish()
	}
	if p.stderr != nil {
		p.stderr.finish()
		await(p.stderrCopied, cleanupTimeout)
	}
}

func (p *Process) wait(cmd *exec.Cmd) {
	_ = cmd.Wait() // the status below holds the same information
	if cmd.ProcessState != nil {
		p.status, _ = cmd.ProcessState.Sys().(syscall.WaitStatus)
	}
	close(p.exited)
}

// supervise ends the tree once the child has exited or is told to stop. No other
// goroutine uses the tree.
func (p *Process) supervise(linger time.Duration) {
	select {
	case <-p.exited:
		if p.status.ExitStatus() == 0 && !p.stdout.sawJSON.Load() {
			// The child may have been a launcher, so wait for the server that it started.
			for p.tree.holdsPipes(p.stdin, p.stdout.pipe) && !await(p.terminate.raised, launcherPollInterval) {
			}
		}
		for end := time.Now().Add(linger); time.Now().Before(end) && p.tree.alive() && !await(p.terminate.raised, exitPollInterval); {
		}
	case <-p.terminate.raised:
	}
	p.endTree()
	await(p.exited, cleanupTimeout)
	p.tree.release()
	p.disconnect()
	close(p.done)
}

func (p *Process) endTree() {
	alive := isClosed(p.kill.raised) || p.tree.terminate()
	for end := time.Now().Add(termGrace); alive && time.Now().Before(end); alive = p.tree.alive() {
		if await(p.kill.raised, exitPollInterval) {
			break
		}
	}
	// Repeat the kill, since a process may fork while the tree is being killed.
	for end := time.Now().Add(cleanupTimeout); alive && time.Now().Before(end) && p.tree.kill(); {
		time.Sleep(exitPollInterval)
	}
}

// Done is closed when the whole tree has ended and its stderr has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode returns the child's exit status, 128 plus the number of the signal
// that killed it, or -1 while it runs.
func (p *Process) ExitCode() int {
	switch {
	case !isClosed(p.exited):
		return -1
	case p.status.Signaled():
		return 128 + int(p.status.Signal())
	}
	return p.status.ExitStatus()
}

// Describe says how the child ended, as the rest of a sentence that names it.
func (p *Process) Describe() string {
	switch {
	case !isClosed(p.exited):
		return "is still running"
	case p.status.Signaled():
		return fmt.Sprintf("was killed by signal %d", int(p.status.Signal()))
	}
	return fmt.Sprintf("exited with status %d", p.status.ExitStatus())
}

// Stop closes stdin and waits up to grace for a clean exit. Then it sends TERM
// to the whole tree, and KILL half a second later. It returns once Done is
// closed. Of several calls, the one whose grace ends first decides.
func (p *Process) Stop(grace time.Duration) {
	// On Windows, Close may wait for a write that only the child's end releases.
	timer := time.AfterFunc(grace, p.terminate.raise)
	defer timer.Stop()
	_ = p.stdin.Close()
	<-p.done
}

// Kill ends the whole tree with no grace, and returns once Done is closed.
func (p *Process) Kill() {
	p.kill.raise()
	p.terminate.raise()
	<-p.done
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// await reports whether c was closed within the limit.
func await(c <-chan struct{}, limit time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(limit):
		return false
	}
}
