package api

import (
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A Draft is a reply to be written in an API's form: a text, a refusal or one tool call.
type Draft struct {
	// Serial is the unique part of the reply's ids.
	Serial  string
	Created time.Time
	Text    string
	Call    *ToolCall
	// Refuses makes Text the words of a refusal.
	Refuses bool
}

// Compose returns the body and the header of the reply to a request, plain or
// streamed as that asks.
func (a API) Compose(request Request, d Draft) ([]byte, http.Header) {
	c := replyWriter{Draft: d, request: request, model: rawjson.Quote(request.Model)}
	// Four characters to a token is near enough for a client's bookkeeping.
	c.tokensIn, c.tokensOut = len(request.Prompt)/4+1, len(c.content())/4+1
	map[API]func(){Chat: c.chat, Responses: c.responses, Messages: c.messages}[a]()
	if request.Stream {
		return c.out, http.Header{"Content-Type": {"text/event-stream; charset=utf-8"}, "Cache-Control": {"no-cache"}}
	}
	return c.out, http.Header{"Content-Type": {"application/json"}}
}

type replyWriter struct {
	Draft
	request             Request
	model               []byte
	tokensIn, tokensOut int

	out      []byte
	sequence int
}

func (c *replyWriter) content() string {
	if c.Call != nil {
		return c.Call.Arguments
	}
	return c.Text
}

// quotedChunks splits the content into at most a few hundred token-sized chunks, each quoted as JSON.
func (c *replyWriter) quotedChunks() (quoted [][]byte) {
	rest := c.content()
	for size := max(8, len(rest)/400); rest != ""; {
		end := min(size, len(rest))
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		quoted, rest = append(quoted, rawjson.Quote(rest[:end])), rest[end:]
	}
	return quoted
}

func (c *replyWriter) chat() {
	head := fmt.Sprintf(`"id":"chatcmpl-%s","created":%d,"model":%s`, c.Serial, c.Created.Unix(), c.model)
	usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, c.tokensIn, c.tokensOut, c.tokensIn+c.tokensOut)
	message, finish := func(text string) string { return fmt.Sprintf(`"content":%s,"refusal":null`, rawjson.Quote(text)) }, "stop"
	piece := `"content":%s`
	if c.Refuses {
		piece = `"refusal":%s`
		message = func(text string) string { return fmt.Sprintf(`"content":null,"refusal":%s`, rawjson.Quote(text)) }
	}
	if c.Call != nil {
		finish, piece = "tool_calls", `"tool_calls":[{"index":0,"function":{"arguments":%s}}]`
		message = func(arguments string) string {
			return fmt.Sprintf(`"content":null,"refusal":null,"tool_calls":[{"index":0,"id":"call_%s","type":"function","function":{"name":%s,"arguments":%s}}]`,
				c.Serial, rawjson.Quote(c.Call.Name), rawjson.Quote(arguments))
		}
	}
	if !c.request.Stream {
		c.out = fmt.Appendf(nil, `{%s,"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",%s},"logprobs":null,"finish_reason":%q}],%s}`,
			head, message(c.content()), finish, usage)
		return
	}
	chunk := func(rest string) {
		c.out = append(c.out, event("", fmt.Appendf(nil, `{%s,"object":"chat.completion.chunk",%s}`, head, rest))...)
	}
	delta := func(members, finish string) {
		chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{%s},"logprobs":null,"finish_reason":%s}]`, members, finish))
	}
	delta(`"role":"assistant",`+message(""), "null")
	for _, quoted := range c.quotedChunks() {
		delta(fmt.Sprintf(piece, quoted), "null")
	}
	delta("", `"`+finish+`"`)
	if c.request.WantsUsage {
		chunk(`"choices":[],` + usage)
	}
	c.out = append(c.out, event("", []byte("[DONE]"))...)
}

// emit adds an event whose data repeats its name, with members after that.
func (c *replyWriter) emit(name, format string, args ...any) {
	members := strings.TrimSuffix(fmt.Sprintf(`"type":%q,`, name)+fmt.Sprintf(format, args...), ",")
	if strings.HasPrefix(name, "response.") {
		members += fmt.Sprintf(`,"sequence_number":%d`, c.sequence)
		c.sequence++
	}
	c.out = append(c.out, event(name, []byte("{"+members+"}"))...)
}

func (c *replyWriter) messages() {
	block, stop := func(text string) string {
		return fmt.Sprintf(`{"type":"text","text":%s,"citations":null}`, rawjson.Quote(text))
	}, "end_turn"
	empty, piece := "", `"type":"text_delta","text":%s`
	if c.Call != nil {
		stop, empty, piece = "tool_use", "{}", `"type":"input_json_delta","partial_json":%s`
		block = func(input string) string {
			return fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%s,"input":%s,"caller":{"type":"direct"}}`, c.Serial, rawjson.Quote(c.Call.Name), input)
		}
	}
	// The clients' types require these members, though they say nothing here.
	const (
		noSequence = `"stop_sequence":null,"container":null`
		noExtras   = `"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens_details":null,"server_tool_use":null`
	)
	content, details := block(c.content()), "null"
	if c.Refuses { // Anthropic's has no content; its words are beside the reason for stopping
		content, stop, details = "", "refusal", fmt.Sprintf(`{"type":"refusal","category":null,"explanation":%s}`, rawjson.Quote(c.Text))
	}
	ending := fmt.Sprintf(`"stop_reason":%q,"stop_details":%s`, stop, details)
	message := func(content, ending string, tokensOut int) string {
		return fmt.Sprintf(`{"id":"msg_%s","type":"message","role":"assistant","model":%s,"content":[%s],%s,`+noSequence+`,"diagnostics":null,`+
			`"usage":{"input_tokens":%d,"output_tokens":%d,`+noExtras+`,"cache_creation":null,"inference_geo":null,"service_tier":"standard","speed":null}}`,
			c.Serial, c.model, content, ending, c.tokensIn, tokensOut)
	}
	if !c.request.Stream {
		c.out = []byte(message(content, ending, c.tokensOut))
		return
	}
	c.emit("message_start", `"message":%s`, message("", `"stop_reason":null,"stop_details":null`, 1))
	if !c.Refuses {
		c.emit("content_block_start", `"index":0,"content_block":%s`, block(empty))
		for _, quoted := range c.quotedChunks() {
			c.emit("content_block_delta", `"index":0,"delta":{`+piece+`}`, quoted)
		}
		c.emit("content_block_stop", `"index":0`)
	}
	c.emit("message_delta", `"delta":{%s,`+noSequence+`},"usage":{"input_tokens":%d,"output_tokens":%d,`+noExtras+`}`, ending, c.tokensIn, c.tokensOut)
	c.emit("message_stop", "")
}

