//go:build unix

package proc

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// stubborn prints its pid, and then ignores EOF and TERM.
	stubborn = `sh -c 'trap "" TERM; echo $$; exec sleep 60'`
	long     = 30 * time.Second
)

func shell(t *testing.T, script string) *Process {
	t.Helper()
	return start(t, Spec{Command: []string{"sh", "-c", script}})
}

func start(t *testing.T, spec Spec) *Process {
	t.Helper()
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

func readPID(t *testing.T, r io.Reader) (pid int) {
	t.Helper()
	if _, err := fmt.Fscanln(r, &pid); err != nil {
		t.Fatal(err)
	}
	return pid
}

// running doesn't count zombies, which a container's init may never reap.
func running(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return !bytes.Contains(stat, []byte(") Z ")) && syscall.Kill(pid, 0) == nil
}

func expectGone(t *testing.T, pid int) {
	t.Helper()
	for end := time.Now().Add(long); running(pid); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("process %d lives on", pid)
		}
	}
}

func expectDone(t *testing.T, p *Process, code int, description string) {
	t.Helper()
	if !await(p.Done(), long) || p.ExitCode() != code || p.Describe() != description {
		t.Fatalf("the process %s (%d), want %q", p.Describe(), p.ExitCode(), description)
	}
}

func TestOutputOutlivesStop(t *testing.T) {
	p := shell(t, `cat; echo bye; exit 7`)
	_, _ = io.WriteString(p.Stdin, "hello\n")
	p.Stop(long)
	p.Stop(long)
	expectDone(t, p, 7, "exited with status 7")
	if out, err := io.ReadAll(p.Stdout); err != nil || string(out) != "hello\nbye\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestStopEndsAGrandchildThatIgnoresEOFAndTERM(t *testing.T) {
	t.Parallel()
	p := shell(t, stubborn+` & wait`)
	pid := readPID(t, p.Stdout)
	go p.Stop(time.Hour)
	p.Stop(0)
	expectDone(t, p, 143, "was killed by signal 15")
	expectGone(t, pid)
}

func TestKill(t *testing.T) {
	p := shell(t, `echo $$; exec sleep 60`)
	readPID(t, p.Stdout)
	p.Kill()
	expectDone(t, p, 137, "was killed by signal 9")
}

func TestExitEndsAGrandchildThatHoldsThePipes(t *testing.T) {
	for code, script := range map[int]string{
		0: `exec 3<&0; sleep 60 <&3 & echo $!; echo {}; read x`,
		1: `exec 3<&0; sleep 60 <&3 & echo $!; echo banner; read x; exit 1`,
	} {
		p := shell(t, script)
		out := bufio.NewReader(p.Stdout)
		pid := readPID(t, out)
		_, _ = out.ReadString('\n')
		_, _ = io.WriteString(p.Stdin, "\n")
		expectDone(t, p, code, fmt.Sprint("exited with status ", code))
		if _, err := out.ReadByte(); err != io.EOF {
			t.Errorf("got %v, want EOF", err)
		}
		expectGone(t, pid)
	}
}

func TestLauncherMayLeaveTheServerRunning(t *testing.T) {
	t.Parallel()
	p := shell(t, `exec 3<&0; cat <&3 &`)
	<-p.exited
	if await(p.Done(), 4*launcherPollInterval) {
		t.Fatal("the server was ended with its launcher")
	}
	_, _ = io.WriteString(p.Stdin, "{}\n")
	_ = p.Stdin.Close()
	if out, _ := io.ReadAll(p.Stdout); string(out) != "{}\n" {
		t.Errorf("got %q", out)
	}
	expectDone(t, p, 0, "exited with status 0")
}

