package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience is how long the kit waits for anything that should happen at once.
const Patience = 45 * time.Second

// LongPatience is how long it waits for a program that ends by itself, which may run a hundred trials.
const LongPatience = 5 * time.Minute

// Eventually waits until done returns true, for things that send no signal.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Output collects what a process writes, and may be read meanwhile.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Await waits until the output contains text.
func (o *Output) Await(t testing.TB, text string) {
	t.Helper()
	Eventually(t, "the output "+text, func() bool { return strings.Contains(o.String(), text) })
}

// Command prepares a run of toolfault, with Env and in an empty folder.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Toolfault(t), args...)
	cmd.Env, cmd.Dir = Env(t), t.TempDir()
	return cmd
}

// A Process is a running program that ends with its test.
type Process struct {
	*os.Process
	Stderr *Output

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start starts cmd. If the test fails, the program's stderr is logged.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Stderr: &Output{}, t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr = p.Stderr
	cmd.WaitDelay = 5 * time.Second // a descendant may keep stderr open
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.Process = cmd.Process
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.stop)
	return p
}

func (p *Process) stop() {
	if p.Signal(os.Interrupt) != nil {
		_ = p.Kill()
	}
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Errorf("%s did not stop when interrupted", p.cmd)
		_ = p.Kill()
		<-p.exited
	}
	if stderr := p.Stderr.String(); p.t.Failed() && stderr != "" {
		p.t.Logf("stderr of %s:\n%.3000s", p.cmd, stderr)
	}
}

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the program to end and returns its exit code, or -1 if a
// signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(LongPatience):
		p.t.Fatalf("%s did not exit", p.cmd)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Result is how a program ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs cmd to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	stdout := &Output{}
	cmd.Stdout = stdout
	p := Start(t, cmd)
	code := p.Wait()
	return Result{Code: code, Stdout: stdout.String(), Stderr: p.Stderr.String()}
}

// A Shim is a running `toolfault serve`.
type Shim struct {
	*Process
	// URL has no path, as in http://127.0.0.1:5005.
	URL string
}

// Serve starts `toolfault serve` on a free loopback port and waits until it listens.
func Serve(t testing.TB, args ...string) *Shim {
	t.Helper()
	return StartShim(t, Command(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...))
}

// StartShim is Serve for a command that the test has prepared.
func StartShim(t testing.TB, cmd *exec.Cmd) *Shim {
	t.Helper()
	p := Start(t, cmd)
	return &Shim{Process: p, URL: p.awaitAddress()}
}

func (p *Process) awaitAddress() (base string) {
	p.t.Helper()
	Eventually(p.t, "the listening address", func() bool {
		exited := p.Exited()
		_, rest, _ := strings.Cut(p.Stderr.String(), "listening on http://")
		host, _, found := strings.Cut(rest, "/")
		if exited && !found {
			p.t.Fatalf("%s exited before it listened", p.cmd)
		}
		base = "http://" + host
		return found
	})
	return base
}
