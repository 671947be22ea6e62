package answer

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// readEvent reads what a CLI agent or the Responses API prints besides chat messages, and reports
// whether value was such an event. An event with a common type name must also have a second telltale
// field, so that an agent's own JSON is not mistaken for one.
func (t *transcript) readEvent(value gjson.Result) bool {
	if t.readClaudeCode(value) || t.readCodex(value) || t.readOpencode(value) || t.readGemini(value) {
		t.fromCLI = true
		return true
	}
	return t.readError(value) || t.readToolItem(value)
}

func (t *transcript) readClaudeCode(value gjson.Result) bool {
	if message := value.Get("message"); message.Get("role").Exists() {
		// These lines hold messages, but the words are a subagent's or the harness's.
		switch {
		case value.Get("isSidechain").Bool(), value.Get("parent_tool_use_id").Str != "":
			for block := range items(message.Get("content")) {
				if isToolCall(block) {
					t.readCall(block)
				}
			}
			t.uses.addResults(message.Get("content"), t.now)
		case value.Get("isMeta").Bool():
			t.addPrompt(textOf(message.Get("content")))
		case value.Get("isApiErrorMessage").Bool(), value.Get("error").Type == gjson.String:
			t.breakOff()
		case value.Get("isCompactSummary").Bool(), message.Get("model").Str == "<synthetic>":
		default:
			return false
		}
		return true
	}
	if !value.Get("subtype").Exists() {
		return false
	}
	switch value.Get("type").Str {
	case "system":
		return value.Get("session_id").Exists() || value.Get("sessionId").Exists()
	case "result":
		if !value.Get("is_error").Exists() && !value.Get("result").Exists() {
			return false
		}
		t.readClaudeResult(value)
		return true
	}
	return false
}

func (t *transcript) readClaudeResult(value gjson.Result) {
	structured, result := value.Get("structured_output"), value.Get("result").Str
	switch {
	case value.Get("is_error").Bool(), strings.HasPrefix(value.Get("subtype").Str, "error"):
		// The result is then the harness's error, which it may also have put in the agent's mouth.
		words := strings.TrimSuffix(t.text.String(), result)
		t.text.Reset()
		t.text.WriteString(words)
		t.breakOff()
	case structured.Type != gjson.Null:
		t.setFinalText(structured.Raw)
	default:
		// It is empty if the last message ended in a call.
		t.setFinalText(result)
	}
	t.endTurn()
}

func (t *transcript) readCodex(value gjson.Result) bool {
	switch event := value.Get("type").Str; event {
	case "thread.started", "turn.started":
		t.endTurn()
	case "turn.completed":
		t.turn.Unfinished = t.turn.Unfinished && t.turn.CallsBefore < len(t.Calls) // it got over any error
		t.endTurn()
	case "turn.failed":
		t.breakOff()
	case "item.updated":
	case "item.started", "item.completed":
		item := value.Get("item")
		switch firstOf(item, "type", "item_type").Str {
		case "agent_message", "assistant_message":
			if event == "item.completed" {
				t.addParagraph(item.Get("text").Str)
			}
		case "command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search":
			// A call is reported when it starts, when it ends, or both.
			if id := item.Get("id").Str; event == "item.started" || !t.started[id] {
				t.addCall(codexTool(item), gjson.Result{})
			}
			t.started[item.Get("id").Str] = event == "item.started"
		}
	default:
		return false
	}
	return true
}

func codexTool(item gjson.Result) string {
	if kind := firstOf(item, "type", "item_type").Str; kind != "mcp_tool_call" {
		return kind
	}
	return item.Get("tool").Str
}

// readOpencode reads the lines of `opencode run --format json`.
func (t *transcript) readOpencode(value gjson.Result) bool {
	part := value.Get("part")
	if !value.Get("sessionID").Exists() && !part.Get("type").Exists() {
		return false
	}
	switch event := value.Get("type").Str; {
	case event == "error":
		t.breakOff()
	case !part.IsObject():
		return false
	case event == "text":
		if !part.Get("synthetic").Bool() {
			t.addParagraph(part.Get("text").Str)
		}
	case event == "tool_use":
		t.addCall(part.Get("tool").Str, gjson.Result{})
	case event == "step_start":
		t.callsBeforeStep = len(t.Calls)
	case event == "step_finish":
		t.finishStep(part.Get("reason").Str)
	default:
		return event == "reasoning"
	}
	return true
}

func (t *transcript) finishStep(reason string) {
	switch {
	case reason == "tool-calls" && len(t.Calls) > t.callsBeforeStep:
		// A step's text may be printed after its calls, though the model wrote it first.
		t.turn.CallsBefore, t.turn.At = min(t.turn.CallsBefore, t.callsBeforeStep), time.Time{}
		t.breakOff()
	case reason == "stop" && !t.narration:
		t.endTurn()
	case reason == "length", reason == "error":
		t.breakOff()
	}
	t.callsBeforeStep = len(t.Calls)
}

func (t *transcript) readGemini(value gjson.Result) bool {
	switch value.Get("type").Str {
	case "init":
		if !value.Get("session_id").Exists() {
			return false
		}
		t.endTurn()
		return true
	case "result":
		status := value.Get("status").Str
		isGemini := (status == "success" || status == "error") && (t.fromCLI || value.Get("stats").IsObject() && value.Get("timestamp").Exists())
		if isGemini && status == "error" {
			t.breakOff()
		}
		return isGemini
	case "":
		response, failure := value.Get("response"), value.Get("error")
		isGemini := value.Get("stats.models").Exists() ||
			response.Type == gjson.String && value.Get("stats").IsObject() ||
			failure.Get("type").Exists() && (value.Get("session_id").Exists() || value.Get("@keys.#").Int() == 1)
		if isGemini {
			t.setFinalText(response.Str)
		}
		if isGemini && failure.IsObject() {
			t.breakOff()
		}
		return isGemini
	}
	return false
}

// readError reads the error event of Codex, Gemini CLI and the model APIs, which is not the agent's words.
func (t *transcript) readError(value gjson.Result) bool {
	if value.Get("type").Str != "error" || !value.Get("message").Exists() && !value.Get("error").IsObject() {
		return false
	}
	if value.Get("severity").Str != "warning" && !t.turnOver {
		t.breakOff()
	}
	return true
}

// readToolItem reads a call or a result that stands outside any message.
func (t *transcript) readToolItem(value gjson.Result) bool {
	switch {
	case value.Get("role").Exists():
		return false
	case isToolResult(value):
		t.uses.addResults(value, t.now)
		t.addResult("")
	case !isToolCall(value):
		return false
	case value.Get("subtype").Str != "completed": // some streams report a call's start and its end
		t.readCall(value)
	}
	return firstOf(value, "call_id", "tool_id", "server_label").Exists()
}
