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
	addCommands(root)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example = "  toolfault help history compare"
	}
	return root
}

// addCommands groups the commands by job, as --help lists them.
func addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Get started", newDemoCommand(), newInitCommand(), newInspectCommand(), newValidateCommand(), newFaultsCommand())
	group("Test an agent", newExploreCommand(), newRunCommand(), newGateCommand(), newInvariantsCommand())
	group("Keep a failure as a test", newMinimizeCommand(), newReproCommand())
	group("See what happened", newLogCommand(), newScoreCommand(), newReportCommand(), newDebugCommand(), newImportCommand(), newHistoryCommand(), newPruneCommand())
	group("Stand in front of servers", newWrapCommand(), newServeCommand(), newRegisterCommand(), newUnregisterCommand(), newLoginCommand(), newLogoutCommand())
	group("Other", newVersionCommand(), newCompletionCommand())
	root.SetHelpCommandGroupID("Other")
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

func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}
