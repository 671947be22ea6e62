//go:build unix

package proc

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

func hasNoReader(f *os.File) bool { return hungUp(f, unix.POLLOUT) }

func hasNoWriter(f *os.File) bool { return hungUp(f, unix.POLLIN) }

// hungUp takes a direction because macOS reports nothing without one.
func hungUp(f *os.File, direction int16) (hung bool) {
	control(f, func(fd uintptr) {
		fds := []unix.PollFd{{Fd: int32(fd), Events: direction}}
		_, err := unix.Poll(fds, 0)
		hung = err == nil && fds[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
	})
	return hung
}

// unreadData reads what a pipe holds now, without waiting for more.
func unreadData(pipe *os.File) io.Reader { return nonblockingReader{pipe} }

type nonblockingReader struct{ pipe *os.File }

func (u nonblockingReader) Read(b []byte) (n int, err error) {
	control(u.pipe, func(fd uintptr) {
		if unix.SetNonblock(int(fd), true) == nil {
			n, _ = unix.Read(int(fd), b)
		}
	})
	if n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}
