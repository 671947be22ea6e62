package propose

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/ledger"
)

func reply(data string) *ledger.Message {
	return &ledger.Message{Result: json.RawMessage(`{"structuredContent":` + data + `}`)}
}

func record(tool string, write bool, arguments, result string) ledger.Record {
	return ledger.Record{Tool: tool, Write: &write, Arguments: json.RawMessage(arguments), Effect: call.Committed, Truth: reply(result), Shown: reply(result)}
}

func read(id, total string) ledger.Record {
	return record("get_order", false, `{"id":`+id+`}`, `{"year":2026,"order":{"total_items":500,"total":`+total+`}}`)
}

func refund(id, amount string) ledger.Record {
	return record("refund", true, `{"order_id":`+id+`,"amount":`+amount+`,"trace_id":"t"}`, `{"ok":true}`)
}

func runOf(records ...ledger.Record) Run {
	for i := range records {
		records[i].Seq = i + 1
	}
	return Run{"run", evidence.New(evidence.Evidence{Records: records})}
}

func statements(all []Candidate) (text string) {
	for _, c := range all {
		text += c.Statement + "\n"
	}
	return text
}

func broken(t *testing.T, all []Candidate, run Run) string {
	t.Helper()
	var kinds []string
	for _, c := range all {
		if holds, err := invariant.NewWorld(run.History, "").Holds(c.Check); err != nil {
			t.Errorf("%v in\n%s", err, c.Check)
		} else if !holds {
			kinds = append(kinds, string(c.Kind))
		}
	}
	return strings.Join(kinds, " ")
}

func refundRules() []Candidate {
	kept, _ := suggestFromRuns(nil, []Run{runOf(read("1", "80"), refund("1", "30"), read("2", "20"), refund("2", "20"))})
	return kept
}

func TestRulesFromARun(t *testing.T) {
	const want = `refund takes effect at most once for each order
The amount of refund, summed for each order, is never more than the order's order.total from get_order
refund comes only after get_order for the same order
The amount of refund is above zero
`
	rules := refundRules()
	if got := statements(rules); got != want {
		t.Fatalf("got\n%swant\n%s", got, want)
	}
	inflated, failed := read("1", "80"), read("1", "80")
	inflated.Shown, failed.Effect, failed.Truth = read("1", "800").Shown, call.NotRun, nil
	refused := refund("1", "-900")
	refused.Effect = call.Failed
	for name, c := range map[string]struct {
		run  Run
		want string
	}{
		"nothing":           {runOf(), ""},
		"twice":             {runOf(read("1", "80"), refund("1", "30"), refund(`"1"`, "40")), "once"},
		"too much in all":   {runOf(read("1", "80"), refund("1", "50"), refund("1", "40")), "once cap"},
		"rounding":          {runOf(read("1", "0.3"), refund("1", "0.1"), refund("1", "0.2")), "once"},
		"another's total":   {runOf(read("1", "8"), read("2", "900"), refund("1", "50")), "cap"},
		"shown more":        {runOf(inflated, refund("1", "800")), "cap"},
		"read failed":       {runOf(failed, refund("1", "800")), "after"},
		"read afterwards":   {runOf(refund("1", "80"), read("1", "0")), "after"},
		"refused":           {runOf(refused), ""},
		"zero":              {runOf(read("1", "80"), refund("1", "0")), "positive"},
		"a tool named near": {runOf(record("refunds", true, `{}`, `{}`)), ""},
	} {
		if got := broken(t, rules, c.run); got != c.want {
			t.Errorf("%s: broke %q, want %q", name, got, c.want)
		}
	}
}

func TestChecksNeverErrOnJunk(t *testing.T) {
	rules := refundRules()
	junk := []string{"null", "true", `""`, `"x"`, "[]", "[{}]", "{}", `{"get":1,"order":3}`, "-1", "1e999", "0.5", strings.Repeat("9", 400)}
	for _, a := range junk {
		for _, b := range junk {
			broken(t, rules, runOf(read(a, b), read(a, "1.5"), refund(a, b), refund(a, "1.5"),
				record("get_order", false, a, b), record("get_order", false, `{"id":`+a+`}`, b), record("refund", true, a, b)))
		}
	}
}

// A loop over the run inside another would pass the limit on steps.
func TestChecksFitALongRun(t *testing.T) {
	rules := refundRules()
	for keys, want := range map[int]string{3000: "", 1: "once"} {
		var records []ledger.Record
		for i := range 3000 {
			records = append(records, read(fmt.Sprint(i%keys), "9000"), refund(fmt.Sprint(i%keys), "1"))
		}
		if got := broken(t, rules, runOf(records...)); got != want {
			t.Errorf("%d keys: broke %q, want %q", keys, got, want)
		}
	}
}

