package ledger

import (
	"os"

	"golang.org/x/sys/unix"
)

// uncache starts writing a file to the disk, and frees the memory that holds
// what is there already.
func uncache(file *os.File) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Fadvise(int(fd), 0, 0, unix.FADV_DONTNEED) })
	}
}
