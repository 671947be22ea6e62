package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config/agents"
)

func newUnregisterCommand() *cobra.Command {
	var target registerTarget
	cmd := &cobra.Command{
		Use:   "unregister [FILE | --client NAME]",
		Short: "Take the shim out of an agent's MCP config",
		Long: `Take the shim out of an agent's MCP config. It needs only the file, and keeps what you have edited since 'register'.

With neither FILE nor --client, it takes the project's config if there is exactly one, and otherwise
the one config, the project's or yours, that has the shim.`,
		Example: `  toolfault unregister
  toolfault unregister --client cursor --server travel`,
		ValidArgsFunction: forFirst(1, completeFiles, cobra.NoFileCompletions),
		Args:              cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := target.locate(args)
			if choice, ok := errors.AsType[*agents.ChoiceError](err); ok {
				path, err = choice.Registered()
			}
			if err != nil {
				return err
			}
			change, err := agents.Unregister(path, target.servers)
			if err != nil {
				return err
			}
			return target.apply(cmd, change, "")
		},
	}
	target.bind(cmd)
	return cmd
}
