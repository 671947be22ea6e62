//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// A tree is the child's process group, and the descendants that have left it.
// The methods that signal it report whether any of it was alive.
type tree struct {
	// group is 0 once the group is empty, as its number may then be reused.
	group       int
	descendants *descendants
	watchdog    *watchdog // nil where there is no shell
	released    chan struct{}
}

func startTree(cmd *exec.Cmd) (*tree, error) { return startWatchedBy("/bin/sh", cmd) }

func startWatchedBy(shell string, cmd *exec.Cmd) (*tree, error) {
	t := &tree{watchdog: startWatchdog(shell), released: make(chan struct{})}
	// A session, not just a group: a background group that touches the
	// terminal is stopped, and would hang silently.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var err error
	if t.watchdog != nil {
		err = cmd.Start()
	} else {
		err = startWithDeathSignal(cmd, t.released)
	}
	if err != nil {
		t.release()
		return nil, err
	}
	t.group, t.descendants = cmd.Process.Pid, trackDescendants(cmd)
	t.watchdog.setTargets(t.group, t.descendants.mark)
	return t, nil
}

// holdsPipes reports whether some process still holds both of the child's pipes.
func (t *tree) holdsPipes(stdin, stdout *os.File) bool {
	t.signalGroup(0)
	return !hasNoReader(stdin) && !hasNoWriter(stdout)
}

func (t *tree) alive() bool { return t.signal(0) }

func (t *tree) terminate() bool { return t.signal(syscall.SIGTERM) }

func (t *tree) kill() bool { return t.signal(syscall.SIGKILL) }

func (t *tree) signal(sig syscall.Signal) bool {
	// List them first, since the signal may end the parent through which a
	// descendant outside the group is found.
	members, known := t.descendants.living(t.group)
	for _, m := range members {
		if m.group != t.group {
			_ = syscall.Kill(m.pid, sig)
		}
	}
	groupExists := t.signalGroup(sig)
	if known {
		return len(members) > 0 // a group of zombies still exists
	}
	return groupExists
}

func (t *tree) signalGroup(sig syscall.Signal) bool {
	if t.group == 0 {
		return false
	}
	err := syscall.Kill(-t.group, sig)
	if errors.Is(err, syscall.ESRCH) {
		t.group = 0
		t.watchdog.setTargets(0, t.descendants.mark)
	}
	return err == nil
}

func (t *tree) release() {
	t.signalGroup(syscall.SIGKILL) // for a process that was forked during the last scan
	t.watchdog.stop()
	close(t.released)
}

// A member is a living process of a tree.
type member struct{ pid, group int }
