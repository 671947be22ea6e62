package answer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Transcript is all of a conversation: the words, and the calls between them.
type Transcript struct {
	Answer
	// Requests are the user's own messages that the assistant acted on.
	Requests []string
	Uses     []ToolUse
}

// A ToolUse is a call and its result, as a transcript has them.
type ToolUse struct {
	// Name is empty for a result whose call the transcript has lost.
	ID, Name string
	// Server is the MCP server's name or the tool's namespace, if it is given apart from Name.
	Server    string
	Arguments gjson.Result
	// Answered is set if the call came to an end. Output may be missing even so.
	Answered bool
	Output   gjson.Result
	// Failed and Succeeded are both false where the format has no way to say.
	Failed, Succeeded bool
	Start, End        time.Time
}

// ReadTranscript reads JSON values, and reports whether they were a transcript.
func ReadTranscript(values []string) (Transcript, bool) {
	uses := &toolUses{}
	t := readTranscript(values, uses)
	return Transcript{Answer: t.answer(), Requests: t.requests, Uses: uses.all}, t.recognised
}

// toolUses pairs calls with results. A nil one keeps nothing.
type toolUses struct {
	all []ToolUse
	// waiting holds the indexes of the calls that have no result yet.
	waiting []int
}

func idOf(values ...gjson.Result) (id string) {
	for _, value := range values {
		id = cmp.Or(id, firstOf(value, "call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId", "tool_id", "id").String())
	}
	return id
}

// addCall takes an item of a transcript, and the part of it that has the name and arguments.
func (u *toolUses) addCall(name string, item, call gjson.Result, at time.Time) {
	if u == nil {
		return
	}
	kind := item.Get("type").Str
	use := ToolUse{
		ID: idOf(item, call), Name: cmp.Or(name, strings.TrimSuffix(kind, "_call")), Start: at,
		Server:    firstOf(call, "server_label", "server_name").Str,
		Arguments: firstOf(call, "arguments", "input", "args", "parameters", "action", "operation", "queries", "code"),
	}
	if namespace, isMCP := strings.CutPrefix(call.Get("namespace").Str, "mcp__"); isMCP {
		use.Server = strings.TrimSuffix(namespace, "__")
	}
	// A tool that OpenAI runs itself has one item, for both the call and its result.
	isHosted := strings.HasSuffix(kind, "_call") && kind != "tool_call" && !item.Get("call_id").Exists() && (name == "" || use.Server != "")
	if status, failure := item.Get("status").Str, item.Get("error"); isHosted {
		use.Output, use.End = firstOf(item, "error", "output", "outputs", "results"), at
		use.Failed = failure.Type != gjson.Null || status == "failed"
		use.Answered = use.Failed || use.Output.Type != gjson.Null || status == "completed"
	} else {
		u.waiting = append(u.waiting, len(u.all))
	}
	u.all = append(u.all, use)
}

// addResults takes the blocks of content that are results, and reports whether there was one.
func (u *toolUses) addResults(content gjson.Result, at time.Time) (found bool) {
	if u == nil {
		return false
	}
	for block := range items(content) {
		if isToolResult(block) {
			u.addResult(firstOf(block, "functionResponse", "function_response", "toolResult", "@this"), at)
			found = true
		}
	}
	return found
}

func (u *toolUses) addResult(result gjson.Result, at time.Time) {
	if u == nil {
		return
	}
	use := u.take(idOf(result), result.Get("name").Str)
	use.Answered, use.End = true, at
	if use.Output = firstOf(result, "content", "output", "response", "result", "tools", "parts"); !use.Output.Exists() {
		use.Output = gjson.Parse(`""`) // Anthropic's content is optional
	}
	isError, status := firstOf(result, "is_error", "isError"), result.Get("status").Str
	use.Failed = isError.Bool() || status == "error" || status == "failed" || typeEndsIn(use.Output, "_tool_result_error")
	use.Succeeded = isError.Type == gjson.False
}

// take returns the call that a result answers: the oldest that waits with its id, or else with its name.
func (u *toolUses) take(id, name string) *ToolUse {
	at := slices.IndexFunc(u.waiting, func(i int) bool {
		if call := u.all[i]; id == "" || call.ID == "" {
			return name == "" || name == call.Name
		}
		return id == u.all[i].ID
	})
	if at < 0 {
		u.all = append(u.all, ToolUse{ID: id})
		return &u.all[len(u.all)-1]
	}
	index := u.waiting[at]
	u.waiting = slices.Delete(u.waiting, at, at+1)
	return &u.all[index]
}
