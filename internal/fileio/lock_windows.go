package fileio

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/windows"
)

func acquire(file *os.File) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, new(windows.Overlapped))
}

func release(file *os.File) error {
	return windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, new(windows.Overlapped))
}

// lockDirShared only opens dir, since an open handle makes lockDirExclusive fail.
// gofrs/flock is no use here: it calls LockFileEx, which doesn't lock directories.
func lockDirShared(dir string) (io.Closer, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func lockDirExclusive(dir string) (io.Closer, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		err = ErrHeld
	}
	if err != nil {
		return nil, lockError(dir, err)
	}
	return os.NewFile(uintptr(handle), dir), nil
}
