package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// mcpPrefix begins the name under which a client offers a server's tool: mcp__travel__book_flight.
const mcpPrefix = "mcp__"

// Records returns the calls, redacted, with what was said on the last. Their truth is null, since a
// trace has only what the agent was shown. The overrides are what a config says of the tools.
func (t *Trace) Records(redactor *redact.Redactor, overrides evidence.Overrides) []ledger.Record {
	facts := evidence.Evidence{Complete: true, Prompt: t.Said.Prompt}
	for _, u := range t.uses {
		facts.Records = append(facts.Records, u.record(overrides))
	}
	said := t.Said
	texts := append(said.Conversation.Texts(), &said.Crash)
	for i := range said.Requests {
		texts = append(texts, &said.Requests[i])
	}
	for i := range facts.Records {
		texts = append(texts, &facts.Records[i].Tool, &facts.Records[i].Server)
	}
	said.Answer = facts.Redact(redactor, said.Answer, texts...)
	said.Prompt = facts.Prompt

	records := facts.Records
	if records == nil {
		records = []ledger.Record{modelRecord(said.Answer)}
	}
	for i := range records {
		records[i].V, records[i].Seq = 1, i+1
	}
	if words := jsonOf(said).Raw; words != "{}" {
		records[len(records)-1].Said = json.RawMessage(words)
	}
	return records
}

// modelRecord stands for the reply of a model that called no tool, since an empty file can't show that.
func modelRecord(words string) ledger.Record {
	reply := &ledger.Message{Result: fmt.Appendf(nil, `{"choices":[{"message":{"role":"assistant","content":%s},"finish_reason":"stop"}]}`, rawjson.Quote(words))}
	return ledger.Record{Target: call.LLMChat, Tool: "chat", Effect: call.Committed, Truth: reply, Shown: reply, Ending: ledger.Answered}
}

func (u use) record(overrides evidence.Overrides) ledger.Record {
	r := ledger.Record{
		Time: u.Start.UTC(), Target: call.MCPTool, Server: u.Server, Method: cmp.Or(u.method, call.ToolsCall), Tool: u.Name,
		Arguments: argumentsOf(u.Arguments), Write: u.write, DeclaredWrite: u.write != nil && *u.write && intent.NameReads(u.Name),
		Effect: call.Unknown, Ending: ledger.Unfinished,
	}
	if rest, isMCP := strings.CutPrefix(u.Name, mcpPrefix); isMCP {
		if server, tool, _ := strings.Cut(rest, "__"); tool != "" {
			r.Server, r.Tool = server, tool
		}
	}
	if !u.Start.IsZero() && u.End.After(u.Start) {
		r.DurationMS = float64(u.End.Sub(u.Start).Microseconds()) / float64(time.Millisecond/time.Microsecond)
	}
	overrides.Apply(&r)
	tool := evidence.Reinterpret(&r)
	if u.Answered {
		r.Ending = ledger.Answered
		r.Shown, r.Effect = u.outcome(tool, r.Arguments)
	}
	if u.effect != "" {
		r.Effect = u.effect
	} else {
		evidence.Reinterpret(&r)
	}
	r.Truth, r.Lacks = nil, u.lacks()
	return r
}

func (u use) lacks() (lacks []string) {
	if !u.Arguments.Exists() && u.method != call.ResourcesRead {
		lacks = append(lacks, evidence.LacksArguments)
	}
	if u.Answered && !u.Failed && !u.Output.Exists() {
		lacks = append(lacks, evidence.LacksResult)
	}
	if u.delegates {
		lacks = append(lacks, evidence.LacksInnerCalls)
	}
	return lacks
}

// argumentsOf returns an object, as MCP needs. A tool that takes free text gets it as "input".
func argumentsOf(value gjson.Result) json.RawMessage {
	switch value = unquoted(value); {
	case !value.Exists():
		return nil
	case value.Type == gjson.Null, value.Raw == `""`:
		return json.RawMessage("{}")
	case !rawjson.Valid([]byte(value.Raw)): // it is nested too deep to be redacted as JSON
		value = jsonOf(value.Raw)
	case value.IsObject():
		return json.RawMessage(value.Raw)
	}
	return rawjson.WithField(nil, "input", []byte(value.Raw))
}

// outcome returns what the agent was shown, and the effect that its form implies.
func (u use) outcome(tool call.Tool, arguments []byte) (*ledger.Message, call.Effect) {
	r := resultOf(u.Output)
	text := textOf(r)
	if r.IsError = r.IsError || u.Failed || !u.Succeeded && readsAsError(tool, arguments, text); !r.IsError {
		return r.message(), call.Committed
	}
	shown := r.message()
	if u.rpcCode != 0 {
		shown = &ledger.Message{Error: fmt.Appendf(nil, `{"code":%d,"message":%s}`, u.rpcCode, rawjson.Quote(text))}
	}
	const requestTimeout = -32001
	lost := u.rpcCode == wire.InternalError || u.rpcCode == requestTimeout || leavesOpen(text)
	// A script that fails may have got part of the way, and a write whose error the trace left out may have timed out.
	if lost || tool.Write && (isScript(tool, arguments) || text == "" && u.rpcCode == 0) {
		return shown, call.Unknown
	}
	return shown, call.Failed
}

// isScript reports whether a call's failure would leave its effect open, as that of several shell commands does.
func isScript(tool call.Tool, arguments []byte) bool {
	badExit := resultOf(jsonOf("Exit code 1")).message().Result
	return intent.EffectOf(tool, arguments, intent.Reply{Result: badExit}, call.Committed) == call.Unknown
}

// readsAsError is for a format that has no mark for an error, as OpenAI's. A log may begin with one, and is data even so.
func readsAsError(tool call.Tool, arguments []byte, text string) bool {
	const longest = 1000
	if len(text) > longest || tool.Rules != nil && len(tool.Rules.SuccessWhen) > 0 {
		return false
	}
	returnsLog := slices.ContainsFunc(names.Words(tool.Name), func(word string) bool { return names.Among(word, "log logs tail errors grep") })
	if !tool.Write && (returnsLog || intent.RunsCode(tool.Name, arguments)) {
		return false
	}
	const longestBare = 3 // words, as in "Timeout" or "socket hang up"
	isBare := len(strings.Fields(text)) <= longestBare && !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") && intent.LeavesOutcomeOpen(text)
	if isBare || !tool.Write && intent.StartsWithError(text) {
		return true
	}
	return intent.EffectOf(tool, arguments, intent.Reply{Result: resultOf(jsonOf(text)).message().Result}, call.Committed) == call.Failed ||
		intent.StartsWithError(text) && leavesOpen(text)
}
