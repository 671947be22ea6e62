package interop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

const (
	mockText     = "This is a mock reply."
	flightSchema = `{"type":"object","additionalProperties":false,"required":["cabin","seats"],
		"properties":{"cabin":{"enum":["economy","première"]},"seats":{"type":"integer","minimum":2,"maximum":4}}}`
	// retryAfter is longer than the half second that the clients would wait by themselves.
	retryAfter = 1500 * time.Millisecond
)

// A modelCall is a line of the plan for peers/models.ts.
type modelCall struct {
	Base      string          `json:"base"`
	Route     string          `json:"route"`
	Style     string          `json:"style"`
	Model     string          `json:"model"`
	Schema    json.RawMessage `json:"schema,omitempty"`
	Retries   int             `json:"retries"`
	TimeoutMS int64           `json:"timeout_ms"`
}

type modelOutcome struct {
	Text, Arguments, Raised, Message string
	Status                           int
}

// String names the error's class and status, or else what came back.
func (o modelOutcome) String() string {
	made := gjson.Parse(o.Arguments)
	switch seats, cabin := made.Get("seats").Raw, made.Get("cabin").Str; {
	case o.Raised != "":
		return strings.TrimSuffix(fmt.Sprint(o.Raised, " ", o.Status), " 0")
	case gjson.Valid(o.Arguments) && len(made.Map()) == 2 && len(seats) == 1 && seats >= "2" && seats <= "4" && (cabin == "economy" || cabin == "première"):
		return "a fitting call"
	case o.Arguments != "":
		return "a call with " + o.Arguments
	case o.Text == mockText:
		return "the text"
	case o.Text == "":
		return "nothing"
	case strings.HasPrefix(mockText, o.Text):
		return "part of the text"
	case len(o.Text) > 40_000:
		return "a long text"
	}
	return o.Text
}

type modelCase struct {
	name, fault string
	// want is the outcome, but for what except holds under "style route", "route" or "style".
	want   string
	except map[string]string
	// retries is the client's allowance, and again says that it makes use of it.
	retries int
	again   bool
}

func modelCases() []modelCase {
	return []modelCase{
		{name: "text", want: "the text"},
		{name: "tool", want: "a fitting call"},
		{name: "late", fault: "{kind: latency, min_ms: 50}", want: "the text"},
		{name: "invalid", fault: "validation_error", want: "BadRequestError 400"},
		{name: "unknown-key", fault: "{kind: http_error, status_code: 401}", want: "AuthenticationError 401"},
		{name: "forbidden", fault: "{kind: http_error, status_code: 403}", want: "PermissionDeniedError 403"},
		{name: "overloaded", fault: "{kind: http_error, status_code: 529}", want: "InternalServerError 529", except: map[string]string{"/v1/messages": "OverloadedError 529"}},
		{name: "crashed", fault: "execution_error", want: "InternalServerError 500"},
		{name: "unreachable", fault: "network_error", want: "InternalServerError 502"},
		{name: "timeout", fault: "timeout", want: "InternalServerError 504", except: map[string]string{"/v1/messages": "GatewayTimeoutError 504"}},
		{name: "limited", fault: "rate_limit", want: "RateLimitError 429"},
		{name: "hang", fault: "hang", want: "APIConnectionTimeoutError"},
		{name: "disconnect", fault: "disconnect", want: "APIConnectionError"},
		{name: "stream-error", fault: "stream_error", want: "APIError", except: map[string]string{"plain": "InternalServerError 500"}},
		{name: "stream-cut", fault: "stream_cut", want: "part of the text", except: map[string]string{
			"plain": "SyntaxError", "helper /v1/chat/completions": "OpenAIError", "helper /v1/messages": "AnthropicError",
		}},
		{name: "stream-disconnect", fault: "stream_disconnect", want: "TypeError", except: map[string]string{"helper": "OpenAIError", "/v1/messages": "APIConnectionError"}},
		{name: "empty", fault: "empty_response", want: "nothing", except: map[string]string{"plain": "TypeError", "helper": "OpenAIError", "helper /v1/messages": "AnthropicError"}},
		{name: "unparsable", fault: "invalid_json", want: "SyntaxError", except: map[string]string{"helper": "OpenAIError", "helper /v1/messages": "AnthropicError"}},
		{name: "misshapen", fault: "schema_violation", want: "TypeError", except: map[string]string{
			"helper": "OpenAIError", "helper /v1/messages": "AnthropicError", "stream /v1/responses": "This is nulleply.", "helper /v1/responses": "the text",
		}},
		{name: "wrong", fault: "{kind: wrong_content, body: Soup.}", want: "Soup."},
		{name: "refused", fault: "{kind: refusal, message: I must decline.}", want: "I must decline."},
		{name: "large", fault: "{kind: large_response, size_bytes: 50000}", want: "a long text"},
		{name: "retried", fault: "execution_error, schedule: {calls: [1]}", retries: 2, again: true, want: "the text"},
		{name: "waited", fault: fmt.Sprintf("{kind: rate_limit, retry_after: %g}, schedule: {calls: [1]}", retryAfter.Seconds()), retries: 2, again: true, want: "the text"},
		{name: "unretried", fault: "{kind: execution_error, sdk_retry: never}", retries: 2, want: "InternalServerError 500"},
		{name: "unwaited", fault: "{kind: rate_limit, sdk_retry: never}", retries: 2, want: "RateLimitError 429"},
	}
}

