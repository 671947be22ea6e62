package proc

import (
	"context"
	"io/fs"
	"os"
	"time"
)

const readerPollInterval = 100 * time.Millisecond

// ReaderGone returns a channel that is closed once the other end of a pipe or
// socket has been closed. It writes nothing. A peer that has only stopped
// sending doesn't count, and for a file or terminal the channel stays open.
// The watch ends with ctx.
func ReaderGone(ctx context.Context, f *os.File) <-chan struct{} {
	gone := make(chan struct{})
	if info, err := f.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return gone
	}
	go func() {
		for !hasNoReader(f) {
			if await(ctx.Done(), readerPollInterval) {
				return
			}
		}
		close(gone)
	}()
	return gone
}

// control runs use on the descriptor, unless f is closed. Unlike Fd, it leaves
// the file's blocking mode alone.
func control(f *os.File, use func(fd uintptr)) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(use)
	}
}
