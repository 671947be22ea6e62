package debugger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// The page keeps to these limits; the ledger has everything.
const (
	maxRows      = 500
	maxTextBytes = 8000
)

// A request is what the agent asked. JSON goes to the page as text, since
// JavaScript would round its large numbers.
type request struct {
	Server    string `json:"server"`
	Tool      string `json:"tool"`
	Write     bool   `json:"write"`
	Arguments string `json:"arguments"`
}

func newRequest(server, tool string, write bool, arguments []byte) request {
	return request{Server: server, Tool: truncate(tool), Write: write, Arguments: truncate(string(arguments))}
}

// A row is a settled call.
type row struct {
	Seq int `json:"seq"`
	request
	Faults     []call.Fault `json:"faults"`
	Unfired    []call.Fault `json:"unfired"`
	Effect     call.Effect  `json:"effect"`
	Deliveries int          `json:"deliveries"`
	Miss       bool         `json:"miss"`
	Changes    []string     `json:"changes"`
	Truth      replyView    `json:"truth"`
	Shown      replyView    `json:"shown"`
	Differs    bool         `json:"differs"`
	DurationMS float64      `json:"duration_ms"`
}

// A replyView is a reply as the page shows it: its form, such as "tool error", and its text.
type replyView struct {
	Form string `json:"form"`
	Text string `json:"text"`
}

func newRow(r ledger.Record) row {
	w := row{
		Seq: r.Seq, request: newRequest(r.Server, r.Tool, r.Write != nil && *r.Write, r.Arguments),
		Faults: r.Faults, Unfired: r.Unfired, Effect: r.Effect, Deliveries: len(r.Attempts), Miss: r.Miss, DurationMS: r.DurationMS,
		Truth: viewOf(r.Truth, "no answer"), Shown: viewOf(r.Shown, describeNoReply(r.Ending)), Differs: r.Shown == nil || !reflect.DeepEqual(r.Truth, r.Shown),
	}
	if r.Truth == nil && r.Effect == call.NotRun {
		w.Truth.Form = "the tool did not run"
	}
	if w.Differs && w.Truth == w.Shown && r.Truth != nil && r.Shown != nil && r.Truth.Result != nil {
		// The difference is in a part that the short form leaves out.
		w.Truth.Text, w.Shown.Text = string(r.Truth.Result), string(r.Shown.Result)
	}
	w.Truth.Text, w.Shown.Text = truncate(w.Truth.Text), truncate(w.Shown.Text)
	const maxChanges = 20
	for i, change := range r.Changes {
		if i == maxChanges {
			w.Changes = append(w.Changes, fmt.Sprintf("and %d more", len(r.Changes)-i))
			break
		}
		w.Changes = append(w.Changes, truncate(fmt.Sprintf("%s: %s → %s", change.Path, orAbsent(change.From), orAbsent(change.To))))
	}
	return w
}

func orAbsent(value []byte) []byte {
	if value == nil {
		return []byte("(absent)")
	}
	return value
}

func describeNoReply(ending ledger.Ending) string {
	switch ending {
	case ledger.Dropped:
		return "a dropped connection"
	case ledger.Cancelled:
		return "nothing: the agent gave up"
	case ledger.Undelivered:
		return "nothing: the agent was gone"
	default:
		return "nothing"
	}
}

func viewOf(m *ledger.Message, absent string) (s replyView) {
	switch {
	case m == nil:
		return replyView{Form: absent}
	case m.Error != nil:
		s = replyView{"error", string(m.Error)}
		if message := rawjson.Text(rawjson.Field(m.Error, "message")); message != "" && rawjson.Field(m.Error, "data") == nil {
			s = replyView{truncate("error " + string(rawjson.Field(m.Error, "code"))), message}
		}
	case wire.Message{Result: m.Result}.IsToolError():
		s = replyView{"tool error", resultText(m.Result)}
	case m.Result != nil:
		s = replyView{"result", resultText(m.Result)}
	case m.Raw != nil:
		s = replyView{"no valid reply", *m.Raw}
	}
	if m.Status != 0 {
		s.Form = fmt.Sprintf("HTTP %d", m.Status)
	}
	return s
}

// resultText returns a result's texts and its structured content, or all of it if it holds more.
func resultText(result []byte) string {
	var parts []string
	structured := rawjson.Field(result, "structuredContent")
	for _, block := range rawjson.Get(result, "content").Array() {
		if block.Get("type").Str != "text" {
			return string(result)
		}
		text := []byte(block.Get("text").Str)
		if structured == nil || !rawjson.Valid(text) || !payload.Equal(text, structured) {
			parts = append(parts, compact(text))
		}
	}
	if structured != nil {
		parts = append(parts, compact(structured))
	}
	if parts == nil {
		return string(result)
	}
	return strings.Join(parts, "\n")
}

func compact(text []byte) string {
	var out bytes.Buffer
	if json.Compact(&out, text) != nil {
		return string(text)
	}
	return out.String()
}

func truncate(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	return fmt.Sprintf("%s … %d more bytes are in the ledger", strings.ToValidUTF8(text[:maxTextBytes], ""), len(text)-maxTextBytes)
}
