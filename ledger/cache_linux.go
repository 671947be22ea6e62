package ledger

import (
	"os"

	"golang.org/x/sys/unix"
)

// dropPageCache starts writing a file to the disk, and frees the cached pages that are already
// written.
func dropPageCache(file *os.File) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Fadvise(int(fd), 0, 0, unix.FADV_DONTNEED) })
	}
}
