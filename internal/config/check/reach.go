package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/shim"
)

const (
	// maxAtOnce keeps servers that are starting from slowing each other into a timeout.
	maxAtOnce = 4
	// maxLog is how many bytes of a server's stderr are kept.
	maxLog = 8 << 10
)

// Reach asks each usable target for its lists, and stores the outcome in it.
func (c Checker) Reach(ctx context.Context, targets []Target) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, maxAtOnce)
	for i := range targets {
		t := &targets[i]
		if t.Err != nil || t.Skipped != "" || t.Excluded {
			continue
		}
		slots <- struct{}{}
		wg.Go(func() {
			c.ask(ctx, t)
			<-slots
		})
	}
	wg.Wait()
}

func (c Checker) ask(ctx context.Context, t *Target) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout,
		fmt.Errorf("no answer within %v; check that it is an MCP server, or raise --timeout", c.Timeout))
	defer cancel()
	// An older server may log pages of complaints about server/discover, so only a failure shows its log.
	tail := &proc.Tail{Limit: maxLog}
	log := io.Writer(tail)
	if c.ServerLog != nil {
		log = c.ServerLog
	}
	scratch, err := os.MkdirTemp("", "toolfault-")
	if err != nil {
		t.Err = err
		return
	}
	defer os.RemoveAll(scratch)
	offer, err := discover.Inspect(ctx, func(ctx context.Context) (discover.Conn, error) {
		return shim.Dial(ctx, servers.InDir(t.server, scratch), log)
	})
	if err == nil {
		t.Offer = offer
		return
	}
	t.Err = err
	if text := string(tail.Bytes()); text != "" {
		t.Log = strings.TrimSuffix(text, "\n") + "\n"
	}
}
