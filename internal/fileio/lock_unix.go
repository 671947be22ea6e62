//go:build unix

package fileio

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func acquire(file *os.File) error {
	for {
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func release(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_UN) }

// share outwaits a claim, which is brief, but not another program's lock on the
// directory. Where it fails otherwise, so does openAlone.
func share(dir *os.File) {
	for range 200 {
		if !errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK) {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func openAlone(dir string) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = ErrHeld
	}
	return nil, &os.PathError{Op: "lock", Path: dir, Err: err}
}
