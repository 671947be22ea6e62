package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// Widen enlarges a pipe that carries large messages, so that its two ends wake
// each other less often. Anything else is left as it is. All of a user's pipes
// share a quota, so call it only once a large message has passed.
func Widen(pipe *os.File) {
	const capacity = 512 << 10
	control(pipe, func(fd uintptr) {
		if size, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil && size < capacity {
			_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, capacity)
		}
	})
}
