package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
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
			v := validation{Problems: config.Problems{}, Warnings: config.Problems{}}
			if err := v.run(cmd, &source, command, connect); err != nil {
				return err
			}
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), v)
			} else {
				err = v.write(cmd.OutOrStdout(), cmd.ErrOrStderr())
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
	if _, err := config.Load(source.config); err != nil && isClientFile(source.config) {
		return nil, fmt.Errorf("%s is an agent's MCP config, not toolfault's; to check toolfault.yaml against its servers, use --test-connection --from %[1]s", source.config)
	}
	if !connect && (source.given(command) || source.fromClient()) {
		return nil, errors.New("a server is of use only with --test-connection; add it")
	}
	return command, source.check(command)
}

// A validation is the result of validate. Valid means no problem, and an answer from each server asked.
type validation struct {
	File      string          `json:"file"`
	Valid     bool            `json:"valid"`
	Problems  config.Problems `json:"problems"`
	Warnings  config.Problems `json:"warnings"`
	Servers   []checkedServer `json:"servers,omitempty"`
	Model     *checkedServer  `json:"model,omitempty"`
	Scenarios []string        `json:"scenarios,omitempty"`
}

type checkedServer struct {
	Name string `json:"name"`
	// Tools is nil for a server that wasn't asked, or didn't answer.
	Tools *int   `json:"tools,omitempty"`
	Error string `json:"error,omitempty"`
	// Unchecked says why the file may name tools of it that don't exist.
	Unchecked string `json:"unchecked,omitempty"`
}

func (v *validation) run(cmd *cobra.Command, source *sourceFlags, command []string, connect bool) error {
	cfg, err := source.load(cmd, command)
	if problems, ok := errors.AsType[config.Problems](err); ok {
		v.File, v.Problems = problems[0].File, problems
		return nil
	} else if err != nil {
		return err
	} else if cfg.Path == "" {
		return errors.New("there is no toolfault.yaml here; write one with 'toolfault init', or name a file")
	}
	v.File, v.Warnings = cfg.File(), append(v.Warnings, cfg.Warnings...)
	v.checkRegistry(cfg)
	for _, s := range cfg.Scenarios {
		v.Scenarios = append(v.Scenarios, s.Name)
	}
	if err := v.checkModel(cmd, source, cfg, connect); err != nil {
		return err
	}
	// An AgentBreak project may have nothing but mocks, and then there is nothing to connect to.
	nothingReal := cfg.AgentBreak != nil && (len(cfg.Servers) == 0 || cfg.Servers[0].Mock != "") || len(cfg.Servers) == 0 && proxiesModel(cfg)
	if connect && (!nothingReal || source.given(command) || source.fromClient()) {
		err = v.connect(cmd, source, cfg, command)
	} else {
		for _, s := range cfg.Servers {
			v.Servers = append(v.Servers, checkedServer{Name: s.Name})
			v.Warnings = append(v.Warnings, environmentProblems(cfg, s.Name)...)
		}
	}
	slices.SortStableFunc(v.Problems, func(a, b config.Problem) int { return a.Line - b.Line })
	v.Valid = len(v.Problems) == 0 && (v.Model == nil || v.Model.Error == "") && !slices.ContainsFunc(v.Servers, func(s checkedServer) bool { return s.Error != "" })
	return err
}

// environmentProblems finds what a server lacks here, and may well have where the agent runs.
func environmentProblems(cfg *config.Config, name string) config.Problems {
	entry, err := cfg.Server(name, os.LookupEnv)
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return problems
	}
	if _, _, err := entry.Auth.Authorizer(os.Getenv); err != nil {
		return config.Problems{cfg.ServerProblem(name, fmt.Sprintf("server %q: %v", name, err), "auth")}
	}
	return nil
}

