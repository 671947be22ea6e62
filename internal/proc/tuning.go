package proc

import (
	"context"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// tuningDelay is how long tuning is put off. It would slow the launch, and pays only over many calls.
const tuningDelay = 50 * time.Millisecond

// ReserveHeap makes the garbage collector run less often until ctx ends. A relay keeps
// so little alive that it would otherwise run every few hundred calls. The block
// is never touched, and unlike a higher GOGC it doesn't multiply what large messages take.
// Until the block is made the collector is off, since a first run would delay the first reply.
func ReserveHeap(ctx context.Context) {
	percent := debug.SetGCPercent(-1)
	if percent < 0 {
		return // it was off already
	}
	time.AfterFunc(tuningDelay, func() {
		const size = 4 << 20
		block := make([]byte, size)
		context.AfterFunc(ctx, func() { runtime.KeepAlive(block) })
		debug.SetGCPercent(percent)
	})
}

// UseOneThread has a stdio shim do its work on one thread. With one agent there is
// little to do at once, and waking a second thread costs more than a call does.
// A blocking read would hold that thread, so the caller must read the returned
// input in place of in, and call restore when it is done.
func UseOneThread(in io.Reader) (_ io.Reader, restore func()) {
	if in != os.Stdin || os.Getenv("GOMAXPROCS") != "" {
		return in, func() {}
	}
	polled, restore := PolledStdin()
	if polled == nil {
		return in, func() {}
	}
	time.AfterFunc(tuningDelay, func() { runtime.GOMAXPROCS(1) })
	return polled, restore
}
