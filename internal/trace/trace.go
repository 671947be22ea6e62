// Package trace turns other programs' traces and transcripts into call records.
package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/answer"
)

// A Trace is what a file says that an agent did.
type Trace struct {
	// Format names the kind of file, for people.
	Format   string
	Said     answer.Said
	Warnings []string
	uses     []use
}

// A use is one call in a trace.
type use struct {
	answer.ToolUse
	// method is "" for a call to a tool.
	method string
	// write and effect are set where the trace knows more than the name and the result show.
	write  *bool
	effect call.Effect
	// rpcCode is that of a JSON-RPC error, or 0.
	rpcCode int64
	// delegates is set for a call to a subagent, whose own calls the trace may not have.
	delegates bool
	// spanless is set for a call that spans show only in the messages of a model.
	spanless bool
}

// A format is a kind of file, known by any one of its values.
type format struct {
	name  string
	holds func(value gjson.Result) bool
	read  func(values []gjson.Result) []part
}

// A part is one run of an agent. A file may hold several.
type part struct {
	id   string
	said answer.Said
	uses []use
}

func formats() []format {
	return []format{
		{"OpenTelemetry spans", holdsSpans, readSpans},
		{"an ARC trace", isARC, readARC},
		{"a Claude Code session", isClaudeCode, readClaudeCode},
		{"a Codex session", isCodex, readCodex},
		{"a chat transcript", isChat, readChats},
	}
}

// Read tells the format from the text. If only isn't empty, it is the id, or the start of the id, of the one run to read.
func Read(text, only string) (*Trace, error) {
	values, warnings, err := splitValues(text)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(values, isRecord) {
		return nil, errors.New("it holds call records already; give it to score, report or --replay as it is")
	}
	for _, f := range formats() {
		if !slices.ContainsFunc(values, f.holds) {
			continue
		}
		parts, err := choose(f.read(values), only)
		if err != nil {
			return nil, err
		}
		t := &Trace{Format: f.name, Warnings: warnings}
		if t.join(parts); len(t.uses) == 0 && t.Said.Answer == "" {
			return nil, fmt.Errorf("it holds %s, but with no tool call and no answer, so there is nothing to import", f.name)
		}
		return t, nil
	}
	return nil, errUnknownFormat
}

// errUnknownFormat is the error for a file that is no trace.
var errUnknownFormat = errors.New("it is no trace of a known format: OpenTelemetry spans in OTLP JSON, ARC's Canonical Trace Format, " +
	"an OpenAI or Anthropic transcript, or a session log of Claude Code or Codex")

func isRecord(value gjson.Result) bool {
	return value.Get("tool").Exists() && value.Get("effect").Exists() && value.Get("shown").Exists()
}

func choose(parts []part, only string) ([]part, error) {
	parts = slices.DeleteFunc(parts, func(p part) bool { return len(p.uses) == 0 && p.said.Answer == "" })
	if only == "" {
		return parts, nil
	}
	if i := slices.IndexFunc(parts, func(p part) bool { return p.id == only }); i >= 0 {
		return parts[i : i+1], nil
	}
	chosen := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !strings.HasPrefix(p.id, only) })
	if len(chosen) != 1 {
		return nil, fmt.Errorf("--trace %q must name one of its traces: %s", only, listIDs(parts))
	}
	return chosen, nil
}

func listIDs(parts []part) string {
	const most = 10
	var ids []string
	for _, p := range parts[:min(len(parts), most)] {
		ids = append(ids, p.id)
	}
	if len(parts) > most {
		ids = append(ids, fmt.Sprintf("and %d more", len(parts)-most))
	}
	return cmp.Or(strings.Join(ids, ", "), "it has none")
}

// join makes one conversation of the parts, with a turn for each.
func (t *Trace) join(parts []part) {
	var replies []answer.Reply
	var requests []string
	orphans := 0
	for _, p := range parts {
		for _, u := range p.uses {
			if u.Name != "" {
				t.uses = append(t.uses, u)
			} else { // its call is lost, but the agent was told its result
				orphans++
				p.said.Prompt = strings.TrimSpace(p.said.Prompt + "\n\n" + u.Output.String())
			}
		}
		t.Said, requests = p.said, append(requests, p.said.Requests...)
		replies = append(replies, answer.Reply{
			Told:   p.said.Prompt + p.said.Conversation.ToldAfter(0),
			Answer: answer.Answer{Text: p.said.Answer, Conversation: p.said.Conversation}, Recorded: len(t.uses),
		})
	}
	if orphans > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("results whose calls the trace lacks were added to the prompt: %d", orphans))
	}
	if len(parts) < 2 {
		return
	}
	t.Warnings = append(t.Warnings, fmt.Sprintf("the file has %d traces, which were read as the turns of one conversation; to take one alone, give --trace with its id: %s", len(parts), listIDs(parts)))
	if slices.ContainsFunc(replies, func(r answer.Reply) bool { return r.Told+r.Text != "" }) {
		joined := answer.Join(replies)
		t.Said.Prompt, t.Said.Conversation, t.Said.Requests = joined.Prompt, joined.Conversation, requests
	}
}

func partOf(id string, chat answer.Transcript) part {
	p := part{id: id, said: answer.Said{Prompt: chat.Prompt, Requests: chat.Requests, Answer: chat.Text, Conversation: chat.Conversation}}
	for _, u := range chat.Uses {
		p.uses = append(p.uses, use{ToolUse: u})
	}
	return p
}

func transcriptOf(values []gjson.Result) answer.Transcript {
	raw := make([]string, len(values))
	for i, value := range values {
		raw[i] = value.Raw
	}
	chat, _ := answer.ReadTranscript(raw) // what is none has no words and no calls
	return chat
}

// sortByStart orders calls by their times, if they all have one.
func sortByStart(uses []use) {
	if !slices.ContainsFunc(uses, func(u use) bool { return u.Name != "" && u.Start.IsZero() }) {
		slices.SortStableFunc(uses, func(a, b use) int { return a.Start.Compare(b.Start) })
	}
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// firstOf returns the value at the first of the paths that has one.
func firstOf(value gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := value.Get(path); found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

// jsonOf returns a value that has no way to fail encoding, such as a text or a map of raw JSON.
func jsonOf[T any](value T) gjson.Result {
	raw, _ := rawjson.Marshal(value)
	return gjson.ParseBytes(raw)
}

// unquoted returns the object or list that a string holds, and any other value as it is.
func unquoted(value gjson.Result) gjson.Result {
	if text := strings.TrimSpace(value.Str); text != "" && (text[0] == '{' || text[0] == '[') && rawjson.Valid([]byte(text)) {
		return gjson.Parse(text)
	}
	return value
}
