package cli

import (
	"io"

	"github.com/spf13/cobra"
)

func newCompletionCommand() *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "completion bash | zsh | fish | powershell",
		Short: "Print a script that completes commands, faults, servers and runs in your shell",
		Example: `  source <(toolfault completion bash)
  toolfault completion fish | source`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args:              onlySubcommands,
		RunE:              showHelp,
	}
	cmd.PersistentFlags().BoolVar(&plain, "no-descriptions", false, "offer the words alone")
	for _, shell := range []struct {
		name, setup, example string
		write                func(root *cobra.Command, out io.Writer, described bool) error
	}{
		{
			"bash", "It needs the bash-completion package. For every session, put the example in ~/.bashrc.",
			"source <(toolfault completion bash)",
			(*cobra.Command).GenBashCompletionV2,
		},
		{
			"zsh", "For every session, put the example in ~/.zshrc.",
			"autoload -U compinit && compinit && source <(toolfault completion zsh)",
			scriptWriter((*cobra.Command).GenZshCompletion, (*cobra.Command).GenZshCompletionNoDesc),
		},
		{
			"fish", "For every session, put the example in ~/.config/fish/config.fish.",
			"toolfault completion fish | source",
			(*cobra.Command).GenFishCompletion,
		},
		{
			"powershell", "For every session, put the example in your $PROFILE.",
			"toolfault completion powershell | Out-String | Invoke-Expression",
			scriptWriter((*cobra.Command).GenPowerShellCompletionWithDesc, (*cobra.Command).GenPowerShellCompletion),
		},
	} {
		cmd.AddCommand(&cobra.Command{
			Use:               shell.name,
			Short:             "Print the completion script for " + shell.name,
			Long:              "Print the completion script for " + shell.name + ". " + shell.setup,
			Example:           "  " + shell.example,
			Args:              cobra.NoArgs,
			ValidArgsFunction: cobra.NoFileCompletions,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return shell.write(cmd.Root(), cmd.OutOrStdout(), !plain)
			},
		})
	}
	return cmd
}

func scriptWriter(withDescriptions, without func(*cobra.Command, io.Writer) error) func(*cobra.Command, io.Writer, bool) error {
	return func(root *cobra.Command, out io.Writer, described bool) error {
		if described {
			return withDescriptions(root, out)
		}
		return without(root, out)
	}
}
