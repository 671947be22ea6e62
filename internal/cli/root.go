package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/names"
)

const configUsage = "config `FILE` (default ./toolfault.yaml, if there)"

func newRoot() *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "toolfault",
		Short: "Break an agent's tool calls on purpose, and record what really happened",
		Example: `  toolfault demo
  toolfault wrap --preset mcp-tool-failures -- npx -y @modelcontextprotocol/server-memory
  toolfault log`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Name() == cobra.ShellCompRequestCmd {
				completeFlags(cmd.Root())
			}
			return prepareFiles(cmd, args)
		},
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
		newLoginCommand(),
		newLogoutCommand(),
		newInspectCommand(),
		newInitCommand(),
		newValidateCommand(),
		newLogCommand(),
		newImportCommand(),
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
		newCompletionCommand(),
	)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example = "  toolfault help history compare"
	}
	return root
}

// onlySubcommands refuses any argument, as a mistyped subcommand.
func onlySubcommands(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var knownNames []string
	for _, sub := range cmd.Commands() {
		knownNames = append(knownNames, sub.Name())
	}
	return fmt.Errorf("unknown command %q%s", args[0], names.DidYouMean(args[0], knownNames))
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }
