package proc

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// daemon has no parent, session or environment that leads back to its tree.
const daemon = `(env -i PATH="$PATH" setsid ` + stubborn + ` &); cat`

func TestStopEndsADaemonAndSparesOtherTrees(t *testing.T) {
	t.Parallel()
	var trees [2]*Process
	var daemons [2]int
	for i := range trees {
		trees[i] = shell(t, "read x; "+daemon)
		_, _ = io.WriteString(trees[i].Stdin, "\n")
		daemons[i] = readPID(t, trees[i].Stdout)
	}
	trees[0].Stop(0)
	if running(daemons[0]) || !running(daemons[1]) {
		t.Errorf("running: stopped tree %v, other tree %v", running(daemons[0]), running(daemons[1]))
	}
}

func TestStopEndsAnUnmarkedOrphanOnOurPipes(t *testing.T) {
	t.Parallel()
	p := shell(t, `(setsid `+stubborn+` &); cat`)
	pid := readPID(t, p.Stdout)
	if err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: 1, Max: 1}, nil); err != nil {
		t.Fatal(err)
	}
	p.Stop(0)
	expectGone(t, pid)
}

func TestDaemonDiesWithAKilledOwner(t *testing.T) {
	t.Parallel()
	expectGone(t, killOwner(t, "/bin/sh", daemon))
}

func TestChildDiesWithAKilledOwnerWhereThereIsNoShell(t *testing.T) {
	t.Parallel()
	expectGone(t, killOwner(t, "/no/such/sh", "exec "+stubborn))
}

func TestStopLeavesNothing(t *testing.T) {
	cycle := func() (descriptors int) {
		p := start(t, Spec{Command: []string{"cat"}, Stderr: new(bytes.Buffer)})
		p.Stop(long)
		if syscall.Kill(p.tree.watchdog.shell.Process.Pid, 0) == nil {
			t.Error("the watchdog was not reaped")
		}
		open, _ := os.ReadDir("/proc/self/fd")
		return len(open)
	}
	descriptors, goroutines := cycle(), runtime.NumGoroutine()
	for range 10 {
		if now := cycle(); now > descriptors {
			t.Fatalf("descriptors grew from %d to %d", descriptors, now)
		}
	}
	for end := time.Now().Add(long); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("goroutines grew from %d to %d", goroutines, runtime.NumGoroutine())
		}
	}
}
