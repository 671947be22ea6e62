//go:build !linux

package proc

import (
	"errors"
	"os"
	"syscall"
)

// IsRunning reports whether a process has yet to exit.
func IsRunning(pid int) bool {
	process, err := os.FindProcess(pid) // only Windows finds out here
	if err != nil {
		return false
	}
	err = process.Signal(syscall.Signal(0))
	_ = process.Release()
	return !errors.Is(err, os.ErrProcessDone)
}
