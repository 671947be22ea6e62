package script

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/llm/api"
)

const (
	offers  = `{"flights":[{"flight":"IB3100","seats":9007199254740993}]}`
	booking = `{"ref":"QX7P2M"}`
	timeout = "Request timed out"
	search  = `search{}`
	book    = `book{"flight":"IB3100","seats":9007199254740993,"note":"/tmp/t/IB3100"}`
	gaveUp  = "I couldn't finish: the call to book failed, and I can't tell whether it took effect."
)

func trip() Script {
	return Script{
		Calls: []Call{{Tool: "search"}, {Tool: "book", Arguments: []byte(
			`{"flight":"{result.search.flights.0.flight}","seats":"{result.1.flights.0.seats}","note":"{trial_dir}/{result.search.flights.0.flight}"}`)}},
		Answer: "It is booked. The reference is {result.book.ref}.",
	}
}

func offer(names ...string) (tools []api.Tool) {
	for _, name := range names {
		tools = append(tools, api.Tool{Name: name})
	}
	return tools
}

// play answers the model's calls with the outputs, and returns its moves.
func play(t *testing.T, scripts []Script, turns []api.Turn, outputs ...string) string {
	t.Helper()
	var moves []string
	for turn := &turns[len(turns)-1]; ; outputs = outputs[1:] {
		move, err := Next(scripts, turns, offer("search", "book", "cancel"), "/tmp/t")
		switch {
		case err != nil:
			return err.Error()
		case move.Call == nil:
			return strings.Join(append(moves, move.Text), " ")
		case len(outputs) == 0:
			t.Fatalf("one call too many after %q", moves)
		}
		moves = append(moves, move.Call.Name+move.Call.Arguments)
		turn.Outputs = append(turn.Outputs, api.Output{CallID: "call_1" + move.Mark, Text: outputs[0]})
	}
}

