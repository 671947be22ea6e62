package repro

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// A File is a reproducer that is yet to be written.
type File struct {
	// Title is the first line of its comment.
	Title string
	// Config gives the servers, the agent and the checks, as they are written there.
	Config *config.Config
	// Launch takes precedence over Config.
	Launch trial.Launch
	// Secrets are written as variables.
	Secrets redact.Secrets
	// Recorded names the servers to replay if Config has a Replay and no servers.
	Recorded []string
	Task     string
	// Requests are what the user says in each turn, for a task that neither Config nor Launch describes.
	Requests  []string
	Seed      int64
	Scenarios []faults.Scenario
	Finding   config.FindingQuery
	Seen      experiment.Rate
}

// HoldsPlaceholder reports whether a secret was taken out of a launch.
func HoldsPlaceholder(l trial.Launch) bool {
	return strings.Contains(strings.Join(l.Command, " ")+l.Prompt, redacted)
}

// Format returns the file's text, for saving at path.
func (f File) Format(path string) ([]byte, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	home := cmp.Or(f.Config.Dir, f.Launch.Dir, folder)
	var out bytes.Buffer
	secrets := newWithholder(f.Secrets, f.Config)
	section := func(comment, key string, value *yaml.Node) {
		if value == nil {
			return
		}
		if comment != "" {
			out.WriteString("\n# " + comment + "\n")
		}
		if !slices.Contains([]string{"version", "seed", "cwd", "reproduce", "scenarios", "redact"}, key) {
			secrets.withhold(value, "")
		}
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		err = errors.Join(err, encoder.Encode(setKey(nil, key, value)), encoder.Close())
	}
	section("", "version", plainNode("1"))
	section("", "seed", plainNode(strconv.FormatInt(f.Seed, 10)))
	if home != folder {
		section("Paths below start in this folder, and commands run there.", "cwd", stringNode(rebase(home, folder)))
	}
	if f.Finding.Kind != "" {
		sought, _ := json.Marshal(struct { // it holds only text and finite numbers
			config.FindingQuery
			Rate   float64 `json:"rate,omitempty"`
			Trials int     `json:"trials,omitempty"`
		}{f.Finding, f.Seen.Share, f.Seen.Trials})
		section("The finding to look for, and how often it showed.", "reproduce", fromJSON(sought, 0))
	}
	section("All are on at once. A schedule counts the calls that its scenario matches.", "scenarios", fromJSON(config.FormatScenarios(f.Scenarios...), 2))
	if f.Config.Replay != "" {
		section("The recording answers in the servers' place, so keep it with this file.", "servers", f.replayed(home))
	} else {
		section("Calls that no fault stops are real, unless their server has replay or mock.", "servers", f.Config.Excerpt("servers"))
	}
	if len(f.Config.Guards) > 0 {
		chosen, _ := json.Marshal(f.Config.Guards) // it holds only text
		section("Every server has these guards.", "guards", fromJSON(chosen, 0))
	}
	if agent := f.agent(home); agent != nil {
		section("A command after \"--\" replaces this one.", "agent", agent)
	} else {
		out.WriteString("\n# Say how to launch the agent, here or after \"--\".\n# agent:\n#   command: [python, agent.py, \"{mcp_config}\", \"{prompt}\"]\n")
	}
	task := f.Config.TaskExcerpt(f.Task)
	if task == nil || f.Launch.Prompt != "" {
		task = f.newTask()
	}
	section("What the agent is asked, and how it is checked.", "tasks", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{task}})
	for _, key := range []string{"llm", "probes", "invariants", "redact", "reader"} {
		section("", key, f.Config.Excerpt(key))
	}
	head := "# " + term.Clean(f.Title) + "\n# 'toolfault repro FILE' exits with 1 while the bug is there, and with 0 once it is fixed.\n"
	if variables := config.SecretVariables(out.String()); variables != nil {
		head += "# Its secrets were left out. Set these variables first: " + strings.Join(variables, ", ") + "\n"
	}
	return append([]byte(head), out.Bytes()...), err
}

func (f File) newTask() *yaml.Node {
	prompts := f.Requests
	if f.Launch.Prompt != "" || len(prompts) == 0 {
		prompts = []string{f.Launch.Prompt}
	}
	task := setKey(setKey(nil, "name", stringNode(f.Task)), "prompt", stringNode(prompts[0]))
	if len(prompts) == 1 {
		return task
	}
	turns := &yaml.Node{Kind: yaml.SequenceNode}
	for _, prompt := range prompts[1:] {
		turns.Content = append(turns.Content, stringNode(prompt))
	}
	return setKey(task, "turns", turns)
}

