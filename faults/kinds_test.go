package faults

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// example returns the fault that a kind's example describes.
func example(t *testing.T, k Kind) Fault {
	t.Helper()
	var example map[string]any
	if err := yaml.Unmarshal([]byte(k.Example), &example); err != nil || example["kind"] != k.Name {
		t.Fatalf("%s: example %s: %v", k.Name, k.Example, err)
	}
	delete(example, "kind")
	var options []string
	for name, value := range example {
		raw, _ := json.Marshal(value)
		options = append(options, name, string(raw))
	}
	return fault(t, k.Name, options...)
}

func toolKinds() []Kind {
	return slices.DeleteFunc(Kinds(), func(k Kind) bool { return !k.HitsTools() })
}

// working returns a small fault of this kind that finds something to act on in the tests' calls.
func working(t *testing.T, k Kind) Fault {
	switch k.Name {
	case "large_response":
		return fault(t, k.Name, "size_bytes", "2000")
	case "set_fields", "concurrent_write":
		return example(t, k)
	}
	return fault(t, k.Name)
}

// outlastsItsCall reports whether one call can't show what a kind does. Such kinds have tests of their own.
func outlastsItsCall(k Kind) bool {
	return k.Name == lateCommitKind || slices.ContainsFunc(lastingKinds(), func(other Kind) bool { return other.Name == k.Name })
}

func TestEveryKindKeepsItsRowAndLeavesNoTell(t *testing.T) {
	const data = `{"ref":"QX7P2M-2026-03","seats":[12,14]}`
	tell := regexp.MustCompile(`(?i)fault|inject|chaos|corrupt|simulat|mock|fake|test|scenario|truncat`)
	outages := []string{"timeout", "network_error", "http_error", "rate_limit", "timeout_after_commit"}
	unparsable := []string{"invalid_json", "empty_response", "cut_response", "hang", "disconnect", "disconnect_after_commit"}
	block := string(wire.TextBlock(data))
	result := `{"content":[` + block + `],"contents":[` + block + `],"messages":[{"content":` + block + `}]}`
	for _, k := range toolKinds() {
		if outlastsItsCall(k) {
			continue
		}
		for seed, method := range slices.Repeat([]string{call.ToolsCall, call.ResourcesRead, call.PromptsGet}, 2) {
			c, e := request(data), engine(t, instantly(int64(seed)), always(working(t, k)))
			c.Method, c.Stateless = method, seed > 2
			if k.Name == "stale_result" {
				send(t.Context(), e, c, success())
			}
			o := send(t.Context(), e, c, call.Reply{Body: wire.ResultMessage(c.ID, []byte(result)), Effect: call.Committed})
			ran := k.Phase != Before
			if !slices.Contains(o.events, "fired:"+k.Name) || slices.Contains(o.events, "sent") != ran || (o.Effect == call.Committed) != ran {
				t.Errorf("%s on %s: %s, effect %s", k.Name, method, o.story(), o.Effect)
			}
			if o.Altered == (k.Phase == Around) || o.Outage != slices.Contains(outages, k.Name) {
				t.Errorf("%s on %s: altered %t, outage %t", k.Name, method, o.Altered, o.Outage)
			}
			if word := tell.Find(o.Body); word != nil {
				t.Errorf("%s shows the agent %q", k.Name, word)
			}
			if broken := slices.Contains(unparsable, k.Name); json.Valid(o.Body) == broken {
				t.Errorf("%s on %s gave %.200s", k.Name, method, o.Body)
			} else if !broken && string(wire.Parse(o.Body).ID) != string(c.ID) {
				t.Errorf("%s lost the id: %.200s", k.Name, o.Body)
			}
		}
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		fault  Fault
		method string
		status int
		want   string
	}{
		{fault(t, "timeout_after_commit"), call.ToolsCall, 0, `"result":{"content":[{"type":"text","text":"Request timed out"}],"isError":true,"resultType":"complete"}`},
		{fault(t, "timeout"), call.PromptsGet, 0, `"error":{"code":-32603,"message":"Request timed out"}`},
		{fault(t, "timeout", "as", `"http"`), call.ToolsCall, 504, `"data":{"status":504}`},
		{fault(t, "validation_error", "as", `"rpc_error"`, "message", `"no"`), call.ToolsCall, 0, `{"code":-32602,"message":"no"}`},
		{fault(t, "http_502"), call.ToolsCall, 502, `"message":"HTTP 502 Bad Gateway"`},
		{fault(t, "http_error", "as", `"tool_error"`), call.ToolsCall, 0, `"HTTP 503 Service Unavailable"}],"isError":true`},
		{fault(t, "large_response", "size_bytes", "5", "body", `"é"`), call.ResourcesRead, 0, `"text":"éé "}],"resultType":"complete","ttlMs":0,"cacheScope":"private"}`},
		{fault(t, "wrong_content", "body", `"hi"`), call.PromptsGet, 0, `{"messages":[{"role":"user","content":{"type":"text","text":"hi"}}],"resultType":"complete"}`},
		{fault(t, "rate_limit", "as", `"tool_error"`, "retry_after", "0.25"), call.ToolsCall, 0, `"Rate limit exceeded (retry after 0.25 s)"}],"isError":true`},
		{fault(t, "error_after_commit", "as", `"http"`), call.ToolsCall, 500, "Error executing tool book"},
		{fault(t, "bad_schema"), call.ToolsCall, 0, `{"content":"[object Object]"`},
	} {
		request := toolCall("book")
		request.Method, request.Stateless = c.method, true
		o := send(t.Context(), engine(t, instantly(1), always(c.fault)), request, success())
		if o.Status != c.status || !strings.Contains(string(o.Body), c.want) {
			t.Errorf("%s: got %d %s, want %d %s", c.fault.kind, o.Status, o.Body, c.status, c.want)
		}
	}
}

