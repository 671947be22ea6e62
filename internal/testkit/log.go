package testkit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
)

// A Record is one line of `toolfault log --json`. It is declared apart from the
// ledger's own type so that a renamed field fails the tests.
type Record struct {
	Seq       int             `json:"seq"`
	Server    string          `json:"server"`
	Method    string          `json:"method"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Write     bool            `json:"write"`
	Faults    []call.Fault    `json:"faults"`
	Unfired   []call.Fault    `json:"unfired"`
	Effect    call.Effect     `json:"effect"`
	Attempts  []Attempt       `json:"attempts"`
	Truth     *Outcome        `json:"truth"`
	Shown     *Outcome        `json:"shown"`
	Changes   []call.Change   `json:"changes"`
}

// An Attempt is one delivery of a call.
type Attempt struct {
	Server string      `json:"server"`
	Effect call.Effect `json:"effect"`
	// Tool and Arguments are set where they differ from the agent's.
	Tool        string          `json:"tool"`
	Arguments   json.RawMessage `json:"arguments"`
	OtherWriter bool            `json:"other_writer"`
	Late        bool            `json:"late"`
}

// Trail returns the attempts in short, as in "main:not_run backup:committed".
func (r Record) Trail() string {
	steps := make([]string, len(r.Attempts))
	for i, attempt := range r.Attempts {
		steps[i] = attempt.Server + ":" + string(attempt.Effect)
	}
	return strings.Join(steps, " ")
}

// An Outcome is what a server answered, or what an agent was shown.
type Outcome struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
	Raw    json.RawMessage `json:"raw,omitempty"`
}

// String returns the outcome as JSON, which is null for a nil one.
func (o *Outcome) String() string {
	text, _ := json.Marshal(o)
	return string(text)
}

// Log returns a run's records as `toolfault log --json` prints them.
func Log(t testing.TB, runDir string) []Record {
	t.Helper()
	result := Run(t, Command(t, "log", "--json", runDir))
	if result.Code != 0 {
		t.Fatalf("toolfault log exited with %d", result.Code)
	}
	var records []Record
	for line := range strings.Lines(result.Stdout) {
		var record Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("toolfault log printed %.300q: %v", line, err)
		}
		records = append(records, record)
	}
	return records
}
