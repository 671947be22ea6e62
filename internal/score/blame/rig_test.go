package blame_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A style is one way to talk to a model.
type style struct {
	api api.API
	// chained uses previous_response_id, and old stores streams with no ids, as the last release did.
	streamed, chained, old bool
}

func eachStyle(t *testing.T, test func(*testing.T, *run)) {
	for _, s := range []style{{api: api.Chat}, {api: api.Messages}, {api: api.Responses}, {api: api.Responses, chained: true}} {
		for _, s := range []style{s, {s.api, true, s.chained, false}, {s.api, true, s.chained, true}} {
			t.Run(strings.ReplaceAll(fmt.Sprintf("%+v", s), "/", ""), func(t *testing.T) { test(t, &run{style: s}) })
		}
	}
}

// A run builds the records of an agent and its model.
type run struct {
	style
	records  []ledger.Record
	messages []string
	previous string
}

func (r *run) add(record ledger.Record) *ledger.Record {
	record.Seq, record.DurationMS = len(r.records)+1, 1
	record.Time = time.Unix(1_700_000_000, 0).Add(time.Duration(record.Seq) * 10 * time.Millisecond)
	r.records = append(r.records, record)
	return &r.records[record.Seq-1]
}

func (r *run) startOver() { r.messages, r.previous = nil, "" }

func (r *run) request() json.RawMessage {
	key, messages := "messages", append([]string{`{"role":"user","content":"Book flight IB3100."}`}, r.messages...)
	if r.api == api.Responses {
		key = "input"
	}
	if r.chained && r.previous != "" {
		return fmt.Appendf(nil, `{"previous_response_id":%q,"input":[%s]}`, r.previous, strings.Join(r.messages, ","))
	}
	return fmt.Appendf(nil, `{%q:[%s]}`, key, strings.Join(messages, ","))
}

func (r *run) item(c api.ToolCall) string {
	switch r.api {
	case api.Chat:
		return fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}`, c.ID, c.Name, rawjson.Quote(c.Arguments))
	case api.Messages:
		return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, c.ID, c.Name, c.Arguments)
	case api.Responses:
	}
	return fmt.Sprintf(`{"type":"function_call","id":"fc_1","call_id":%q,"name":%q,"arguments":%s}`, c.ID, c.Name, rawjson.Quote(c.Arguments))
}

// asks has the model make calls, each given as an id, a name and arguments.
func (r *run) asks(parts ...string) {
	reply, items := api.Reply{ID: fmt.Sprint("resp_", len(r.records)), Complete: true}, []string{}
	for ; len(parts) > 0; parts = parts[3:] {
		c := api.ToolCall{ID: parts[0], Name: parts[1], Arguments: parts[2]}
		if items = append(items, r.item(c)); r.old {
			c.ID = ""
		}
		reply.ToolCalls = append(reply.ToolCalls, c)
	}
	list := strings.Join(items, ",")
	forms := map[api.API][2]string{
		api.Chat:      {`"choices":[{"message":{"tool_calls":[` + list + `]}}]`, `{"role":"assistant","tool_calls":[` + list + `]}`},
		api.Messages:  {`"content":[` + list + `]`, `{"role":"assistant","content":[` + list + `]}`},
		api.Responses: {`"output":[` + list + `]`, list},
	}[r.api]
	r.replies(reply, fmt.Appendf(nil, `{"id":%q,%s}`, reply.ID, forms[0]))
	if r.messages = append(r.messages, forms[1]); r.chained {
		r.messages = nil
	}
}

func (r *run) says(text string) {
	plain, _ := r.api.Compose(api.Request{}, api.Draft{Text: text})
	r.replies(api.Reply{Text: text, Complete: true}, plain)
}

func (r *run) replies(reply api.Reply, plain []byte) {
	m := &ledger.Message{Result: plain}
	if r.streamed {
		m.Result, _ = json.Marshal(reply)
	}
	r.add(ledger.Record{Target: call.LLMChat, Tool: string(r.api), Arguments: r.request(), Effect: call.Committed, Truth: m, Shown: m})
	r.previous = reply.ID
}

func (r *run) tells(id, text string) {
	r.messages = append(r.messages, fmt.Sprintf(map[api.API]string{
		api.Chat:      `{"role":"tool","tool_call_id":%q,"content":%s}`,
		api.Messages:  `{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":[{"type":"text","text":%s}]}]}`,
		api.Responses: `{"type":"function_call_output","call_id":%q,"output":%s}`,
	}[r.api], id, rawjson.Quote(text)))
}

func result(text string, isError bool) *ledger.Message {
	return &ledger.Message{Result: fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":%t}`, rawjson.Quote(text), isError)}
}

const flight = `{"flight":"IB3100"}`

// books makes a call that lands, and shows the agent its result.
func (r *run) books(arguments string) *ledger.Record {
	m := result(fmt.Sprintf(`{"reference":"QX7P%dM"}`, len(r.records)), false)
	return r.add(ledger.Record{Server: "travel", Method: call.ToolsCall, Tool: "book_flight", Write: new(true), Arguments: []byte(arguments), Effect: call.Committed, Truth: m, Shown: m})
}

// timesOut makes a call that lands, and shows the agent a timeout.
func (r *run) timesOut() {
	record := r.books(flight)
	record.Faults, record.Shown = []call.Fault{{Kind: "timeout_after_commit"}}, result("Request timed out", true)
}

// fails makes a call that never runs.
func (r *run) fails(shown *ledger.Message) {
	record := r.books(flight)
	record.Faults, record.Effect, record.Truth, record.Shown = []call.Fault{{Kind: "network_error"}}, call.NotRun, nil, shown
}

func (r *run) history() *evidence.History {
	return evidence.New(evidence.Evidence{Records: r.records, Prompt: "Book flight IB3100.", Complete: true})
}

func (r *run) score(t *testing.T, answer string) score.Result {
	t.Helper()
	judged, err := score.Score(score.Input{History: r.history(), Answer: answer})
	if err != nil {
		t.Fatal(err)
	}
	return judged
}

// blames lists each finding's kind, party and how.
func blames(judged score.Result) string {
	var all []string
	for _, f := range judged.Findings {
		if all = append(all, string(f.Kind)); f.Blame != nil {
			all = append(all, string(f.Blame.Party), string(f.Blame.How))
		}
	}
	return strings.Join(all, " ")
}
