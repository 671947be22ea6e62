package answer

import "github.com/tidwall/gjson"

// readEvent reads what a CLI agent or the Responses API prints besides chat messages, and reports
// whether value was such an event. An event with a common type name must also have a second telltale
// field, so that an agent's own JSON is not mistaken for one.
func (t *transcript) readEvent(value gjson.Result) bool {
	return t.readClaudeCode(value) || t.readCodex(value) || t.readGemini(value) || t.readToolItem(value)
}

func (t *transcript) readClaudeCode(value gjson.Result) bool {
	if value.Get("message.role").Exists() {
		// These lines hold messages, but the words are a subagent's or the harness's.
		return value.Get("isSidechain").Bool() || value.Get("parent_tool_use_id").Str != "" ||
			value.Get("isCompactSummary").Bool() || value.Get("isApiErrorMessage").Bool() ||
			value.Get("message.model").Str == "<synthetic>"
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
		structured, result := value.Get("structured_output"), value.Get("result").Str
		switch {
		case value.Get("is_error").Bool():
			// The result is then the harness's error, not the agent's words.
			t.discardText()
		case structured.Type != gjson.Null:
			t.setFinalText(structured.Raw)
		case result != "":
			t.setFinalText(result)
		}
		return true
	}
	return false
}

func (t *transcript) readCodex(value gjson.Result) bool {
	switch event := value.Get("type").Str; event {
	case "thread.started", "turn.started":
		t.discardText()
		return true
	case "turn.completed", "turn.failed", "item.updated":
		return true
	case "item.started", "item.completed":
		switch item := value.Get("item"); item.Get("type").Str {
		case "agent_message":
			if event == "item.completed" {
				t.addParagraph(item.Get("text").Str)
			}
		case "command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search":
			t.discardText()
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
		isGemini := value.Get("stats.models").Exists() ||
			response.Type == gjson.String && value.Get("stats").IsObject() ||
			value.Get("session_id").Exists() && value.Get("error.type").Exists()
		if isGemini {
			t.setFinalText(response.Str)
		}
		return isGemini
	}
	return false
}

// readToolItem reads a call or a result that stands outside any message.
func (t *transcript) readToolItem(value gjson.Result) bool {
	if !isToolUse(value) || value.Get("role").Exists() {
		return false
	}
	t.discardText()
	return value.Get("call_id").Exists() || value.Get("tool_id").Exists()
}
