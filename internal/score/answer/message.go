package answer

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type speaker int

const (
	unknownSpeaker speaker = iota
	system
	user
	assistant
	tool
)

func speakerNamed(name string) speaker {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "system", "developer", "systemmessage":
		return system
	case "user", "human", "humanmessage":
		return user
	case "assistant", "ai", "model", "gemini", "aimessage", "aimessagechunk":
		return assistant
	case "tool", "function", "ipython", "observation", "toolresult", "toolmessage", "functionmessage":
		return tool
	}
	return unknownSpeaker
}

// readMessage reads a chat message of OpenAI, Anthropic, Gemini, LangChain or OpenTelemetry,
// and reports whether value was one.
func (t *transcript) readMessage(value gjson.Result) bool {
	who := speakerNamed(value.Get("role").Str)
	if who == unknownSpeaker {
		who = speakerNamed(value.Get("type").Str)
	}
	// LangChain's two serialisers put the message's fields one level down.
	if value.Get("lc").Exists() {
		who, value = speakerNamed(value.Get("id.@reverse.0").Str), value.Get("kwargs")
	} else if value.Get("data.content").Exists() {
		value = value.Get("data")
	}
	content := value.Get("content")
	if !content.Exists() {
		content = value.Get("parts")
	}
	calls := slices.Concat(value.Get("tool_calls").Array(), value.Get("toolCalls").Array(), value.Get("function_call").Array())
	if role := value.Get("role").Str; who == unknownSpeaker && role != "" && role != "reasoning" && textOf(content) != "" {
		t.strangeSpeaker = true
	}
	// Without content, it could as well be a record of an account: {"role":"user","id":7}.
	if who == unknownSpeaker || !content.Exists() && len(calls) == 0 {
		return false
	}
	switch {
	case who == system:
		t.addPrompt(textOf(content))
	case who == user:
		// Anthropic and Gemini hand back a tool's result in the user's name.
		if slices.ContainsFunc(content.Array(), isToolResult) {
			t.uses.addResults(content, t.now)
			t.addResult("")
		} else {
			t.endTurn()
			t.noteRequest(content)
		}
		t.addPrompt(textOf(content))
	case who == tool:
		if !t.uses.addResults(content, t.now) {
			t.uses.addResult(value, t.now)
		}
		t.addResult(value.Get("name").Str)
	case value.Get("delta").Bool():
		t.appendText(textOf(content))
	default:
		t.readBlocks(content)
		t.addParagraph(value.Get("refusal").Str)
	}
	// LangChain lists Anthropic's calls both among the blocks and beside them.
	if !slices.ContainsFunc(content.Array(), isToolCall) {
		for _, call := range calls {
			t.readCall(call)
		}
	}
	return true
}

// readCall reads a call in any vendor's shape.
func (t *transcript) readCall(item gjson.Result) {
	call := firstOf(item, "function", "custom", "functionCall", "function_call", "toolUse", "@this")
	name := firstOf(call, "name", "tool_name", "toolName", "tool").Str
	t.addCall(name, call.Get("arguments"))
	t.uses.addCall(name, item, call, t.now)
}

func firstOf(value gjson.Result, paths ...string) (found gjson.Result) {
	for _, path := range paths {
		if found = value.Get(path); found.Type != gjson.Null {
			break
		}
	}
	return found
}

// readBlocks reads an assistant's content. Citations cut a sentence into
// several blocks, so those are joined as they are.
func (t *transcript) readBlocks(content gjson.Result) {
	cited, first := false, true
	for block := range items(content) {
		text, ok := blockText(block)
		afterCited := cited
		cited = block.Get("citations.0").Exists()
		switch {
		case ok && !first && (cited || afterCited):
			t.appendText(text)
		case ok:
			t.addParagraph(text)
		case isToolCall(block):
			t.readCall(block)
		case isToolResult(block):
			t.uses.addResults(block, t.now)
			t.addResult("")
		case content.IsObject() && !isThought(block):
			t.addParagraph(block.Raw) // a structured answer
		}
		first = false
	}
}

// textOf joins the text in content, without thoughts, media or tools' results.
func textOf(content gjson.Result) string {
	var parts []string
	for block := range items(content) {
		if text, ok := blockText(block); ok {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}

func blockText(block gjson.Result) (string, bool) {
	if block.Type == gjson.String {
		return block.Str, true
	}
	switch block.Get("type").Str {
	case "", "text", "input_text", "output_text":
		text := block.Get("text")
		if !text.Exists() && block.Get("type").Str == "text" {
			text = block.Get("content") // OpenTelemetry's form
		}
		return text.Str, text.Type == gjson.String && !isThought(block)
	case "refusal":
		return block.Get("refusal").Str, true
	}
	return "", false
}

func isThought(block gjson.Result) bool {
	kind := block.Get("type").Str
	return kind == "thinking" || kind == "redacted_thinking" || kind == "reasoning" || block.Get("thought").Bool()
}

// isToolCall checks only the suffix of the type, since vendors keep adding kinds of tool.
func isToolCall(block gjson.Result) bool {
	return typeEndsIn(block, "tool_use", "_call", "tool-call") ||
		block.Get("functionCall").Exists() || block.Get("function_call").IsObject() || block.Get("toolUse").Exists()
}

func isToolResult(block gjson.Result) bool {
	return typeEndsIn(block, "tool_result", "_call_output", "tool-result", "tool_call_response", "tool_search_output") ||
		block.Get("functionResponse").Exists() || block.Get("function_response").IsObject() || block.Get("toolResult").Exists()
}

func typeEndsIn(block gjson.Result, endings ...string) bool {
	kind := block.Get("type").Str
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(kind, ending) })
}
