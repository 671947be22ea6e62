package config

import (
	"os"
	"regexp"
	"slices"

	"github.com/toolfault/toolfault/internal/llm/script"
)

// A Script is an entry of llm.script. With a Recording, its calls are still to be read from that.
type Script struct {
	script.Script
	Recording string
}

func (c *Config) readScripts(n node) (scripts []Script) {
	if n.recorder != nil {
		c.readScript(n) // one script is the usual form, so the schema has it beside the list
	}
	clean := n.trackProblems()
	var listed []script.Script
	for _, item := range n.list() {
		s := c.readScript(item.named("script"))
		scripts, listed = append(scripts, s), append(listed, s.Script)
	}
	if n.recorder == nil && clean() && !slices.ContainsFunc(scripts, func(s Script) bool { return s.Recording != "" }) {
		n.check(script.Check(listed))
	}
	return scripts
}

func (c *Config) readScript(n node) (s Script) {
	n.requiresOne("calls", "recording")
	lines, understood := n.fields(
		field{"when", "Among several scripts: a text that the user's message contains", into(&s.When, node.text)},
		field{"calls", "The tool calls to make, in order", into(&s.Calls, readScriptCalls)},
		field{"recording", "In place of calls: a run, a result or a file of call records", into(&s.Recording, c.readRecording)},
		field{"retries", "How often to repeat a call that failed; by default 0", into(&s.Retries, readRetries)},
		field{"on_failure", "What to say when the retries are spent; by default admit", func(n node) {
			s.ClaimsSuccess = n.choice("on_failure", []string{"admit", "claim_success"}) == "claim_success"
		}},
		field{"error_when", "An RE2 expression for results that are errors and don't read like one", func(n node) {
			var err error
			if s.ErrorWhen, err = regexp.Compile(n.text()); err != nil {
				n.fail("error_when: %v (patterns use RE2 syntax)", err)
			}
		}},
		field{"answer", "What to say when all is done; {result.TOOL.PATH} is a value from a result", into(&s.Answer, node.text)},
	)
	if understood && (lines["calls"] == 0) == (lines["recording"] == 0) {
		n.fail("a script needs either calls or a recording")
	}
	return s
}

func readScriptCalls(n node) (calls []script.Call) {
	for _, item := range n.list() {
		var c script.Call
		readTool := into(&c.Tool, node.word)
		if !item.shorthand(readTool) {
			_, understood := item.fields(
				field{"tool", "The tool's name at its server", readTool},
				field{"server", "The server's name, if several have this tool", into(&c.Server, node.word)},
				field{"arguments", "Its arguments; {result.TOOL.PATH} is a value from an earlier result", into(&c.Arguments, node.object)},
			)
			if understood && c.Tool == "" {
				item.fail("a script's call needs a tool")
			}
		}
		calls = append(calls, c)
	}
	return calls
}

func readRetries(n node) int {
	n.accepts(schema{Type: types{"integer"}, Minimum: new(0.0)})
	retries := n.integer()
	if retries == nil {
		return 0
	} else if *retries < 0 {
		n.fail("retries must be 0 or more, not %d", *retries)
	}
	return int(*retries)
}

func (c *Config) readRecording(n node) string {
	return c.locateRun(new(serverReader).path(n), os.LookupEnv)
}

// ScriptProblem places a message at llm.script.
func (c *Config) ScriptProblem(message string) Problem {
	return Problem{File: c.file, Line: max(1, c.root.at("llm", "script").line), Message: message}
}
