// Package cli has the commands. Each parses its flags, calls the package that
// does the work, and prints the outcome.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return execute(ctx, newRoot())
}
