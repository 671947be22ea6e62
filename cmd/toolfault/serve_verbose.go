package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/terminal"
	"github.com/toolfault/toolfault/ledger"
)

// tellCalls prints a line for each call of the run as it settles. Stop prints those that are left.
func tellCalls(cmd *cobra.Command, dir string) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(cmd.Context()))
	told, done := map[int]bool{}, make(chan struct{})
	tell := func(r ledger.Record, err error) bool {
		if err == nil && !told[r.Seq] {
			told[r.Seq] = true
			cmd.PrintErrln("toolfault:", terminal.Clean(callLine(r)))
		}
		return err == nil
	}
	go func() {
		defer close(done)
		ledger.Follow(ctx, dir, nil)(tell)
	}()
	return func() {
		cancel()
		<-done
		ledger.Read(dir, nil)(tell)
	}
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