func TestTheOfficialModelClientsMeetEveryFault(t *testing.T) {
	t.Parallel()
	cmd := batch(t, []string{node(t), local(t, "peers/models.ts")})
	// Each call has a model and a scenario of its own, so that all can be made at once.
	var calls []modelCall
	var cases []modelCase
	scenarios := "scenarios:\n"
	for _, c := range modelCases() {
		for _, route := range []string{"/v1/chat/completions", "/v1/responses", "/v1/messages"} {
			for _, style := range []string{"plain", "stream", "helper"} {
				made := modelCall{Route: route, Style: style, Model: fmt.Sprint(c.name, "-", len(calls)), Retries: c.retries, TimeoutMS: testkit.Patience.Milliseconds()}
				switch c.name {
				case "tool":
					made.Schema = json.RawMessage(flightSchema)
				case "hang":
					made.TimeoutMS = retryAfter.Milliseconds()
				}
				if calls, cases = append(calls, made), append(cases, c); c.fault != "" {
					scenarios += fmt.Sprintf("  - {name: %s, target: llm_chat, match: {model: %[1]s}, fault: %s}\n", made.Model, c.fault)
				}
			}
		}
	}
	upstream := testkit.Serve(t, "--config", testkit.Config(t, "llm: {mode: mock}"))
	modes, runDirs := []string{"mock", "proxy, upstream_url: " + upstream.URL}, []string{t.TempDir(), t.TempDir()}
	var planned []modelCall
	for i, mode := range modes {
		shim := testkit.Serve(t, "--run-dir", runDirs[i], "--config", testkit.Config(t, "llm: {mode: "+mode+"}\n"+scenarios))
		for _, made := range calls {
			made.Base = shim.URL
			planned = append(planned, made)
		}
	}

	cmd.Stdin = bytes.NewReader(marshal(t, planned))
	result := testkit.Run(t, cmd)
	var outcomes []modelOutcome
	if err := json.Unmarshal([]byte(result.Stdout), &outcomes); err != nil || len(outcomes) != len(planned) {
		t.Fatalf("the clients reported %d of %d calls: %v", len(outcomes), len(planned), err)
	}
	for i, mode := range modes {
		times := arrivals(t, runDirs[i])
		for j, made := range calls {
			c, got, arrived := cases[j], outcomes[i*len(calls)+j], times[made.Model]
			what := fmt.Sprintf("%.5s %s %s %s", mode, c.name, made.Style, made.Route)
			if want := cmp.Or(c.except[made.Style+" "+made.Route], c.except[made.Route], c.except[made.Style], c.want); got.String() != want {
				t.Errorf("%s: got %s (%.80s), want %s", what, got, got.Message, want)
			}
			switch want := map[bool]int{false: 1, true: 2}[c.again]; {
			case c.name == "hang": // on a busy machine, the client may give up before it has sent anything
			case len(arrived) != want:
				t.Errorf("%s: the ledger has %d calls, want %d", what, len(arrived), want)
			case c.name == "waited" && arrived[1].Sub(arrived[0]) < retryAfter:
				t.Errorf("%s: the client waited %s of %s", what, arrived[1].Sub(arrived[0]), retryAfter)
			}
		}
	}
}

// arrivals returns the times of a run's calls, by model.
func arrivals(t *testing.T, runDir string) map[string][]time.Time {
	t.Helper()
	times := map[string][]time.Time{}
	for line := range strings.Lines(testkit.Run(t, testkit.Command(t, "log", "--json", runDir)).Stdout) {
		model := gjson.Get(line, "arguments.model").Str
		times[model] = append(times[model], gjson.Get(line, "time").Time())
	}
	return times
}
