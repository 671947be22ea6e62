package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/ui/term"
)

const (
	exitFailed    = 1
	exitUsage     = 2
	exitNoVerdict = 3
)

// An exitError carries an exit code other than exitUsage, which is what any
// other error gives. With no cause, nothing is printed.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.cause.Error()
}

func (e exitError) Unwrap() error { return e.cause }

// noVerdict marks a failure that is neither the agent's nor bad usage, such as
// a server that would not start.
func noVerdict(cause error) error { return exitError{exitNoVerdict, cause} }

func execute(ctx context.Context, root *cobra.Command) int {
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{exitUsage, err}
	errors.As(err, &exit)
	if exit.cause != nil {
		// An error may quote a server or an agent.
		lines := strings.Split(err.Error(), "\n")
		for i, line := range lines {
			lines[i] = term.Clean(line)
		}
		root.PrintErrln("toolfault:", strings.Join(lines, "\n"))
	}
	return exit.code
}
