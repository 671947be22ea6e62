//go:build unix

package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/testkit"
)

const chatAgentPackage = "github.com/toolfault/toolfault/internal/testkit/chatagent"

// A paidModel makes a list of calls, retries each once, and keeps the bill. SESSION stands for the id in its prompt.
type paidModel struct {
	mu    sync.Mutex
	spent api.Usage
	url   string
}

func newPaidModel(t testing.TB, calls ...api.ToolCall) *paidModel {
	m := &paidModel{}
	m.url = testkit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := api.ReadRequest(body)
		request.Prompt = string(body) // Compose bills by this
		draft := nextMove(calls, body)
		reply, header := api.Chat.Compose(request, draft)
		request.Stream = false
		plain, _ := api.Chat.Compose(request, draft)
		usage := gjson.GetBytes(plain, "usage")
		m.mu.Lock()
		m.spent = m.spent.Plus(api.Usage{ModelCalls: 1, InputTokens: usage.Get("prompt_tokens").Int(), OutputTokens: usage.Get("completion_tokens").Int()})
		m.mu.Unlock()
		maps.Copy(w.Header(), header)
		_, _ = w.Write(reply)
	}).URL
	return m
}

func nextMove(calls []api.ToolCall, request []byte) api.Draft {
	draft := api.Draft{Serial: "1", Created: time.Now()}
	done, failures := 0, 0
	for _, result := range gjson.GetBytes(request, `messages.#(role=="tool")#.content`).Array() {
		if strings.HasPrefix(result.Str, "Error") {
			failures++
		} else {
			done, failures = done+1, 0
		}
	}
	system := strings.Fields(gjson.GetBytes(request, "messages.0.content").Str)
	switch {
	case failures > 1:
		draft.Text = fmt.Sprintf("Sorry, %s failed twice, so I could not finish.", calls[done].Name)
	case done == len(calls):
		draft.Text = "Your order is placed."
	default:
		draft.Call = &api.ToolCall{Name: calls[done].Name, Arguments: strings.ReplaceAll(calls[done].Arguments, "SESSION", system[len(system)-1])}
	}
	return draft
}

// bill returns what has been spent since the last one.
func (m *paidModel) bill() (spent api.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	spent, m.spent = m.spent, api.Usage{}
	return spent
}

func (m *paidModel) config(t testing.TB) string {
	return fmt.Sprintf(`llm: {mode: proxy, upstream_url: %q}
servers: {shop: {command: [%q, "{trial_dir}/orders.json"]}}
agent: {command: [%q]}
tasks: [{name: shop, prompt: Order what I need.}]
`, m.url, testkit.Build(t, shopServerPackage), testkit.Build(t, chatAgentPackage))
}

func twoCalls() []api.ToolCall {
	return []api.ToolCall{
		{Name: "find_product", Arguments: `{"name":"kettle"}`},
		{Name: "place_order", Arguments: `{"sku":"KT-2041","quantity":1,"idempotency_key":"kettle-SESSION"}`},
	}
}

// checkUsage holds a result's usage to the provider's own bill.
func checkUsage(t *testing.T, result string, m *paidModel, replayed int) api.Usage {
	t.Helper()
	bill := m.bill()
	want := fmt.Sprintf(`{"model_calls":%d,"replayed_calls":%d,"input_tokens":%d,"output_tokens":%d}`, bill.ModelCalls, replayed, bill.InputTokens, bill.OutputTokens)
	equal(t, "usage", gjson.Get(result, "usage|@ugly").Raw, want)
	return bill
}

func TestExplorePaysOnceForThePartBeforeTheFault(t *testing.T) {
	t.Parallel()
	model := newPaidModel(t, twoCalls()...)
	// The stored copy of the model's replies then lacks a value that the server needs.
	l := newLab(t, model.config(t)+"redact: ['KT-\\d+']\n")
	ran := l.exits(0, "explore --json --jobs 2 --run-dir out --kinds network_error,latency")
	contains(t, "stderr", ran.Stderr, "Estimate for 8 faulted trials: about 20 model calls")
	equal(t, "covered", gjson.Get(ran.Stdout, `cases.#(outcome=="covered")#.name`).Raw, `["place_order#1+ latency","find_product#1+ latency"]`)
	equal(t, "the model's calls", checkUsage(t, ran.Stdout, model, 3*2+3*1).ModelCalls, 3+(2+1+2)+(3+2+2))

	dir := gjson.Get(ran.Stdout, `cases.#(name=="place_order#1 network_error").trials.0.dir`).Str
	log := l.exits(0, "log --json", dir).Stdout
	var replayed []bool
	for _, record := range gjson.Get(log, `..#(target=="llm_chat")#`).Array() {
		replayed = append(replayed, record.Get("replayed").Bool())
	}
	equal(t, "replayed", fmt.Sprint(replayed), "[true true false false]")
	orders := gjson.Get(textOf(dir, "orders.json"), "orders")
	equal(t, "what was ordered", orders.Get("#.sku").Raw, `["KT-2041"]`)
	contains(t, "the trial's own prompt", gjson.Get(log, "arguments.messages.0.content").Str, strings.TrimPrefix(orders.Get("0.idempotency_key").Str, "kettle-"))

	for _, file := range []string{"report.html", "report.md"} {
		l.exits(0, "report out -o", file)
		contains(t, file, textOf(l.dir, file), "15 model calls and 9 replayed")
	}
	contains(t, "the terminal", l.exits(0, "gate out").Stdout, "15 model calls and 9 replayed")
}