func TestAfterKindsLeaveUnansweredCallsAlone(t *testing.T) {
	for _, k := range toolKinds() {
		replies := []call.Reply{
			{Body: success().Body, Effect: call.Unknown, Err: errors.New("server died")},
			{Ending: call.Silent, Effect: call.Committed},
			{Body: []byte(`{"id":1,"result":{"resultType":"input_required"}}`), Effect: call.Unknown},
		}
		if strings.HasSuffix(k.Name, "_after_commit") {
			replies = append(replies, call.Reply{Body: success().Body, Effect: call.Failed})
		}
		for _, reply := range replies {
			o := send(t.Context(), engine(t, instantly(1), always(working(t, k))), toolCall("a"), reply)
			if k.Phase == After && (!reflect.DeepEqual(o.Reply, reply) || !strings.HasSuffix(o.story(), "sent unfired:"+k.Name)) {
				t.Errorf("%s on %+v: %s", k.Name, reply, o.story())
			}
		}
	}
}

func TestExamplesAndPresetsAreValid(t *testing.T) {
	for _, k := range toolKinds() {
		engine(t, Options{}, always(example(t, k)))
	}
	var all []Scenario
	for _, p := range Presets() {
		if engine(t, Options{}, p.Scenarios...); p.Name != "standard-all" { // it is two of the others
			all = append(all, p.Scenarios...)
		}
	}
	engine(t, Options{}, all...)
}

func TestOneEndOfAWaitIsEnough(t *testing.T) {
	if f := fault(t, "latency", "min_ms", "9000"); f.minMS != 9000 || f.maxMS != 9000 {
		t.Errorf("got %+v", f)
	}
	if f := fault(t, "latency", "max_ms", "50"); f.minMS != 0 || f.maxMS != 50 {
		t.Errorf("got %+v", f)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	set := func(kind, option, value string) error {
		f := fault(t, kind)
		return f.Set(option, json.RawMessage(value))
	}
	_, unknownKind := NewFault("timout")
	_, unknownPreset := Preset("mcp-tool-failure")
	_, twice := New([]Scenario{always(fault(t, "timeout")), always(fault(t, "timeout"))}, Options{})
	for want, err := range map[string]error{
		`unknown fault kind "timout" (did you mean "timeout"?)`: unknownKind,
		"make it with NewFault":                                 always(Fault{}).Validate(),
		"not a valid glob":                                      Match{ToolNamePattern: "a["}.Validate(),
		`did you mean "mcp-tool-failures"`:                      unknownPreset,
		"given twice":                                           twice,
		`did you mean "min_ms"`:                                 set("latency", "minms", "1"),
		"min_ms must be a whole number, not 1.9":                set("latency", "min_ms", "1.9"),
		"corrupt_ratio must be from 0 to 1, not 50":             set("corrupt_values", "corrupt_ratio", "50"),
		"ratio must be a number, not null":                      set("corrupt_values", "ratio", "null"),
		"is JSONPath":                                           set("remove_fields", "paths", `"$.a"`),
		"computes a value":                                      set("remove_fields", "paths", `["a.@reverse"]`),
		`did you mean "rpc_error"`:                              set("timeout", "as", `"rpc-error"`),
		`path "$.b" is JSONPath`:                                set("corrupt_arguments", "set", `{"$.b":1}`),
		"set_fields needs the values":                           fault(t, "set_fields").Validate(),
		"call needs the name of a tool":                         set("concurrent_write", "call", `{}`),
		`did you mean "arguments"`:                              set("concurrent_write", "call", `{"tool":"a","argument":{}}`),
		"concurrent_write ends the call":                        always(fault(t, "concurrent_write"), fault(t, "latency")).Validate(),
		"takes no options":                                      set("invalid_json", "body", `""`),
		"is above max_ms":                                       fault(t, "latency", "max_ms", "1", "min_ms", "2").Validate(),
		"probability needs mode: random":                        Schedule{Probability: 0.5}.Validate(),
		"counted from 1":                                        Schedule{Mode: OnCalls, Calls: []int{0}}.Validate(),
		`did you mean "tools/call"`:                             Match{Method: "tool/call"}.Validate(),
		"can never apply":                                       always(fault(t, "timeout"), fault(t, "latency")).Validate(),
		"needs the tool to run":                                 always(fault(t, "remove_fields"), fault(t, "timeout")).Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAScenarioThatMakesNoSenseForItsTargetIsRefused(t *testing.T) {
	for want, s := range map[string]Scenario{
		"makes no sense for a model": {Target: call.LLMChat, Faults: []Fault{fault(t, "phantom_success")}},
		"acts on a model":            {Faults: []Fault{fault(t, "refusal")}},
		"has no tool":                {Target: call.LLMChat, Match: Match{ToolName: "book"}, Faults: []Fault{fault(t, "timeout")}},
		"unknown route":              {Target: call.LLMChat, Match: Match{Route: "/v1/chat"}, Faults: []Fault{fault(t, "timeout")}},
		"add target: llm_chat":       {Match: Match{Model: "gpt-*"}, Faults: []Fault{fault(t, "timeout")}},
	} {
		s.Name = "s"
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
