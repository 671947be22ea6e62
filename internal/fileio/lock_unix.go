//go:build unix

package fileio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"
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

// lockDirShared waits long enough for a ClaimDir to end, but not for another
// program's lock on the directory. It fails only if dir can't be opened: where
// locks don't work, lockDirExclusive fails too, so dir is safe without one.
func lockDirShared(dir string) (io.Closer, error) {
	const timeout, retryDelay = time.Second, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, err := lock.TryRLockContext(ctx, retryDelay)
	if _, openFailed := errors.AsType[*os.PathError](err); openFailed {
		return nil, err
	}
	return lock, nil
}

func lockDirExclusive(dir string) (io.Closer, error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if locked {
		return lock, nil
	}
	return nil, lockError(dir, cmp.Or(err, ErrHeld))
}
