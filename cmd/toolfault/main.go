// Command toolfault breaks an agent's tool calls on purpose and keeps a ledger
// of what really happened.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := execute(ctx, newRoot())
	stop()
	os.Exit(code)
}
