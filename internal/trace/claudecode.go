package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
)

// These are Claude Code's own tools that change nothing outside the session.
const claudeReaders = "Read Glob Grep LS NotebookRead WebFetch WebSearch ToolSearch LSP BashOutput TaskOutput Skill AskUserQuestion " +
	"EnterPlanMode ExitPlanMode ListMcpResourcesTool ReadMcpResourceTool TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet"

// isClaudeCode knows a line of a session's log, and one that --output-format stream-json prints.
func isClaudeCode(value gjson.Result) bool {
	return value.Get("message.role").Exists() && names.Among(value.Get("type").Str, "user assistant") &&
		firstOf(value, "sessionId", "session_id", "uuid").Exists()
}

// readClaudeCode reads every branch of a session, since a rewind doesn't undo what a tool did.
func readClaudeCode(values []gjson.Result) []part {
	var id string
	seen := map[string]bool{}
	lines := slices.DeleteFunc(slices.Clone(values), func(line gjson.Result) bool {
		id = cmp.Or(id, firstOf(line, "sessionId", "session_id").Str)
		key := line.Get("uuid").Str + line.Get("message").Raw
		repeated := line.Get("uuid").Str != "" && seen[key] // a resumed session writes its lines again
		seen[key] = true
		return repeated
	})
	p := partOf(id, transcriptOf(lines))
	for i := range p.uses {
		u := &p.uses[i]
		if !strings.HasPrefix(u.Name, mcpPrefix) {
			u.Server = cmp.Or(u.Server, "claude-code")
		}
		if u.delegates = u.Name == "Task" || u.Name == "Agent"; names.Among(u.Name, claudeReaders) {
			u.write = new(false)
		}
		// It marks every error, so a file that begins with one is only data. A server's words may still report one.
		u.Succeeded = u.Answered && !u.Failed && !strings.HasPrefix(u.Name, mcpPrefix)
		if u.Failed {
			u.effect = claudeEffect(textOf(resultOf(u.Output)))
		}
	}
	return []part{p}
}

// claudeEffect reads the errors that Claude Code writes in a tool's place.
func claudeEffect(text string) call.Effect {
	switch {
	case strings.HasPrefix(text, "The user doesn't want to"), strings.HasPrefix(text, "Claude requested permissions"),
		strings.HasPrefix(text, "Permission to use"), strings.HasPrefix(text, "<tool_use_error>InputValidationError"):
		return call.NotRun
	case strings.Contains(text, "[Request interrupted by user"), strings.HasPrefix(text, "Interrupted by user"):
		return call.Unknown
	}
	return ""
}
