package trace

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/timestamp"
)

// These are Codex's own tools that change nothing outside the session.
const codexReaders = "update_plan view_image web_search tool_search read_file list_dir grep_files request_user_input wait wait_agent " +
	"list_mcp_resources list_mcp_resource_templates read_mcp_resource"

// isCodex knows a line of a rollout file, of the older form with no payload, and of `codex exec --json`.
func isCodex(value gjson.Result) bool {
	kind := value.Get("type").Str
	return names.Among(kind, "session_meta response_item event_msg") && value.Get("payload").IsObject() ||
		value.Get("record_type").Str == "state" || names.Among(kind, "thread.started item.started item.completed")
}

func readCodex(values []gjson.Result) []part {
	p := partOf("1", transcriptOf(values))
	byID := map[string]int{}
	for i := range p.uses {
		byID[p.uses[i].ID] = i
		p.uses[i].readCodexOutput()
	}
	for _, line := range values {
		if line.Get("type").Str == "session_meta" {
			p.id = cmp.Or(line.Get("payload.id").Str, p.id)
		}
		reported, found := codexEvent(line)
		if !found {
			continue
		}
		i, known := byID[reported.ID]
		if !known || reported.ID == "" {
			i, p.uses = len(p.uses), append(p.uses, reported)
		} else if !p.uses[i].Start.IsZero() {
			reported.Start = p.uses[i].Start
		}
		reported.effect = cmp.Or(reported.effect, p.uses[i].effect)
		p.uses[i], byID[reported.ID] = reported, i
		if line.Get("type").Str == "item.completed" {
			delete(byID, reported.ID) // a resumed run numbers its items from 0 again
		}
	}
	for i := range p.uses {
		p.uses[i].describeCodexTool()
	}
	sortByStart(p.uses)
	return []part{p}
}

func (u *use) describeCodexTool() {
	if u.Server != "" || strings.HasPrefix(u.Name, mcpPrefix) {
		return
	}
	// Before it took up the prefix, Codex named a server's tool server__tool.
	if server, tool, found := strings.Cut(u.Name, "__"); found && server != "" && tool != "" {
		u.Server, u.Name = server, tool
		return
	}
	u.Server, u.delegates = "codex", u.Name == "spawn_agent"
	if names.Among(u.Name, codexReaders) || u.Name == "write_stdin" && unquoted(u.Arguments).Get("chars").Str == "" {
		u.write = new(false)
	}
}

var (
	// codexTiming is all that Codex puts before an MCP tool's output.
	codexTiming = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Wall time: [\d.]+ seconds\nOutput:\n?`) })
	codexExit   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:Chunk ID|Wall time): .*\n)*(?:Exit code: |Process exited with code )(-?\d+)\n`)
	})
	codexAbort = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:Wall time: .*\n)?aborted(?: by user.*)?$`) })
)

// readCodexOutput finds the outcome in an output's text, since a rollout has no field for it.
func (u *use) readCodexOutput() {
	if items := u.Output.Array(); u.Output.IsArray() && len(items) > 0 && codexTiming().ReplaceAllString(items[0].Get("text").Str+"\n", "") == "" {
		u.Output = listOf(items[1:])
	} else if header := codexTiming().FindString(u.Output.Str); header != "" {
		u.Output = jsonOf(u.Output.Str[len(header):])
	}
	text, exit := u.Output.Str, unquoted(u.Output).Get("metadata.exit_code").Raw
	if found := codexExit().FindStringSubmatch(text); found != nil {
		exit = found[1]
	}
	switch {
	case exit != "":
		u.Succeeded, u.Failed = exit == "0", exit != "0"
	case codexAbort().MatchString(text):
		u.Failed, u.effect = true, call.Unknown
	case strings.HasSuffix(text, "rejected by user"), strings.Contains(text, "user rejected MCP tool call"), strings.Contains(text, "user cancelled MCP tool call"):
		u.Failed, u.effect = true, call.NotRun
	}
}

// codexEvent reads a report of a call. That of an MCP tool has the server's whole result, and is all
// that the log has of a call that the model made from a script.
func codexEvent(line gjson.Result) (u use, found bool) {
	event := firstOf(line, "payload", "@this")
	item := event.Get("item")
	u.ToolUse = answer.ToolUse{ID: cmp.Or(event.Get("call_id").Str, item.Get("id").Str)}
	u.End, _ = timestamp.Parse(line.Get("timestamp"))
	status := item.Get("status").Str
	u.Answered, u.Failed = status == "completed" || status == "failed" || status == "declined", status == "failed" || status == "declined"
	if status == "declined" {
		u.effect = call.NotRun
	}
	switch cmp.Or(firstOf(item, "type", "item_type").Str, event.Get("type").Str) {
	case "mcp_tool_call_end":
		item = event.Get("invocation")
		u.Server, u.Name, u.Arguments = item.Get("server").Str, item.Get("tool").Str, item.Get("arguments")
		u.Answered, u.Failed, u.Output = true, event.Get("result.Err").Exists(), firstOf(event, "result.Err", "result.Ok")
	case "mcp_tool_call", "McpToolCall":
		u.Server, u.Name, u.Arguments = item.Get("server").Str, item.Get("tool").Str, item.Get("arguments")
		u.Output = firstOf(item, "error.message", "result")
	case "command_execution":
		u.Name, u.Arguments, u.Output, u.Succeeded = "command_execution", item.Get("{command}"), item.Get("aggregated_output"), u.Answered && !u.Failed
	case "file_change":
		u.Name, u.Arguments, u.Output = "file_change", item.Get("{changes}"), item.Get("status")
	case "web_search":
		u.Name, u.Arguments, u.Answered = "web_search", item.Get("{query}"), true
	}
	if took := firstOf(event, "duration", "item.duration"); !u.End.IsZero() {
		u.Start = u.End.Add(-time.Duration(took.Get("secs").Int())*time.Second - time.Duration(took.Get("nanos").Int()))
	}
	return u, u.Name != ""
}
