package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// printCalls prints a line for each call of the run as it settles. Stop prints those that are left.
func printCalls(cmd *cobra.Command, dir string) (stop func()) {
	return proc.InBackground(context.WithoutCancel(cmd.Context()), func(ctx context.Context) {
		for record, err := range ledger.Follow(ctx, dir, nil) {
			if err == nil {
				cmd.PrintErrln("toolfault:", term.Clean(callLine(record)))
			}
		}
	})
}

func callLine(r ledger.Record) string {
	var kinds []string
	for _, f := range r.Faults {
		kinds = append(kinds, fmt.Sprintf("%s (%s)", f.Kind, f.Scenario))
	}
	if kinds == nil {
		kinds = []string{"no fault"}
	}
	return fmt.Sprintf("call %d, %s %s %s: %s, %s", r.Seq, r.Server, r.Method, r.Tool, strings.Join(kinds, ", "), r.Effect)
}
