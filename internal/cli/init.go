package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/config/check"
	"github.com/toolfault/toolfault/internal/config/starter"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/ui/term"
)

const defaultConfig = "toolfault.yaml"

func newInitCommand() *cobra.Command {
	source := sourceFlags{expanded: map[string]string{}}
	var output string
	cmd := &cobra.Command{
		Use:   "init [flags] [-- COMMAND [ARG...] | --url URL | --from FILE | --client NAME]",
		Short: "Write a toolfault.yaml with scenarios for your servers' tools",
		Long: `Write a toolfault.yaml with your servers and a few scenarios for their tools. No tool is called,
no file is overwritten, and values that may be secret become ${VARIABLES}.

With no server named it uses the project's MCP config, if there is exactly one.
Otherwise it writes scenarios that fit any server, and sets up the mock model with the preset standard.
In an AgentBreak project it writes nothing, unless -o names a file.`,
		Example: `  toolfault init
  toolfault init -- npx -y @modelcontextprotocol/server-memory
  toolfault init --from .mcp.json --server github -o -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			command, err := source.takeFileArgument(cmd, args)
			if err != nil {
				return err
			}
			// A --config that doesn't exist yet can only mean the file to write.
			if _, err := os.Lstat(source.config); output == "" && source.config != "" && (err != nil || source.server == "") {
				output, source.config = source.config, ""
			}
			if output == "" && agentbreak.IsProject() {
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "Nothing was written: 'toolfault serve' works on the files in %s as they are.\nTo start a config that takes their place, run 'toolfault init -o %s'.\n", agentbreak.Folder, defaultConfig)
				return err
			}
			output = cmp.Or(output, defaultConfig)
			if err := refuseExisting(output); err != nil {
				return err
			}
			servers, err := discoverServers(cmd, &source, command)
			if err != nil {
				return err
			}
			dir, err := filepath.Abs(filepath.Dir(output))
			if err != nil {
				return err
			}
			file := starter.Write(servers, starter.Options{Dir: dir, Expanded: source.expanded})
			if output == "-" {
				_, err := cmd.OutOrStdout().Write(file.Text)
				return err
			}
			if err := fileio.Create(output, file.Text); errors.Is(err, fs.ErrExist) {
				return alreadyThere(output)
			} else if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), nextSteps(output, file, servers, source.fromClient()))
			return err
		},
	}
	source.bind(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, or with - to stdout (default toolfault.yaml)")
	return cmd
}

func refuseExisting(output string) error {
	taken := []string{output}
	if filepath.Base(output) == defaultConfig {
		taken = append(taken, strings.TrimSuffix(output, "yaml")+"yml") // with both there, neither would load
	}
	for _, path := range taken {
		if _, err := os.Lstat(path); err == nil && output != "-" {
			return alreadyThere(path)
		}
	}
	return nil
}

func alreadyThere(path string) error {
	return fmt.Errorf("%s already exists, and init overwrites nothing; name another file with -o FILE, or print with -o -", path)
}

// discoverServers leaves out a server that doesn't answer, unless none does.
func discoverServers(cmd *cobra.Command, source *sourceFlags, command []string) (servers []starter.Server, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	cfg := &config.Config{}
	if source.server != "" && !source.fromClient() || len(command) > 0 {
		if cfg, err = source.load(cmd, command); err != nil {
			return nil, err
		}
	}
	unnamed := len(command) == 0 && !source.remote.hasURL() && !source.fromClient() && len(cfg.Servers) == 0
	if unnamed {
		if source.from, err = agents.Locate("", "", dir, os.LookupEnv); err != nil && source.server != "" {
			return nil, err
		} else if err != nil {
			cmd.PrintErrln("toolfault: no server is named, so the scenarios are general; to fit them to your tools, give --from FILE, --client NAME, --url URL or -- COMMAND")
			if choice, ok := errors.AsType[*agents.ChoiceError](err); ok {
				cmd.PrintErrln("toolfault: these agents' configs could be used:")
				for _, found := range choice.Configs {
					cmd.PrintErrf("  --from %s  # %s\n", term.ShellWord(found.Path), found.Client)
				}
			}
			return nil, nil
		}
		cmd.PrintErrln("toolfault: using the servers in", source.from)
	}
	targets, err := source.targets(cmd, cfg, command)
	if err != nil {
		return nil, err
	}
	targets = check.WithoutExcluded(targets)
	source.checker(cmd).Reach(cmd.Context(), targets)
	answered, failed := printUnanswered(cmd, "left out", targets)
	if len(answered) == 0 && (failed > 0 || !unnamed) {
		return nil, noVerdict(errors.New("no server answered, so nothing was written"))
	}
	for _, t := range answered {
		server := starter.Server{Server: t.Entry, Listed: t.Inspection().ListedTools()}
		if !filepath.IsAbs(server.Dir) {
			server.Dir = filepath.Join(dir, server.Dir)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func nextSteps(output string, file starter.File, servers []starter.Server, fromClient bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Wrote %s with %s and %s.\n", output, term.Count(len(servers), "server"), term.Count(file.Scenarios, "scenario"))
	if len(file.Variables) > 0 {
		fmt.Fprintf(&text, "Values that may be secret were not copied. Set these variables to use its servers: %s\n", strings.Join(file.Variables, ", "))
	}
	flag := ""
	if output != defaultConfig {
		flag = " --config " + term.ShellWord(output)
	}
	validate, wrap := "validate"+flag, "wrap"+flag+" -- COMMAND"
	if len(servers) > 0 {
		validate, wrap = validate+" --test-connection", "wrap"+flag+" --server "+term.ShellWord(servers[0].Name)
	}
	steps := [][2]string{{validate, "check it after an edit"}, {"register" + flag, "put the faults into your agent's MCP config"}, {"log", "see what really happened"}}
	if !fromClient && len(servers) > 0 {
		steps[1] = [2]string{wrap, "have your agent launch this in place of the server"}
	}
	steps = append(steps, [2]string{"explore" + flag + " -- AGENT {mcp_config}", "or break each call of an agent that runs as a command"})
	if len(servers) == 0 {
		text.WriteString("It sets up a mock model, which run and explore also give to your agent. For a real model, edit or remove the llm block.\n")
		steps = append(steps, [2]string{"serve" + flag, "or serve the mock model, with faults, on port 5005"})
	}
	text.WriteString("\nNext:\n")
	for _, step := range steps {
		fmt.Fprintf(&text, "  toolfault %-*s  # %s\n", max(len(steps[0][0]), len(steps[1][0]), len(steps[3][0])), step[0], step[1])
	}
	return text.String()
}