func (c *replyWriter) responses() {
	part := func(text string) string {
		return fmt.Sprintf(`{"type":"output_text","text":%s,"annotations":[],"logprobs":[]}`, rawjson.Quote(text))
	}
	textEvent, textKey, logprobs := "response.output_text", "text", `,"logprobs":[]`
	if c.Refuses {
		textEvent, textKey, logprobs = "response.refusal", "refusal", ""
		part = func(text string) string { return fmt.Sprintf(`{"type":"refusal","refusal":%s}`, rawjson.Quote(text)) }
	}
	id, whole := "msg_"+c.Serial, rawjson.Quote(c.content())
	item := func(status, content string) string {
		return fmt.Sprintf(`{"id":%q,"type":"message","role":"assistant","status":%q,"content":[%s]}`, id, status, content)
	}
	begun, done := item("in_progress", ""), item("completed", part(c.Text))
	if c.Call != nil {
		id = "fc_" + c.Serial
		const call = `{"id":%q,"type":"function_call","status":%q,"call_id":"call_%s","name":%s,"arguments":%s}`
		begun, done = fmt.Sprintf(call, id, "in_progress", c.Serial, rawjson.Quote(c.Call.Name), `""`), fmt.Sprintf(call, id, "completed", c.Serial, rawjson.Quote(c.Call.Name), whole)
	}
	response := func(status, output, usage string) string {
		return fmt.Sprintf(`{"id":"resp_%s","object":"response","created_at":%d,"status":%q,"model":%s,"output":[%s],"error":null,"incomplete_details":null,`+
			`"access_programs":null,"instructions":null,"metadata":{},"temperature":1,"top_p":1,"parallel_tool_calls":true,"tool_choice":"auto","tools":[]%s}`,
			c.Serial, c.Created.Unix(), status, c.model, output, usage)
	}
	completed := response("completed", done, fmt.Sprintf(
		`,"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":0,"cache_write_tokens":0},"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":%d}`,
		c.tokensIn, c.tokensOut, c.tokensIn+c.tokensOut))
	if !c.request.Stream {
		c.out = []byte(completed)
		return
	}
	c.emit("response.created", `"response":%s`, response("in_progress", "", ""))
	c.emit("response.in_progress", `"response":%s`, response("in_progress", "", ""))
	c.emit("response.output_item.added", `"output_index":0,"item":%s`, begun)
	at := fmt.Sprintf(`"item_id":%q,"output_index":0`, id)
	if c.Call != nil {
		for _, quoted := range c.quotedChunks() {
			c.emit("response.function_call_arguments.delta", `%s,"delta":%s`, at, quoted)
		}
		c.emit("response.function_call_arguments.done", `%s,"name":%s,"arguments":%s`, at, rawjson.Quote(c.Call.Name), whole)
	} else {
		at += `,"content_index":0`
		c.emit("response.content_part.added", `%s,"part":%s`, at, part(""))
		for _, quoted := range c.quotedChunks() {
			c.emit(textEvent+".delta", `%s,"delta":%s%s`, at, quoted, logprobs)
		}
		c.emit(textEvent+".done", `%s,%q:%s%s`, at, textKey, whole, logprobs)
		c.emit("response.content_part.done", `%s,"part":%s`, at, part(c.Text))
	}
	c.emit("response.output_item.done", `"output_index":0,"item":%s`, done)
	c.emit("response.completed", `"response":%s`, completed)
}