func TestMuchStderrDoesNotStall(t *testing.T) {
	var kept bytes.Buffer
	closed, broken := io.Pipe()
	_ = closed.Close()
	for _, stderr := range []io.Writer{&kept, broken, nil} {
		p := start(t, Spec{Command: []string{"sh", "-c", "head -c 1048576 /dev/zero >&2"}, Stderr: stderr})
		expectDone(t, p, 0, "exited with status 0")
	}
	if kept.Len() != 1<<20 {
		t.Errorf("kept %d bytes", kept.Len())
	}
}

func TestEnvironmentAndLookUp(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("INHERITED", "ours")
	for name, text := range map[string]string{"server": "#!/bin/sh\necho $INHERITED $ADDED *.txt", "orphan": "#!/no/such\n", "bare": "hello"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "plain.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"server", "./server"} {
		p := start(t, Spec{Command: []string{name}, Dir: dir, Env: []string{"ADDED=theirs", "PATH=" + dir}})
		if out, _ := io.ReadAll(p.Stdout); string(out) != "ours theirs plain.txt\n" {
			t.Errorf("%s printed %q", name, out)
		}
	}
	for name, want := range map[string]string{
		"": "empty", "server": "not found in PATH", "npx -y server": "each one separately", "./none": "no file",
		"./plain.txt": "not executable", dir: "is a directory", "./orphan": "interpreter is missing", "./bare": "#! line",
	} {
		if _, err := Start(Spec{Command: []string{name}, Dir: dir}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
	if _, err := Start(Spec{Command: []string{"sh"}, Dir: dir + "/none"}); !strings.Contains(fmt.Sprint(err), "no directory") {
		t.Errorf("got %v", err)
	}
}

// TestOwner is the process that killOwner kills.
func TestOwner(t *testing.T) {
	script := os.Getenv("PROC_TEST_SCRIPT")
	if script == "" {
		t.Skip("runs only as a child of another test")
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = os.Stdout
	stdin, _ := cmd.StdinPipe()
	tree, err := startWatchedBy(os.Getenv("PROC_TEST_SHELL"), cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.release()
	_, _ = io.WriteString(stdin, "\n")
	time.Sleep(2 * long)
}

// killOwner kills the whole group of a process whose child has printed a pid.
func killOwner(t *testing.T, watchdogShell, script string) (pid int) {
	owner := exec.Command(os.Args[0], "-test.run=^TestOwner$")
	owner.Env = append(os.Environ(), "PROC_TEST_SHELL="+watchdogShell, "PROC_TEST_SCRIPT=read x; "+script)
	owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = syscall.Kill(-owner.Process.Pid, syscall.SIGKILL)
		_ = owner.Wait()
	}()
	return readPID(t, out)
}

func TestTreeDiesWithAKilledOwner(t *testing.T) {
	t.Parallel()
	expectGone(t, killOwner(t, "/bin/sh", stubborn+` & wait`))
}

func TestReaderGone(t *testing.T) {
	t.Parallel()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	syscall.ForkLock.RUnlock()
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Shutdown(fds[1], syscall.SHUT_WR); err != nil {
		t.Fatal(err)
	}
	for ours, theirs := range map[*os.File]*os.File{w: r, os.NewFile(uintptr(fds[0]), "socket"): os.NewFile(uintptr(fds[1]), "peer")} {
		gone := ReaderGone(t.Context(), ours)
		if await(gone, 2*readerPollInterval) {
			t.Errorf("%s: gone while the reader is there", ours.Name())
		}
		_ = theirs.Close()
		if !await(gone, long) {
			t.Errorf("%s: the reader's end went unnoticed", ours.Name())
		}
		_ = ours.Close()
	}
}

func BenchmarkStartAndStop(b *testing.B) {
	b.Run("exec", func(b *testing.B) {
		for b.Loop() {
			if err := exec.Command("cat").Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("proc", func(b *testing.B) {
		for b.Loop() {
			p, err := Start(Spec{Command: []string{"cat"}})
			if err != nil {
				b.Fatal(err)
			}
			p.Stop(long)
		}
	})
}
