//go:build unix

package proc

import (
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// PolledStdin returns our input as a file whose reader waits without holding a
// thread, or nil unless it is a pipe or socket that carries nothing else.
// Restore makes it block again, for whoever reads it after us.
func PolledStdin() (in *os.File, restore func()) {
	info, err := os.Stdin.Stat()
	pollable := fs.ModeSocket
	if runtime.GOOS == "linux" {
		pollable |= fs.ModeNamedPipe // kqueue doesn't report the end of a FIFO
	}
	if err != nil || info.Mode()&pollable == 0 {
		return nil, nil
	}
	for _, out := range []*os.File{os.Stdout, os.Stderr} {
		if other, err := out.Stat(); err != nil || os.SameFile(info, other) {
			return nil, nil // writes to it would become non-blocking too, and fail with EAGAIN
		}
	}
	flags, err := unix.FcntlInt(0, unix.F_GETFL, 0)
	if err != nil {
		return nil, nil
	}
	fd, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil
	}
	_ = unix.SetNonblock(fd, true) // if this fails, reads simply block
	return os.NewFile(uintptr(fd), os.Stdin.Name()), func() { _, _ = unix.FcntlInt(0, unix.F_SETFL, flags) }
}