func (f File) replayed(home string) *yaml.Node {
	servers := f.Config.Excerpt("servers")
	if len(f.Config.Servers) == 0 {
		servers = &yaml.Node{Kind: yaml.MappingNode}
		for _, name := range f.Recorded {
			setKey(servers, name, setKey(nil, "replay", nil))
		}
	}
	for pair := range slices.Chunk(servers.Content, 2) {
		setKey(setKey(pair[1], "mock", nil), "replay", stringNode(rebase(f.Config.Replay, home)))
	}
	return servers
}

func (f File) agent(home string) *yaml.Node {
	agent, timeout := f.Config.Excerpt("agent"), config.DefaultAgentTimeout
	if f.Config.Agent != nil {
		timeout = f.Config.Agent.Timeout
	}
	if f.Launch.Command != nil {
		command := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, word := range f.Launch.Command {
			command.Content = append(command.Content, stringNode(word))
		}
		agent = setKey(setKey(agent, "command", command), "cwd", nil)
		if cmp.Or(f.Launch.Dir, home) != home {
			setKey(agent, "cwd", stringNode(rebase(f.Launch.Dir, home)))
		}
	}
	if agent != nil && cmp.Or(f.Launch.Timeout, timeout) != timeout {
		setKey(agent, "timeout", stringNode(f.Launch.Timeout.String()))
	}
	if agent != nil && f.Launch.Listen != "" {
		setKey(agent, "listen", stringNode(f.Launch.Listen))
	}
	return agent
}

// rebase writes a path from base where the two are likely to move together: if
// one holds the other, or they are in one repository. Otherwise it stays absolute.
func rebase(path, base string) string {
	relative, err := filepath.Rel(base, path)
	if err != nil {
		return path
	}
	shared := base
	for part := range strings.SplitSeq(filepath.ToSlash(relative), "/") {
		if part == ".." {
			shared = filepath.Dir(shared)
		}
	}
	switch {
	case shared == base:
		return "./" + filepath.ToSlash(relative)
	case shared == path || inRepository(shared):
		return filepath.ToSlash(relative)
	}
	return path
}

func inRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil || filepath.Dir(dir) != dir && inRepository(filepath.Dir(dir))
}

// setKey sets a key of a mapping, which it makes if that is nil. A nil value removes the key.
func setKey(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	if mapping == nil {
		mapping = &yaml.Node{Kind: yaml.MappingNode}
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			break
		}
	}
	if value != nil {
		mapping.Content = append(mapping.Content, stringNode(key), value)
	}
	return mapping
}

func plainNode(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// stringNode quotes all but plain words, since a bare value may be read as a number or a boolean.
func stringNode(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	needsQuotes := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	}
	if value == "" || unicode.IsDigit(rune(value[0])) || strings.ContainsFunc(value, needsQuotes) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// fromJSON converts a value, with what lies deeper than blockDepth on one line.
func fromJSON(value []byte, blockDepth int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode}
	switch value[0] {
	case '"':
		return stringNode(rawjson.Text(value))
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
	default:
		return plainNode(string(value))
	}
	if blockDepth <= 0 {
		n.Style = yaml.FlowStyle
	}
	rawjson.Members(value, func(key string, member []byte) {
		if n.Kind == yaml.MappingNode {
			n.Content = append(n.Content, stringNode(key))
		}
		n.Content = append(n.Content, fromJSON(member, blockDepth-1))
	})
	return n
}

// File returns the reproducer of an incident in the recording at run. The launch is redacted.
// If cfg has no servers, it is changed to replay that recording.
func (incident Incident) File(run string, cfg *config.Config, task string, launch trial.Launch) (File, error) {
	file := File{
		Title: "The real failures in " + filepath.Base(run) + ".", Config: cfg, Task: task, Seed: SeedOf(cfg),
		Recorded: incident.Servers, Scenarios: incident.Scenarios, Launch: trial.Launch{Timeout: launch.Timeout, Dir: launch.Dir, Listen: launch.Listen},
	}
	file.Secrets = append(config.Agent{Command: launch.Command}.Secrets(), cfg.Secrets()...)
	redactor, err := redact.New(cfg.Redact, file.Secrets.Values())
	if err != nil {
		return file, err
	}
	file.Launch.Prompt, file.Launch.Command = redactor.Text(launch.Prompt), redactor.Command(launch.Command)
	for _, request := range incident.Requests {
		// The words are a stranger's, and must not read a variable.
		file.Requests = append(file.Requests, strings.ReplaceAll(redactor.Text(request), "${", "$${"))
	}
	if len(cfg.Servers) == 0 {
		cfg.Replay = cmp.Or(cfg.Replay, run)
	}
	for i, s := range file.Scenarios {
		// Where it was recorded, the server may have had another name.
		if len(cfg.Servers) > 0 && !cfg.HasServer(s.Match.Server) {
			file.Scenarios[i].Match.Server = ""
		}
	}
	return file, nil
}

// SeedOf returns the config's seed, or 1, since a reproducer must not draw a new one.
func SeedOf(cfg *config.Config) int64 { return *cmp.Or(cfg.Seed, new(int64(1))) }
