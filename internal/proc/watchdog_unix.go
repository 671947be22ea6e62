//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript reads its targets until the pipe ends, which happens only if
// we die. Then it ends the group, and on Linux each process that has the mark.
const watchdogScript = `trap '' HUP INT TERM
group=0 mark=0
while read -r g m; do group=$g mark=$m; done
end() {
	[ "$group" = 0 ] || kill -s "$1" -- "-$group" || group=0
	[ "$mark" = 0 ] && return
	for f in $(grep -l "^Max file locks  *$mark " /proc/[0-9]*/limits); do
		f=${f#/proc/}
		kill -s "$1" "${f%/limits}"
	done
}
end TERM
sleep 0.5
end KILL`

// A watchdog ends a tree when we are killed outright. A nil one does nothing.
type watchdog struct {
	shell *exec.Cmd
	pipe  *os.File
}

func startWatchdog(shell string) *watchdog {
	r, w, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer func() { _ = r.Close() }()
	cmd := &exec.Cmd{
		Path:  shell,
		Args:  []string{"sh", "-c", watchdogScript},
		Env:   []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")},
		Dir:   "/",
		Stdin: r,
		// In its own session, it survives a signal to our group or the child's.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if cmd.Start() != nil {
		_ = w.Close()
		return nil
	}
	return &watchdog{cmd, w}
}

// setTargets replaces the targets. Zero means none.
func (w *watchdog) setTargets(group int, mark uint64) {
	if w != nil {
		_, _ = fmt.Fprintln(w.pipe, group, mark)
	}
}

// stop kills the shell before the pipe closes, so that it never fires.
func (w *watchdog) stop() {
	if w != nil {
		_ = w.shell.Process.Kill()
		_ = w.shell.Wait()
		_ = w.pipe.Close()
	}
}
