package answer

import (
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
	switch strings.ToLower(name) {
	case "system", "developer", "systemmessage":
		return system
	case "user", "human", "humanmessage":
		return user
	case "assistant", "ai", "model", "gemini", "aimessage", "aimessagechunk":
		return assistant
	case "tool", "function", "toolmessage", "functionmessage":
		return tool
	}
	return unknownSpeaker
}

// readMessage reads a chat message of OpenAI, Anthropic, Gemini or LangChain,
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
	callsTool := value.Get("tool_calls.0").Exists() || value.Get("toolCalls.0").Exists() || value.Get("function_call").IsObject()
	// Without content, it could as well be a record of an account: {"role":"user","id":7}.
	if who == unknownSpeaker || !content.Exists() && !callsTool {
		return false
	}
	switch {
	case who == system:
		t.addPrompt(textOf(content))
	case who == user:
		t.turnOver = true
		t.addPrompt(textOf(content))
	case who == tool || callsTool:
		t.discardText()
	case value.Get("delta").Bool():
		t.appendText(textOf(content))
	default:
		t.readBlocks(content)
		t.addParagraph(value.Get("refusal").Str)
	}
	return true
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
		case isToolUse(block):
			t.discardText()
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

// isToolUse checks only the suffix of the type, since vendors keep adding kinds of tool.
func isToolUse(block gjson.Result) bool {
	kind := block.Get("type").Str
	for _, ending := range []string{"tool_use", "tool_result", "_call", "_call_output", "tool-call"} {
		if strings.HasSuffix(kind, ending) {
			return true
		}
	}
	return block.Get("functionCall").Exists() || block.Get("function_call").IsObject() || block.Get("toolUse").Exists()
}
