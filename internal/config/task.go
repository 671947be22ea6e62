package config

import (
	"net"
	"os"
	"slices"
	"strings"
	"time"
)

// DefaultAgentTimeout bounds a trial unless the config says otherwise.
const DefaultAgentTimeout = 120 * time.Second

// A Task is something to ask of the agent. Its commands run in the config's folder.
type Task struct {
	Name, Prompt, Expect string
	// Turns is what the user says after Prompt, each once the agent has answered.
	Turns           []string
	Setup, Teardown [][]string
}

// Prompts returns what the user says in each turn.
func (t Task) Prompts() []string { return append([]string{t.Prompt}, t.Turns...) }

// Agent says how to launch the agent. Placeholders such as {prompt} are as written.
type Agent struct {
	Command, Env []string
	// Dir is where Command runs: cwd, or else the config's folder.
	Dir string
	// Answer is a gjson path into the agent's output, or "".
	Answer  string
	Timeout time.Duration
	// Listen is the one address of all trials, or "" if each has its own.
	Listen string
}

func (c *Config) readAgent(n node) {
	a := &Agent{Dir: c.Dir, Timeout: DefaultAgentTimeout}
	n.requires("command")
	lines, understood := n.fields(
		field{"command", "The program and its arguments; {prompt}, {mcp_config}, {mcp_url} and {trial_dir} are filled in", into(&a.Command, readCommand)},
		field{"timeout", "How long one trial may take; by default 120s", into(&a.Timeout, node.duration)},
		field{"answer", "A gjson path to the answer, where the agent prints JSON", into(&a.Answer, node.word)},
		field{"listen", "HOST:PORT on which all trials are served, for an agent that outlives them", into(&a.Listen, readAddress)},
		field{"env", "Variables for the agent, added to toolfault's own", func(n node) {
			var r serverReader
			r.readEnv(n.withPlaceholders())
			a.Env = r.server.Env
		}},
		field{"cwd", "Where the agent runs; by default this file's folder", func(n node) {
			a.Dir = c.resolvePath(new(serverReader).path(n.withPlaceholders()), os.LookupEnv)
		}},
	)
	if understood && lines["command"] == 0 {
		n.fail("agent needs a command")
	}
	c.Agent = a
}

func (c *Config) readTasks(n node) {
	names := map[string]int{}
	for _, item := range n.list() {
		var t Task
		var expect node
		item.requires("name")
		lines, understood := item.named("a task").fields(
			field{"name", "Unique; --task chooses by it", into(&t.Name, node.word)},
			field{"prompt", "What the agent is asked to do", into(&t.Prompt, node.text)},
			field{"turns", "A conversation: what the user says in each turn, after the prompt if there is one", into(&t.Turns, readTurns)},
			field{"expect", "A Starlark expression that is true when the task is done", func(n node) { expect, t.Expect = n, n.expression() }},
			field{"setup", "A command, or a list of commands, to run before each trial", into(&t.Setup, readCommands)},
			field{"teardown", "A command, or a list of commands, to run after each trial", into(&t.Teardown, readCommands)},
		)
		if understood && lines["name"] == 0 {
			item.fail("a task needs a name")
		}
		if first, repeated := names[t.Name]; repeated && t.Name != "" {
			item.fail("duplicate task name %q (also on line %d)", t.Name, first)
		}
		if t.Prompt == "" && len(t.Turns) > 0 {
			t.Prompt, t.Turns = t.Turns[0], t.Turns[1:]
		}
		c.compile(expect, "expect", t.Expect)
		names[t.Name], c.Tasks = item.line, append(c.Tasks, t)
	}
}

func readTurns(n node) (turns []string) {
	for _, item := range n.list() {
		clean := item.trackProblems()
		turn := item.named("a turn").text()
		if clean() && strings.TrimSpace(turn) == "" {
			item.fail("a turn is empty; give the user's words")
		}
		turns = append(turns, turn)
	}
	return turns
}

func readAddress(n node) string {
	address := n.word()
	if _, _, err := net.SplitHostPort(address); address != "" && err != nil {
		n.fail("listen is %q; expected HOST:PORT, such as 127.0.0.1:5005", address)
	}
	return address
}

// readCommand reads a command outside a server's entry, where variables don't expand.
func readCommand(n node) []string {
	if n.accepts(oneOrMany(new(textSchema()))) {
		return nil
	}
	var r serverReader
	r.readCommand(n.withPlaceholders(), node{})
	return r.server.Command
}

// readCommands reads one command or several. A list holds several if an item is itself a list, or if
// its first item is a whole command line and not just a program.
func readCommands(n node) (commands [][]string) {
	if n.accepts(oneOrMany(new(oneOrMany(new(textSchema()))))) {
		return nil
	}
	n = n.withPlaceholders()
	several := slices.ContainsFunc(n.items, func(item node) bool { return item.shape == list })
	if len(n.items) > 0 {
		first := trim(n.items[0].value)
		program, _, hasArguments := strings.Cut(first, " ")
		isSpacedPath := strings.ContainsAny(program, `/\`) && program[0] != '.' && isProgramPath(first)
		several = several || hasArguments && !isSpacedPath
	}
	if n.shape == list && (several || len(n.items) == 0) {
		for _, item := range n.list() {
			commands = append(commands, readCommand(item))
		}
		return commands
	}
	return [][]string{readCommand(n)}
}

// withPlaceholders turns back into text each unquoted {prompt}, which YAML takes for a mapping.
func (n node) withPlaceholders() node { return n.mapValues(placeholderAsText) }

func placeholderAsText(n node) node {
	if len(n.entries) == 1 && n.entries[0].value.shape == absent {
		if name := n.entries[0].key.value; slices.Contains([]string{"prompt", "prompt_json", "messages_json", "conversation_id", "trial_dir", "mcp_config", "mcp_url"}, name) {
			n.shape, n.value, n.entries = scalar, "{"+name+"}", nil
		}
	}
	return n
}