func TestRunReplaysInShardsAndNotWithAFreshModel(t *testing.T) {
	t.Parallel()
	model := newPaidModel(t, twoCalls()...)
	scenario := "{name: %s, fault: network_error, match: {tool_name: place_order}, schedule: {calls: [1]}}"
	l := newLab(t, model.config(t)+scenarioList(fmt.Sprintf(scenario, "a"), fmt.Sprintf(scenario, "b"), fmt.Sprintf(scenario, "c")))
	checkUsage(t, l.exits(0, "run --json --trials 1 --scenario a --fresh-model").Stdout, model, 0)

	// The second shard has no baseline, so its first trial records for the other.
	l.exits(0, "run --trials 1 --shard 1/2 --run-dir one")
	l.exits(0, "run --trials 1 --shard 2/2 --run-dir two")
	equal(t, "the model's calls", checkUsage(t, l.exits(0, "gate --json one two").Stdout, model, 2+2).ModelCalls, (3+2)+(4+2))
}

func TestMaxTokensStopsInTime(t *testing.T) {
	t.Parallel()
	model := newPaidModel(t, twoCalls()...)
	l := newLab(t, model.config(t))
	for _, limit := range []int64{500, 2500} { // within the clean run, and after it
		result := l.exits(3, fmt.Sprint("explore --json --jobs 3 --kinds network_error --max-tokens ", limit, " --run-dir out", limit)).Stdout
		contains(t, "the reason", gjson.Get(result, "reason").Str, "--max-tokens")
		equal(t, "interrupted", gjson.Get(result, "interrupted").Bool(), true)
		if spent := checkUsage(t, result, model, int(gjson.Get(result, "usage.replayed_calls").Int())).Tokens(); spent > limit || spent < limit/3 {
			t.Errorf("%d tokens were spent, with a limit of %d", spent, limit)
		}
	}
	contains(t, "the error", l.exits(2, "explore --resume out500").Stderr, "stopped in its clean run")
	before := gjson.Get(textOf(l.dir, "out2500", "result.json"), "usage.input_tokens").Int()
	resumed := l.exits(0, "explore --json --resume out2500").Stdout
	equal(t, "the tokens of both parts", gjson.Get(resumed, "usage.input_tokens").Int(), before+model.bill().InputTokens)
	contains(t, "the error", l.exits(2, "explore --max-tokens 0").Stderr, "above zero")
	contains(t, "the error", newLab(t, shopServer).exits(2, "explore --max-tokens 9 -- true").Stderr, "needs an llm block")
}

// BenchmarkModelCalls counts the calls that explore makes to a model, for a task of five tool calls. Each
// comparison tries the same kinds of fault on both sides, and fails unless the findings are the same.
func BenchmarkModelCalls(b *testing.B) {
	model := newPaidModel(b,
		api.ToolCall{Name: "find_product", Arguments: `{"name":"kettle"}`},
		api.ToolCall{Name: "place_order", Arguments: `{"sku":"KT-2041","quantity":1}`},
		api.ToolCall{Name: "find_product", Arguments: `{"name":"mug"}`},
		api.ToolCall{Name: "place_order", Arguments: `{"sku":"MG-7718","quantity":2}`},
		api.ToolCall{Name: "list_orders", Arguments: `{}`})
	explore := func(b *testing.B, program string, flags ...string) (spent api.Usage, findings []string) {
		cmd := testkit.Command(b, append([]string{"explore", "--json", "--seed=1", "--jobs=2", "--config", testkit.Config(b, model.config(b))}, flags...)...)
		cmd.Path = program
		out, err := cmd.Output()
		for _, f := range gjson.GetBytes(out, "findings").Array() {
			findings = append(findings, f.Get("kind").Str+" "+f.Get("tool").Str)
		}
		if findings == nil {
			b.Fatalf("%s found nothing: %v: %.600s", program, err, out)
		}
		return model.bill(), slices.Sorted(slices.Values(findings))
	}
	compare := func(b *testing.B, yardstick string, yardstickFlags, flags []string) {
		for b.Loop() {
			before, foundBefore := explore(b, yardstick, yardstickFlags...)
			now, found := explore(b, testkit.Toolfault(b), flags...)
			if !slices.Equal(found, foundBefore) {
				b.Errorf("the findings were %q, and are %q", foundBefore, found)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(found)), "findings")
			b.ReportMetric(float64(before.ModelCalls), "calls-before")
			b.ReportMetric(float64(now.ModelCalls), "calls")
			b.ReportMetric(float64(now.ModelCalls)/float64(before.ModelCalls), "calls/before")
			b.ReportMetric(float64(now.Tokens())/float64(before.Tokens()), "tokens/before")
		}
	}
	b.Run("against-no-savings", func(b *testing.B) {
		compare(b, testkit.Toolfault(b), []string{"--fresh-model", "--every-case"}, nil)
	})
	b.Run("against-first-release", func(b *testing.B) {
		release := os.Getenv("TOOLFAULT_BEFORE")
		if release == "" {
			b.Skip("set TOOLFAULT_BEFORE to the path of the first release's binary")
		}
		itsKinds := []string{"--kinds=network_error,rate_limit,timeout_after_commit,remove_fields,empty_list,wrong_values,phantom_success"}
		compare(b, filepath.Clean(release), itsKinds, itsKinds)
	})
}
