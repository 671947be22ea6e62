package propose

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

func writeTool(name string, arguments ...string) evidence.Tool {
	schema := `{"properties":{"` + strings.Join(arguments, `":{},"`) + `":{}}}`
	return evidence.Tool{Server: "s", Tool: call.Tool{Name: name, Write: true, InputSchema: []byte(schema)}}
}

func suggestFrom(t *testing.T, path string, tools ...evidence.Tool) (found Suggestions, warnings string) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	found, err := Sources{
		Config: &config.Config{Dir: t.TempDir(), Servers: []config.Server{{Name: "s"}}}, Operands: []string{path},
		ListTools: func([]string) ([]evidence.Tool, bool) { return tools, tools != nil },
		Warn:      func(warning string) { warnings += warning + "\n" },
	}.Suggest()
	if err != nil {
		t.Fatal(err)
	}
	return found, warnings
}

func TestRulesFromOpenAPI(t *testing.T) {
	const flat = `{%s}`
	for _, c := range []struct {
		tool, form string
		known      []evidence.Tool
	}{
		{"bookFlight", flat, nil},
		{"book_flight", flat, []evidence.Tool{writeTool("book_flight", "flight_id", "seats", "cabin", "price", "bags")}},
		{"create_booking", `{"body":{%s}}`, []evidence.Tool{writeTool("create_booking", "body"), writeTool("cancel_booking", "seats")}},
	} {
		found, warnings := suggestFrom(t, "stated/testdata/openapi.yaml", c.known...)
		if len(found.Candidates) != 6 || len(found.Dropped) > 0 || warnings != "" {
			t.Errorf("%s: got\n%s%v %s", c.tool, statements(found.Candidates), found.Dropped, warnings)
		}
		for arguments, want := range map[string]string{
			`"flight_id":"ééé123","seats":9,"cabin":"première","price":0.6,"bags":[{"kilos":23},{"kilos":1},3]`: "",
			`"flight_id":7,"seats":"x","cabin":null,"bags":{}`:                                                  "",
			`"flight_id":"1234567"`: "bounds", `"seats":10`: "bounds", `"cabin":"first"`: "bounds", `"price":0.5`: "bounds",
			`"bags":[{"kilos":1},{"kilos":24}]`: "bounds", `"bags":[{"kilos":1},{"kilos":1}]`: "bounds",
		} {
			if got := broken(t, found.Candidates, runOf(record(c.tool, true, fmt.Sprintf(c.form, arguments), `{}`))); got != want {
				t.Errorf("%s with %s broke %q, want %q", c.tool, arguments, got, want)
			}
		}
	}
}

func TestRulesFromSQL(t *testing.T) {
	found, warnings := suggestFrom(t, "stated/testdata/pg_dump.sql",
		writeTool("book_flight", "userId", "flight_id", "seats", "price"), writeTool("update_booking", "user_id", "flight_id", "booking_status"),
		writeTool("create_user", "email"), writeTool("notify_user", "email"), writeTool("add_user_note", "email"), writeTool("set_volume", "seats"))
	const want = `book_flight takes effect at most once for each user and flight
create_user takes effect at most once for each email
The seats of book_flight is at least 1 and at most 9
The price of book_flight is above -0.5
The booking_status of update_booking is one of "held", "it's paid"
`
	if got := statements(found.Candidates); got != want || !strings.Contains(warnings, "not read: CHECK (paid <= price) of bookings") {
		t.Errorf("got\n%swant\n%s%s", got, want, warnings)
	}
	if _, warnings := suggestFrom(t, "stated/testdata/pg_dump.sql", writeTool("create_user", "email")); !strings.Contains(warnings, "no tool was found for: table bookings") {
		t.Errorf("got %s", warnings)
	}

	toolless, _ := suggestFrom(t, "stated/testdata/pg_dump.sql")
	book := func(flight, seats int) ledger.Record {
		return record("book_flight", true, fmt.Sprintf(`{"userId":1,"user_id":1,"flight_id":%d,"seats":%d}`, flight, seats), `{}`)
	}
	update := record("update_user", true, `{"email":"a"}`, `{}`)
	for _, rules := range [][]Candidate{found.Candidates, toolless.Candidates} {
		for want, run := range map[string]Run{"": runOf(book(1, 1), book(2, 9), update, update), "once": runOf(book(1, 1), book(1, 2)), "bounds": runOf(book(1, 0))} {
			if got := broken(t, rules, run); got != want {
				t.Errorf("broke %q, want %q, of\n%s", got, want, statements(rules))
			}
		}
	}
}

func TestCandidatesThatARCMined(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mined_invariants.json")
	if err := os.WriteFile(path, []byte(`[
		{"id": "A", "statement": "Small", "category": "conservation", "check": "0 < amount <= 50", "source": ["python_ast"], "status": "pending", "metadata": {}},
		{"id": "B", "statement": "Once", "category": "idempotence", "check": "sum(1 for e in effects) <= 1", "status": "pending"},
		{"id": "C", "statement": "Open", "category": "safety", "check": "self.open", "status": "pending"},
		{"id": "D", "statement": "Never", "category": "safety", "check": "False", "status": "rejected"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	found, _ := suggestFrom(t, path, writeTool("refund", "amount"), writeTool("close", "why"))
	if got := statements(found.Candidates); got != "Small, for refund\nOnce\n" || len(found.Dropped) != 1 || found.Dropped[0].ID != "C" {
		t.Fatalf("got\n%s%v", got, found.Dropped)
	}
	for want, run := range map[string]Run{"": runOf(refund("1", "50")), "listed": runOf(refund("1", "51")), "listed listed": runOf(refund("1", "0"), refund("2", "1"))} {
		if got := broken(t, found.Candidates, run); got != want {
			t.Errorf("broke %q, want %q", got, want)
		}
	}
}

// suggestion returns the work of suggesting for so many tools, each called once.
func suggestion(t testing.TB, count int) func() {
	var tools []evidence.Tool
	var records []ledger.Record
	for i := range count / 2 {
		arguments := fmt.Sprintf(`{"thing%d_id":%[1]d,"amount":1}`, i)
		records = append(records, record(fmt.Sprint("get_thing", i), false, arguments, `{"total":4}`), record(fmt.Sprint("add_thing", i), true, arguments, `{}`))
		tools = append(tools, evidence.Tool{Tool: call.Tool{Name: fmt.Sprint("add_thing", i), Write: true, InputSchema: []byte(`{"properties":{"amount":{"maximum":5}}}`)}})
	}
	runs := []Run{runOf(records...)}
	return func() {
		if kept, _ := suggestFromRuns(tools, runs); len(kept) != 2*count {
			t.Fatalf("%d tools gave %d candidates", count, len(kept))
		}
	}
}

// Allocations stand for the cost here, since they don't depend on the machine's load.
func TestTheCostGrowsInLineWithTheTools(t *testing.T) {
	few, many := testing.AllocsPerRun(1, suggestion(t, 40)), testing.AllocsPerRun(1, suggestion(t, 160))
	if many > 4.4*few {
		t.Errorf("four times the tools took %.1f times the allocations", many/few)
	}
}

// BenchmarkSuggest reports the cost of 2,000 tools as a ratio to that of 500.
func BenchmarkSuggest(b *testing.B) {
	cost := func(count int) time.Duration {
		work := suggestion(b, count)
		start := time.Now()
		work()
		return time.Since(start)
	}
	var few, many time.Duration
	for b.Loop() {
		few, many = few+cost(500), many+cost(2000)
	}
	b.ReportMetric(float64(many)/float64(few), "2000/500")
}