func (v *validation) connect(cmd *cobra.Command, source *sourceFlags, cfg *config.Config, command []string) (err error) {
	var targets []target
	if source.given(command) || source.fromClient() {
		if targets, err = source.targets(cfg, command); err != nil && source.server != "" && !source.fromClient() && environmentProblems(cfg, source.server) != nil {
			targets = nil // reported below, with its line
		} else if err != nil {
			return err
		}
	} else if len(cfg.Servers) == 0 {
		return fmt.Errorf("%s has no servers to connect to; name them with --from FILE, --client NAME, --url URL or -- COMMAND", cfg.File())
	}
	named := len(targets)
	for _, s := range cfg.Servers {
		if slices.ContainsFunc(targets, func(t target) bool { return t.entry.Name == s.Name }) {
			continue
		}
		t := source.configured(cfg, s.Name)
		backsUpChosen := func(c config.Server) bool {
			return c.Name == source.server && c.Fallback != nil && c.Fallback.Server == s.Name
		}
		t.unchosen = source.server != "" && source.server != s.Name && !slices.ContainsFunc(cfg.Servers, backsUpChosen)
		if lacking := environmentProblems(cfg, s.Name); t.err != nil && !t.unchosen && lacking != nil {
			v.Problems = append(v.Problems, lacking...)
			t.skipped = "its variables need setting"
		}
		targets = append(targets, t)
	}
	source.reach(cmd, targets)

	var servers []config.RealServer
	for i, t := range targets {
		cmd.PrintErr(t.log)
		checked := checkServer(t)
		known := config.RealServer{Name: checked.Name}
		// Like a secondary, a disabled server can serve only the scenarios that name it.
		known.Secondary = i >= named && !slices.Contains(cfg.Offered(), known.Name) || strings.Contains(t.skipped, "disabled")
		if checked.Unchecked == "" {
			known.Offer = t.offer
		}
		v.Servers, servers = append(v.Servers, checked), append(servers, known)
	}
	if !slices.ContainsFunc(targets, func(t target) bool { return t.offer != nil || t.err != nil }) {
		for i := range v.Servers {
			v.Servers[i].Error = v.Servers[i].Unchecked // with nothing tested, nothing has passed
		}
	}
	v.Problems = append(v.Problems, cfg.Misfits(servers)...)
	return nil
}

func checkServer(t target) checkedServer {
	checked := checkedServer{Name: t.entry.Name}
	switch {
	case t.unchosen:
		checked.Unchecked = "--server names another"
	case t.skipped != "":
		checked.Unchecked = t.skipped
	case t.err != nil:
		checked.Error = t.err.Error()
	default:
		checked.Tools, checked.Unchecked = new(len(t.offer.Tools)), strings.Join(t.offer.Warnings, "; ")
	}
	return checked
}

func (v validation) write(out, errOut io.Writer) error {
	var trouble, summary strings.Builder
	for _, w := range v.Warnings {
		fmt.Fprintln(&trouble, warningLine(w))
	}
	for _, p := range v.Problems {
		fmt.Fprintln(&trouble, term.Clean(p.String()))
	}
	for _, s := range v.Servers {
		switch name := term.Clean(s.Name); {
		case s.Error != "":
			fmt.Fprintf(&trouble, "toolfault: no answer from %s, so the scenarios that it may serve are unchecked: %s\n", name, term.Clean(s.Error))
		case s.Unchecked != "":
			fmt.Fprintf(&trouble, "toolfault: warning: the scenarios that %s may serve are unchecked: %s\n", name, term.Clean(s.Unchecked))
		case s.Tools != nil:
			fmt.Fprintf(&summary, "%s: connected, %s\n", name, term.Count(*s.Tools, "tool"))
		}
	}
	if v.Model != nil && v.Model.Error != "" {
		fmt.Fprintf(&trouble, "toolfault: the model's upstream failed: %s\n", term.Clean(v.Model.Error))
	} else if v.Model != nil {
		summary.WriteString("llm: connected\n")
	}
	if v.Valid {
		fmt.Fprintf(&summary, "%s is valid: %s, %s\n", v.File, term.Count(len(v.Servers), "server"), term.Count(len(v.Scenarios), "scenario"))
	}
	_, err := io.WriteString(out, summary.String())
	_, errTrouble := io.WriteString(errOut, trouble.String())
	return errors.Join(err, errTrouble)
}
