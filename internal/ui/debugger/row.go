package debugger

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/ui/page"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/ledger"
)

// The page keeps to these limits; the ledger has everything.
const (
	maxRows      = 500
	maxNameBytes = 8000
	maxChanges   = 20
)

// A request is what the agent asked, or a guard. JSON goes to the page as text, since
// JavaScript would round its large numbers.
type request struct {
	Server    string `json:"server"`
	Tool      string `json:"tool"`
	Write     bool   `json:"write"`
	Guard     string `json:"guard,omitempty"`
	Arguments string `json:"arguments"`
	// ArgumentParts is the same text, with its directions.
	ArgumentParts []page.Stretch `json:"argument_parts"`
}

func newRequest(server, tool, guard string, write bool, arguments []byte) request {
	laidOut := page.Arguments(arguments)
	return request{server, truncate(tool), write, guard, laidOut.String(), laidOut.Stretches()}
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
	// Changes say what faults did to values, and Guards what guards did.
	Changes    []string  `json:"changes"`
	Guards     []string  `json:"guards"`
	Truth      replyView `json:"truth"`
	Shown      replyView `json:"shown"`
	Differs    bool      `json:"differs"`
	DurationMS float64   `json:"duration_ms"`
}

// A replyView is a reply as the page shows it: its form, such as "tool error", and its text.
type replyView struct {
	Form string `json:"form"`
	Text string `json:"text"`
	// Parts is the same text, with its directions and marks.
	Parts []page.Stretch `json:"parts"`
}

func newRow(r ledger.Record) row {
	truth, shown, _ := page.Replies(&r)
	noTruth := "no answer"
	if r.Effect == call.NotRun {
		noTruth = "the tool did not run"
	}
	w := row{
		Seq: r.Seq, request: newRequest(r.Server, r.Tool, r.Guard, r.Write != nil && *r.Write, r.Arguments),
		Faults: r.Faults, Unfired: r.Unfired, Effect: r.Effect, Deliveries: len(r.Attempts), Miss: r.Miss, DurationMS: r.DurationMS,
		Truth:   replyView{formOf(r.Truth, noTruth), truth.String(), truth.Stretches()},
		Shown:   replyView{formOf(r.Shown, report.NoReply(r.Ending)), shown.String(), shown.Stretches()},
		Differs: r.Shown == nil || !reflect.DeepEqual(r.Truth, r.Shown), Guards: page.DescribeGuards(r.Guards),
	}
	for _, change := range r.Changes[:min(len(r.Changes), maxChanges)] {
		w.Changes = append(w.Changes, page.DescribeChange(change))
	}
	if more := len(r.Changes) - maxChanges; more > 0 {
		w.Changes = append(w.Changes, fmt.Sprintf("and %d more", more))
	}
	return w
}

func formOf(m *ledger.Message, absent string) string {
	switch {
	case m == nil:
		return absent
	case m.Status != 0:
		return fmt.Sprintf("HTTP %d", m.Status)
	case m.Error != nil:
		return truncate(strings.TrimSpace("error " + string(rawjson.Field(m.Error, "code"))))
	case wire.Message{Result: m.Result}.IsToolError():
		return "tool error"
	case m.Result != nil:
		return "result"
	}
	return "no valid reply"
}

func truncate(text string) string {
	if len(text) <= maxNameBytes {
		return text
	}
	return fmt.Sprintf("%s … %d more bytes are in the ledger", strings.ToValidUTF8(text[:maxNameBytes], ""), len(text)-maxNameBytes)
}
