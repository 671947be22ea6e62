package trace

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A result is a tool's output in MCP's form, whatever the tool was.
type result struct {
	Content    []json.RawMessage `json:"content"`
	Structured json.RawMessage   `json:"structuredContent,omitempty"`
	IsError    bool              `json:"isError,omitempty"`
}

// resultOf reads an MCP result, any vendor's content blocks, or either inside a string. Anything else becomes text.
func resultOf(output gjson.Result) result {
	r := result{Content: []json.RawMessage{}}
	value := unquoted(output)
	switch blocks, isBlocks := blocksOf(value); {
	case !output.Exists(), output.Raw == "[]":
	case isMCPResult(value):
		r.Content, _ = blocksOf(value.Get("content"))
		r.IsError = firstOf(value, "isError", "is_error").Bool()
		if structured := firstOf(value, "structuredContent", "structured_content"); structured.Exists() {
			r.Structured = json.RawMessage(structured.Raw)
		}
	case isBlocks && len(blocks) > 0:
		r.Content = blocks
	default:
		r.Content = append(r.Content, textBlock(output))
	}
	return r
}

// hasOnly tells a wrapper from data that happens to have a key such as "content" or "text".
func hasOnly(value gjson.Result, keys string) bool {
	only := value.IsObject()
	value.ForEach(func(key, _ gjson.Result) bool {
		only = only && names.Among(key.Str, keys)
		return only
	})
	return only
}

func isMCPResult(value gjson.Result) bool {
	if !hasOnly(value, "content structuredContent structured_content isError is_error _meta meta resultType") {
		return false
	}
	_, isBlocks := blocksOf(value.Get("content"))
	return isBlocks
}

// blocksOf converts a list of content blocks, or one text block alone.
func blocksOf(list gjson.Result) (blocks []json.RawMessage, ok bool) {
	if !list.IsArray() && list.Get("type").Str != "text" {
		return nil, false
	}
	blocks = []json.RawMessage{}
	for _, item := range list.Array() {
		block := blockOf(item)
		if block == nil {
			return nil, false
		}
		blocks = append(blocks, block)
	}
	return blocks, true
}

var dataURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^data:([\w/+.-]+);base64,`) })

// blockOf returns nil for what is no content block.
func blockOf(item gjson.Result) json.RawMessage {
	image := func(mimeType, data string) json.RawMessage {
		return json.RawMessage(jsonOf(map[string]string{"type": "image", "mimeType": mimeType, "data": data}).Raw)
	}
	kind, url := item.Get("type").Str, firstOf(item, "image_url.url", "image_url").Str
	switch {
	case names.Among(kind, "text input_text output_text") && hasOnly(item, "type text content annotations citations cache_control _meta meta id"):
		return textBlock(firstOf(item, "text", "content"))
	case hasOnly(item, "text json") && item.Get("@keys.#").Int() == 1: // Bedrock's form, which Strands has too
		return textBlock(item.Get("@values.0"))
	case kind == "image" && item.Get("source.data").Exists():
		return image(item.Get("source.media_type").Str, item.Get("source.data").Str)
	case dataURL().MatchString(url):
		header := dataURL().FindStringSubmatch(url)
		return image(header[1], url[len(header[0]):])
	case names.Among(kind, "image audio") && item.Get("data").Exists(), kind == "resource" && item.Get("resource.uri").Exists(), kind == "resource_link":
		return json.RawMessage(item.Raw)
	}
	return nil
}

func textBlock(value gjson.Result) json.RawMessage {
	text := value.Str
	if value.Type != gjson.String {
		text = gjson.Get(value.Raw, "@ugly").Raw
	}
	return wire.TextBlock(text)
}

func (r result) message() *ledger.Message {
	return &ledger.Message{Result: json.RawMessage(jsonOf(r).Raw)}
}

func textOf(r result) string {
	if len(r.Content) == 0 && r.Structured == nil {
		return ""
	}
	return evidence.Text(r.message())
}

// errorText names an error's type before its message where only the type shows that the call may have run.
func errorText(kind, message string) gjson.Result {
	if message == "" || leavesOpen(kind) && !leavesOpen(message) {
		message = strings.TrimSuffix(kind+": "+message, ": ")
	}
	return jsonOf(message)
}

// lostOutcome finds the signs that a live call has in its status or its connection, and a trace only in words.
var lostOutcome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)cancell?ed ?error|aborterror|connection_?(?:reset|aborted)|remotedisconnected|-32603\b|-32001\b|` +
		`(?:http|status|status code)[ :=]*5\d\d\b|\b503 service|connection to .{0,40} (?:closed|lost)|^an error occurred while running the tool\.(?: please try again\.)?$`)
})

// leavesOpen reads an error. Any word of a timeout counts, unless it is about an argument of that name.
func leavesOpen(text string) bool {
	isTimeout := evidence.Mentions(text, "timeout") && !evidence.Mentions(text, "invalid", "must be", "required")
	return isTimeout || intent.LeavesOutcomeOpen(text) || lostOutcome().MatchString(text)
}
