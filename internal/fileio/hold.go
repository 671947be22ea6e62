package fileio

import (
	"errors"
	"io"
)

// ErrHeld is ClaimDir's error for a directory that is in use.
var ErrHeld = errors.New("the directory is in use")

// HoldDir marks a directory as in use until the result is closed or the process
// ends. Any number of processes may hold one, and nothing is written.
func HoldDir(dir string) (io.Closer, error) { return lockDirShared(dir) }

// ClaimDir runs work, which may rename dir, if nobody holds it, and keeps new
// holders out meanwhile.
func ClaimDir(dir string, work func() error) error {
	lock, err := lockDirExclusive(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// HoldUnusedDir is HoldDir for a directory that nobody else holds. Where locks don't work, it takes any for unused.
func HoldUnusedDir(dir string) (io.Closer, error) {
	if err := ClaimDir(dir, func() error { return nil }); errors.Is(err, ErrHeld) {
		return nil, err
	}
	return HoldDir(dir)
}
