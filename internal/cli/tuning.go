package cli

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/proc"
)

// launchTime is how long tuning is put off. It would slow the launch, and pays only over many calls.
const launchTime = 50 * time.Millisecond

// keepHeadroom makes the collector run less often until ctx ends. A relay keeps
// so little alive that it would otherwise run every few hundred calls. The block
// is never touched, and unlike a higher GOGC it doesn't multiply what large messages take.
func keepHeadroom(ctx context.Context) {
	time.AfterFunc(launchTime, func() {
		block := make([]byte, 6<<20)
		context.AfterFunc(ctx, func() { runtime.KeepAlive(block) })
	})
}

// useOneThread has a stdio shim do its work on one thread. With one agent there is
// little to do at once, and waking a second thread costs more than a call does.
// A read that blocks would hold that thread, so the input must be one to poll.
func useOneThread(cmd *cobra.Command) (restoreInput func()) {
	if cmd.InOrStdin() != os.Stdin || os.Getenv("GOMAXPROCS") != "" {
		return func() {}
	}
	in, restore := proc.PolledStdin()
	if in == nil {
		return func() {}
	}
	cmd.SetIn(in)
	time.AfterFunc(launchTime, func() { runtime.GOMAXPROCS(1) })
	return restore
}
