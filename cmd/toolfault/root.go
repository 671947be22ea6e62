package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

const configUsage = "config `FILE` (default ./toolfault.yaml, if there)"

func newRoot() *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "toolfault",
		Short: "Break an agent's tool calls on purpose, and record what really happened",
		Example: `  toolfault wrap --preset mcp-tool-failures -- npx -y @modelcontextprotocol/server-memory
  toolfault log`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				return printVersion(cmd)
			}
			return cmd.Help()
		},
	}
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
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
		newPruneCommand(),
		newDebugCommand(),
		newInvariantsCommand(),
		newFaultsCommand(),
		newVersionCommand(),
	)
	return root
}
