//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// A tree is the child's process group, and the strays that have left it. The
// methods that signal it report whether any of it was alive.
type tree struct {
	// group is 0 once the group is empty, as its number may then be reused.
	group    int
	family   *family
	watchdog *watchdog // nil where there is no shell
	released chan struct{}
}

func startTree(cmd *exec.Cmd) (*tree, error) { return startWatchedBy("/bin/sh", cmd) }

func startWatchedBy(shell string, cmd *exec.Cmd) (*tree, error) {
	t := &tree{watchdog: startWatchdog(shell), released: make(chan struct{})}
	// A session, not just a group: a background group that touches the
	// terminal is stopped, and would hang without a word.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var err error
	if t.watchdog != nil {
		err = cmd.Start()
	} else {
		err = startMortal(cmd, t.released)
	}
	if err != nil {
		t.release()
		return nil, err
	}
	t.group, t.family = cmd.Process.Pid, newFamily(cmd)
	t.watchdog.aim(t.group, t.family.mark)
	return t, nil
}

// serves reports whether some process still holds both of the child's pipes.
func (t *tree) serves(stdin, stdout *os.File) bool {
	t.signalGroup(0)
	return !hasNoReader(stdin) && !hasNoWriter(stdout)
}

func (t *tree) alive() bool { return t.signal(0) }

func (t *tree) terminate() bool { return t.signal(syscall.SIGTERM) }

func (t *tree) kill() bool { return t.signal(syscall.SIGKILL) }

func (t *tree) signal(sig syscall.Signal) bool {
	// Look first: the signal may end the parent that links a stray to us.
	members, known := t.family.living(t.group)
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
		t.watchdog.aim(0, t.family.mark)
	}
	return err == nil
}

func (t *tree) release() {
	t.signalGroup(syscall.SIGKILL) // for a process that was forked during the last look
	t.watchdog.dismiss()
	close(t.released)
}

// A member is a living process of a tree.
type member struct{ pid, group int }
