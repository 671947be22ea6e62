package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "toolfault",
		Short: "Break an agent's tool calls on purpose, and record what really happened",
		Example: `  toolfault wrap --preset mcp-tool-failures -- npx -y @modelcontextprotocol/server-memory
  toolfault log`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		newDemoCommand(),
		newWrapCommand(),
		newServeCommand(),
		newRegisterCommand(),
		newUnregisterCommand(),
		newInspectCommand(),
		newInitCommand(),
		newValidateCommand(),
		newLogCommand(),
		newScoreCommand(),
		newRunCommand(),
		newExploreCommand(),
		newGateCommand(),
		newMinimizeCommand(),
		newReproCommand(),
		newReportCommand(),
		newHistoryCommand(),
		newDebugCommand(),
		newInvariantsCommand(),
		newFaultsCommand(),
	)
	return root
}
