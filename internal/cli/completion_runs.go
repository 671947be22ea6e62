package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/store"
)

// maxRunCompletions bounds what one press of Tab reads.
const maxRunCompletions = 20

func completeRuns(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return completeStored(cmd, args, typed, func(string) bool { return true })
}

func completeResults(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return completeStored(cmd, args, typed, store.IsResult)
}

func completePlainRuns(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return completeStored(cmd, args, typed, store.HoldsCalls)
}

// completeStored offers ids, newest first. Where none fits, the shell offers files.
func completeStored(cmd *cobra.Command, args []string, typed string, fits func(dir string) bool) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []choice
	for _, dir := range slices.Backward(store.All(filepath.Dir(flagValue(cmd, "config")))) {
		if len(choices) == maxRunCompletions {
			break
		}
		if id := filepath.Base(dir); !strings.HasPrefix(id, typed) || slices.Contains(args, id) || !fits(dir) {
			continue
		}
		if e := store.Describe(dir); e.Kind != store.Unreadable {
			choices = append(choices, choice{e.ID, strings.Join(strings.Fields(e.Kind+" "+e.Label+" "+string(e.Outcome)), " ")})
		}
	}
	if choices == nil {
		return completeFiles(cmd, args, typed)
	}
	return matching(choices, typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
