package cli

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/agents"
	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/score/propose"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// A completion starts no server and writes nothing. What it can't read, it doesn't offer.

// completeFlags registers completions for the flags of cmd and its subcommands. It runs only
// when a shell asks, so that no other launch pays for it.
func completeFlags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, valuesOf(flag)) // it fails only for a flag that has them
	})
	for _, sub := range cmd.Commands() {
		completeFlags(sub)
	}
}

// valuesOf chooses a completion by the flag's name, or else by the placeholder in its help.
func valuesOf(flag *pflag.Flag) cobra.CompletionFunc {
	switch flag.Name {
	case "preset":
		return offer(presetChoices)
	case "fault":
		return completeFault
	case "guard":
		return offerWords(guard.Names()...)
	case "kinds":
		return completeKinds
	case "server":
		return offer(serverChoices)
	case "task":
		return offer(taskChoices)
	case "scenario":
		return offer(scenarioChoices)
	case "client":
		return offerWords(agents.Names()...)
	case "finding":
		return offerWords(config.QueryKinds()...)
	case "profile":
		return offerWords(slices.Sorted(maps.Keys(profiles()))...)
	case "transport":
		return offerWords("http", "sse")
	case "format":
		return offerWords("html", "markdown")
	}
	switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
	case "RUN":
		return completeRuns
	case "FILE":
		return completeFiles
	case "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

// A choice is a word to offer, and its description.
type choice struct{ word, about string }

// matching returns the choices that start with typed, except those with control characters.
func matching(choices []choice, typed string) (completions []cobra.Completion) {
	const maxDescription = 100
	seen := map[string]bool{"": true}
	for _, c := range choices {
		if strings.HasPrefix(c.word, typed) && !seen[c.word] && term.Clean(c.word) == c.word {
			seen[c.word] = true
			completions = append(completions, cobra.CompletionWithDesc(c.word, term.Clip(c.about, maxDescription)))
		}
	}
	return completions
}

func offer(choices func(cmd *cobra.Command, args []string) []choice) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return matching(choices(cmd, args), typed), cobra.ShellCompDirectiveNoFileComp
	}
}

func offerWords(words ...string) cobra.CompletionFunc {
	return offer(func(*cobra.Command, []string) (choices []choice) {
		for _, word := range words {
			choices = append(choices, choice{word: word})
		}
		return choices
	})
}

// forFirst completes the first n arguments with first, and the others with rest.
func forFirst(n int, first, rest cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) < n {
			return first(cmd, args, typed)
		}
		return rest(cmd, args, typed)
	}
}

func completeFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func flagValue(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

func configOrEmpty(cmd *cobra.Command) *config.Config {
	cfg, err := config.Load(flagValue(cmd, "config"))
	if err != nil {
		return &config.Config{}
	}
	return cfg
}

func presetChoices(*cobra.Command, []string) (choices []choice) {
	for _, p := range faults.Presets() {
		choices = append(choices, choice{p.Name, p.Summary})
	}
	return choices
}

func kindChoices(prefix string) (choices []choice) {
	for _, k := range faults.Kinds() {
		choices = append(choices, choice{prefix + k.Name, k.Summary})
	}
	return choices
}

func faultSubjectChoices(cmd *cobra.Command, args []string) []choice {
	return append(kindChoices(""), presetChoices(cmd, args)...)
}

// completeFault offers kinds and, after a colon, the tools that the config names.
func completeFault(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	kind, _, aimed := strings.Cut(typed, ":")
	if !aimed {
		return matching(kindChoices(""), typed), cobra.ShellCompDirectiveNoFileComp
	}
	cfg, tools := configOrEmpty(cmd), []string{string(call.LLMChat)}
	for _, server := range cfg.Servers {
		tools = slices.AppendSeq(tools, maps.Keys(server.Tools))
	}
	for _, scenario := range cfg.Scenarios {
		tools = append(tools, scenario.Match.ToolName)
	}
	var choices []choice
	for _, tool := range slices.Sorted(slices.Values(tools)) {
		if _, err := config.ParseFaultFlag(kind + ":" + tool); err == nil {
			choices = append(choices, choice{word: kind + ":" + tool})
		}
	}
	return matching(choices, typed), cobra.ShellCompDirectiveNoFileComp
}

func completeKinds(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return matching(kindChoices(typed[:strings.LastIndex(typed, ",")+1]), typed), cobra.ShellCompDirectiveNoFileComp
}

// serverChoices are those of the agent's MCP config where the command works on one, and else the config's.
func serverChoices(cmd *cobra.Command, args []string) (choices []choice) {
	file, client := flagValue(cmd, "from"), flagValue(cmd, "client")
	registers := cmd.Name() == "register" || cmd.Name() == "unregister"
	if registers {
		file = strings.Join(args, "")
	}
	if !registers && file == "" && client == "" {
		for _, server := range configOrEmpty(cmd).Servers {
			choices = append(choices, choice{word: server.Name})
		}
		return choices
	}
	path, err := agents.Locate(file, client, ".", os.LookupEnv)
	if err != nil {
		return nil
	}
	entries, _ := agents.Servers(path, os.LookupEnv)
	for _, entry := range entries {
		choices = append(choices, choice{word: entry.Name})
	}
	return choices
}

func taskChoices(cmd *cobra.Command, _ []string) (choices []choice) {
	for _, task := range configOrEmpty(cmd).Tasks {
		choices = append(choices, choice{task.Name, task.Prompt})
	}
	return choices
}

func scenarioChoices(cmd *cobra.Command, _ []string) (choices []choice) {
	for _, scenario := range configOrEmpty(cmd).Scenarios {
		choices = append(choices, choice{scenario.Name, scenario.Summary})
		for _, tag := range scenario.Tags {
			choices = append(choices, choice{tag, "a tag"})
		}
	}
	return choices
}

// candidateChoices are those that suggest last listed, less the ones that are decided or typed.
func candidateChoices(cmd *cobra.Command, args []string) (choices []choice) {
	cfg := configOrEmpty(cmd)
	for _, c := range propose.Undecided(propose.Shown(cmp.Or(cfg.File(), defaultConfig)), cfg.Invariants) {
		if !slices.Contains(args, c.ID) {
			choices = append(choices, choice{c.ID, c.Statement})
		}
	}
	return choices
}