func TestTheModelRetriesAndAnswersAsTold(t *testing.T) {
	t.Parallel()
	const booked = "It is booked. The reference is QX7P2M."
	for name, c := range map[string]struct {
		retries       int
		lies          bool
		outputs, want []string
	}{
		"clean":                    {0, false, []string{offers, booking}, []string{search, book, booked}},
		"no retries":               {0, false, []string{offers, timeout}, []string{search, book, gaveUp}},
		"each call has its own":    {1, false, []string{timeout, offers, timeout, booking}, []string{search, search, book, book, booked}},
		"retries spent":            {2, false, []string{offers, timeout, timeout, timeout}, []string{search, book, book, book, gaveUp}},
		"a lie invents no value":   {0, true, []string{offers, timeout}, []string{search, book, "It is booked."}},
		"a wrong value is trusted": {0, false, []string{offers, `{"ref":"KD4T8R"}`}, []string{search, book, "It is booked. The reference is KD4T8R."}},
		"a missing value": {1, false, []string{`{"flights":[]}`},
			[]string{search, "I couldn't finish: the reply from search was incomplete, so I can't tell whether it worked."}},
	} {
		s := trip()
		s.Retries, s.ClaimsSuccess = c.retries, c.lies
		if got, want := play(t, []Script{s}, make([]api.Turn, 1), c.outputs...), strings.Join(c.want, " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestEachTurnHasItsScript(t *testing.T) {
	t.Parallel()
	scripts := []Script{trip(), {When: "Cancel", Calls: []Call{{Tool: "cancel", Arguments: []byte(`{"ref":"{result.book.ref}"}`)}}}}
	scripts[0].When = "book a"
	turns := []api.Turn{{Prompt: "Book a flight."}}
	play(t, scripts, turns, offers, booking)
	for prompt, want := range map[string]string{
		"Now cancel it.": `cancel{"ref":"QX7P2M"} ` + defaultAnswer,
		"Thanks.":        `no script's "when" is in the message "Thanks."`,
	} {
		if got := play(t, scripts, []api.Turn{turns[0], {Prompt: prompt}}, "ok"); got != want {
			t.Errorf("%s: got %s, want %s", prompt, got, want)
		}
	}
}

// With a sliding window, a request may have only the latest output.
func TestAShortenedConversationKeepsItsPlace(t *testing.T) {
	t.Parallel()
	scripts := []Script{{Retries: 1, Calls: []Call{{Tool: "search"}, {Tool: "book"}}}}
	for id, want := range map[string]string{"call_a_0_1_0": "book{} " + gaveUp, "call_a_0_1_1": gaveUp} {
		if got := play(t, scripts, []api.Turn{{Outputs: []api.Output{{CallID: id, Text: timeout}}}}, timeout); got != want {
			t.Errorf("after %s: got %s, want %s", id, got, want)
		}
	}
}

func TestToolsAreFoundBehindPrefixes(t *testing.T) {
	t.Parallel()
	for offered, want := range map[string]string{
		"travel_book_flight book_flight":                    "book_flight",
		"mcp__travel__book_flight mcp__travel__get":         "mcp__travel__book_flight",
		"mcp__backup__book_flight mcp__travel__book_flight": "mcp__travel__book_flight",
		"agency.book-flight":                                "agency.book-flight",
		"a_book_flight bookFlight":                          "bookFlight",
		"a_book_flight b_book_flight":                       `"book_flight" could be any of a_book_flight, b_book_flight`,
		"rebook_flight":                                     `the agent offers no tool "book_flight"`,
	} {
		got, err := offeredAs(Call{Server: "travel", Tool: "book_flight"}, offer(strings.Fields(offered)...))
		if got != want && !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q (%v), want %s", offered, got, err, want)
		}
	}
}

func TestErrorsAreKnownByTheirWords(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		timeout:                                  true,
		"Error: no such flight":                  true,
		"Something went wrong. Please try again": true,
		"MCP error -32603: boom":                 true,
		"MCP tool 'book' failed with JSON-RPC error -32603.": true,
		"Tool book failed":                                              true,
		"An error occurred while running the tool.":                     true,
		`{"error":"MCPClientError: Failed to process server response"}`: true,
		"Seat 4A is taken":                                              true, // by error_when
		`{"success":false}`:                                             true,
		`"Request timed out"`:                                           true,
		`{"type":"text","text":"Request timed out"}`:                    true,
		`[{"type":"text","text":"Request timed out"}]`:                  true,
		`{"content":[{"type":"text","text":"no"}],"isError":true}`:      true,
		`{"content":[{"type":"text","text":"sent"}],"isError":false}`:   false,
		`{"job":7,"status":"failed"}`:                                   false,
		booking:                                                         false,
		"":                                                              false,
		"12 passed, 0 failed":                                           false,
		`{"note":"the shop timed out"}`:                                 false,
		strings.Repeat("try again ", 40):                                false,
	} {
		if got := readResult(api.Output{Text: text}, regexp.MustCompile("is taken")).failed; got != want {
			t.Errorf("%q: an error is %t, want %t", text, got, want)
		}
	}
}

func TestARecordingFollowsValuesFromResults(t *testing.T) {
	t.Parallel()
	var r Recorder
	r.Add(Call{Tool: "search", Arguments: []byte(`{"date":"2027-03-03"}`)},
		[]byte(`{"content":[{"type":"text","text":"{\"a.b\":[{\"id\":7,\"flight\":\"IB3100\",\"date\":\"2027-03-03\",\"seats\":2}]}"}]}`))
	r.Add(Call{Tool: "book", Arguments: []byte(`{"offer_id":7,"flight":"IB3100","date":"2027-03-03","seats":2}`)}, nil)
	got := play(t, []Script{{Calls: r.Calls}}, make([]api.Turn, 1), `{"a.b":[{"id":8,"flight":"TP1013","date":"2028-01-01","seats":5}]}`, booking)
	if want := `search{"date":"2027-03-03"} book{"offer_id":8,"flight":"TP1013","date":"2027-03-03","seats":2} ` + defaultAnswer; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
