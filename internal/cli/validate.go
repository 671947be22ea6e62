package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/config/check"
	"github.com/toolfault/toolfault/internal/ui/term"
)

func newValidateCommand() *cobra.Command {
	var (
		source                  sourceFlags
		asJSON, connect, schema bool
	)
	cmd := &cobra.Command{
		Use:   "validate [FILE] [flags] [-- COMMAND [ARG...]]",
		Short: "Check a config file, and with --test-connection that it fits the real servers",
		Long: `Check a config file, and report every problem with its line.

With --test-connection, connect to each server and report the scenarios and tool settings that
name no real tool. No tool is called. Name servers that aren't in the file with --from, --client,
--url or a command.

Exit codes: 0 if the file is fine, 2 if it has problems, 3 if a server gave no answer.`,
		Example: `  toolfault validate
  toolfault validate --test-connection --from .mcp.json
  toolfault validate --schema > toolfault.schema.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if schema {
				_, err := cmd.OutOrStdout().Write(config.Schema())
				return err
			}
			command, err := validateArguments(cmd, &source, args, connect)
			if err != nil {
				return err
			}
			v, err := validate(cmd, &source, command, connect)
			if err != nil {
				return err
			}
			for _, server := range v.Servers {
				cmd.PrintErr(server.Log)
			}
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), v)
			} else {
				err = writeValidation(cmd.OutOrStdout(), cmd.ErrOrStderr(), v)
			}
			switch {
			case err != nil || v.Valid:
				return err
			case len(v.Problems) > 0:
				return exitError{code: exitUsage}
			}
			return exitError{code: exitNoVerdict}
		},
	}
	source.bind(cmd)
	source.bindAgentBreak(cmd, config.AgentBreakFiles{})
	flags := cmd.Flags()
	flags.SetInterspersed(true) // the first word here is a file, not a command
	flags.BoolVar(&connect, "test-connection", false, "connect to the servers, and check the file against their tools")
	flags.BoolVar(&asJSON, "json", false, "print the result as JSON")
	flags.BoolVar(&schema, "schema", false, "print the JSON Schema of a config file, for editors")
	return cmd
}

func validateArguments(cmd *cobra.Command, source *sourceFlags, args []string, connect bool) (command []string, err error) {
	args, command = splitAtDash(cmd, args)
	if len(args) > 1 || len(args) == 1 && source.config != "" {
		return nil, errors.New(`validate checks one file; a server's command goes after "--"`)
	} else if len(args) == 1 {
		source.config = args[0]
	}
	if _, err := config.Load(source.config); err != nil && agents.IsClientConfig(source.config) {
		return nil, fmt.Errorf("%s is an agent's MCP config, not toolfault's; to check toolfault.yaml against its servers, use --test-connection --from %[1]s", source.config)
	}
	if !connect && (source.given(command) || source.fromClient()) {
		return nil, errors.New("a server is of use only with --test-connection; add it")
	}
	return command, source.checkFlags(command)
}

func validate(cmd *cobra.Command, source *sourceFlags, command []string, connect bool) (check.Validation, error) {
	cfg, err := source.load(cmd, command)
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return check.Invalid(problems), nil
	} else if err != nil {
		return check.Validation{}, err
	} else if cfg.Path == "" {
		return check.Validation{}, errors.New("there is no toolfault.yaml here; write one with 'toolfault init', or name a file")
	}
	opts := check.Options{Connect: connect, Only: source.server}
	if source.given(command) || source.fromClient() {
		opts.Named = func() ([]check.Target, error) {
			targets, err := source.targets(cmd, cfg, command)
			isConfigured := source.server != "" && !source.fromClient()
			if err != nil && isConfigured && check.EnvironmentProblems(cfg, source.server) != nil {
				return nil, nil // Validate reports these, each with its line
			}
			return targets, err
		}
	}
	return source.checker(cmd).Validate(cmd.Context(), cfg, opts)
}

func writeValidation(out, errOut io.Writer, v check.Validation) error {
	var problems, summary strings.Builder
	for _, w := range v.Warnings {
		fmt.Fprintln(&problems, warningLine(w))
	}
	for _, p := range v.Problems {
		fmt.Fprintln(&problems, term.Clean(p.String()))
	}
	for _, s := range v.Servers {
		switch name := term.Clean(s.Name); {
		case s.Error != "":
			fmt.Fprintf(&problems, "toolfault: no answer from %s, so the scenarios that it may serve are unchecked: %s\n", name, term.Clean(s.Error))
		case s.Unchecked != "":
			fmt.Fprintf(&problems, "toolfault: warning: the scenarios that %s may serve are unchecked: %s\n", name, term.Clean(s.Unchecked))
		case s.Tools != nil:
			fmt.Fprintf(&summary, "%s: connected, %s\n", name, term.Count(*s.Tools, "tool"))
		}
	}
	if v.Model != nil && v.Model.Error != "" {
		fmt.Fprintf(&problems, "toolfault: the model's upstream failed: %s\n", term.Clean(v.Model.Error))
	} else if v.Model != nil {
		summary.WriteString("llm: connected\n")
	}
	if v.Valid {
		fmt.Fprintf(&summary, "%s is valid: %s, %s\n", v.File, term.Count(len(v.Servers), "server"), term.Count(len(v.Scenarios), "scenario"))
	}
	_, err := io.WriteString(out, summary.String())
	_, stderrErr := io.WriteString(errOut, problems.String())
	return errors.Join(err, stderrErr)
}