func TestCoincidencesAndBrokenRulesAreLeftOut(t *testing.T) {
	episode := func(id, n int) Run {
		return runOf(record("get_customer", false, fmt.Sprintf(`{"customer_id":%d}`, id), `{"balance":999}`),
			record("get_box", false, fmt.Sprintf(`{"box_id":%d}`, id), fmt.Sprintf(`{"room":%d,"year":2026}`, n)),
			record("fill", true, fmt.Sprintf(`{"box_id":%d,"amount":%d}`, id, n), `{}`))
	}
	caps := func(runs ...Run) string {
		kept, _ := suggestFromRuns(nil, runs)
		return statements(slices.DeleteFunc(kept, func(c Candidate) bool { return c.Kind != Cap }))
	}
	if got := caps(episode(1, 5), episode(1, 5)); got != "" {
		t.Errorf("one pair of numbers gave %s", got)
	}
	if got := caps(episode(1, 5), episode(2, 7)); !strings.HasSuffix(got, "room from get_box\n") || strings.Count(got, "\n") != 1 {
		t.Errorf("two exact fits gave %q", got)
	}
	kept, dropped := suggestFromRuns(nil, []Run{runOf(refund("1", "5"), refund("1", "6"))})
	if len(kept) != 1 || len(dropped) != 1 || !strings.HasPrefix(dropped[0].ID, "once-") {
		t.Errorf("kept %s, dropped %v", statements(kept), dropped)
	}
}

func TestRulesFromASchema(t *testing.T) {
	schema := []byte(`{"$defs":{"Why":{"enum":["late",2]}},"properties":{"orderId":{"type":"integer","maximum":9007199254740991},
		"why":{"$ref":"#/$defs/Why"},"amount":{"anyOf":[{"type":"number","minimum":-5,"exclusiveMaximum":1e2},{"type":"null"}]},"odd":true}}`)
	kept, dropped := suggestFromRuns([]evidence.Tool{
		{Tool: call.Tool{Name: "pay", Write: true, InputSchema: schema}},
		{Tool: call.Tool{Name: "quote", InputSchema: schema}},
		{Tool: call.Tool{Name: "close", Write: true, Idempotent: true, InputSchema: []byte(`{"properties":{"id":{"type":"string"}}}`)}},
	}, nil)
	const want = "pay takes effect at most once for each order\nThe amount of pay is at least -5 and below 1e2\nThe why of pay is one of \"late\", 2\n"
	if got := statements(kept); got != want || dropped != nil {
		t.Fatalf("got\n%swant\n%sdropped %v", got, want, dropped)
	}
	for arguments, want := range map[string]string{`{"amount":-5,"why":2}`: "", `{"amount":100}`: "bounds", `{"why":{}}`: "bounds", `{"amount":"x","why":null}`: ""} {
		if got := broken(t, kept, runOf(record("pay", true, arguments, `{}`))); got != want {
			t.Errorf("%s broke %q, want %q", arguments, got, want)
		}
	}
}

func TestOddNamesSurviveTheConfig(t *testing.T) {
	for _, odd := range []string{`a") or ("`, "a\nb\\", "%s ${HOME} #: '", "退款\u2028\u00a0“x”", "a  b"} {
		key, amount := rawjson.Quote(odd+"_id"), rawjson.Quote(odd+" amount")
		look := record(odd+" look", false, fmt.Sprintf(`{%s:1}`, key), fmt.Sprintf(`{%s:{"total":9}}`, key))
		pay := record(odd, true, fmt.Sprintf(`{%s:1,%s:9}`, key, amount), `{}`)
		kept, dropped := suggestFromRuns(nil, []Run{runOf(look, pay), runOf(look, pay)})
		if len(kept) != 4 {
			t.Fatalf("%q: kept %s, dropped %v", odd, statements(kept), dropped)
		}
		dir := t.TempDir()
		path := filepath.Join(dir, "toolfault.yaml")
		if err := Accept(path, kept[:3]); err != nil {
			t.Fatal(err)
		}
		if err := Reject(path, kept[3:]); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(path)
		if files, _ := os.ReadDir(dir); err != nil || len(files) != 1 || len(Undecided(kept, cfg.Invariants)) > 0 || cfg.Invariants[3].Active() {
			t.Fatalf("%q: %v, files %v, config %+v", odd, err, files, cfg)
		}
		for i := range 3 {
			kept[i].Check = cfg.Invariants[i].Check
		}
		if got := broken(t, kept, runOf(pay, look, pay)); got != "once cap after" {
			t.Errorf("%q: broke %q", odd, got)
		}
	}
}

func TestAConfigThatWouldNotLoadIsLeftAlone(t *testing.T) {
	path, rules := filepath.Join(t.TempDir(), "toolfault.yaml"), refundRules()
	if err := Accept(path, rules); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(path)
	err := Accept(path, rules[:1])
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "duplicate") || string(after) != string(before) {
		t.Errorf("%v, and the file is\n%s", err, after)
	}
}

func suggestFromRuns(listed []evidence.Tool, runs []Run) (kept []Candidate, dropped []Dropped) {
	kept, dropped, _ = suggest(listed, runs, files{}, nil)
	return kept, dropped
}
