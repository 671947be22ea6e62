package fileio

import (
	"errors"
	"io"
	"os"
)

// ErrHeld is Claim's error for a directory that is in use.
var ErrHeld = errors.New("the directory is in use")

// HoldDir marks a directory as in use until the result is closed or the process
// ends. Any number of processes may hold one, and nothing is written.
func HoldDir(dir string) (io.Closer, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	share(file)
	return file, nil
}

// ClaimDir runs work, which may rename dir, if nobody holds it, and keeps new
// holders out meanwhile.
func ClaimDir(dir string, work func() error) error {
	file, err := openAlone(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	return work()
}
