package answer

import "github.com/tidwall/gjson"

// readEvent reads what a CLI agent or the Responses API prints besides chat
// messages, and reports whether value was such an event. Each needs a second
// mark beside its type, so that an agent's own JSON is not taken for one.
func (t *transcript) readEvent(value gjson.Result) bool {
	return t.readClaudeCode(value) || t.readCodex(value) || t.readGemini(value) || t.readToolItem(value)
}

func (t *transcript) readClaudeCode(value gjson.Result) bool {
	if !value.Get("subtype").Exists() {
		return false
	}
	switch value.Get("type").Str {
	case "system":
		return !value.Get("message").IsObject()
	case "result":
		structured, result := value.Get("structured_output"), value.Get("result").Str
		switch {
		case value.Get("is_error").Bool():
			// The result is then the harness's error, not the agent's words.
			t.restart()
		case structured.Type != gjson.Null:
			t.conclude(structured.Raw)
		case result != "":
			t.conclude(result)
		}
		return true
	}
	return false
}

func (t *transcript) readCodex(value gjson.Result) bool {
	switch value.Get("type").Str {
	case "thread.started", "turn.started":
		t.restart()
		return true
	case "turn.completed", "turn.failed", "item.started", "item.updated":
		return true
	case "item.completed":
		switch item := value.Get("item"); item.Get("type").Str {
		case "agent_message":
			t.say(item.Get("text").Str)
		case "command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search":
			t.restart()
		}
		return true
	}
	return false
}

func (t *transcript) readGemini(value gjson.Result) bool {
	switch value.Get("type").Str {
	case "init":
		return value.Get("session_id").Exists()
	case "":
		response := value.Get("response")
		ours := value.Get("stats.models").Exists() || value.Get("session_id").Exists() && value.Get("error.type").Exists()
		if ours {
			t.conclude(response.Str)
		}
		return ours
	}
	return false
}

// readToolItem reads a call or a result that stands outside any message.
func (t *transcript) readToolItem(value gjson.Result) bool {
	if !isToolUse(value) || value.Get("role").Exists() {
		return false
	}
	t.restart()
	return value.Get("call_id").Exists() || value.Get("tool_id").Exists()
}
