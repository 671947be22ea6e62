package repro

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// An Incident is the real failures of a recorded run.
type Incident struct {
	Scenarios []faults.Scenario
	// Refusals are the numbers of the calls that were left out as the server's right answer.
	Refusals []int
	Servers  []string
	// Requests are what the user said in each turn, if the records keep it.
	Requests []string
}

// ReadIncident pins a fault to each call that failed with none injected.
func ReadIncident(path string, warn func(string)) (incident Incident, err error) {
	t, err := readTrace(path, warn)
	if err != nil {
		return incident, err
	}
	var pins []pin
	for at, s := range t.sites {
		if s.record.Said != nil {
			said, err := answer.ParseSaid(s.record.Said)
			if err != nil {
				return incident, fmt.Errorf("%s: %w", path, err)
			}
			incident.Requests = said.Requests
		}
		if s.Secondary || s.Target == call.LLMChat || len(s.record.Faults) > 0 || s.record.Miss || s.record.Mocked {
			continue
		}
		switch fault, what := closestFault(s); {
		case what == "":
		case t.isRefusal(at):
			incident.Refusals = append(incident.Refusals, s.record.Seq)
		default:
			p := t.pin(at, true, fault)
			p.Summary = fmt.Sprintf("Call %d %s.", s.record.Seq, what)
			if s.Tool.Write && s.record.Effect == call.Unknown {
				p.Summary += " The ledger can't tell whether it landed."
			}
			pins = append(pins, p)
		}
	}
	incident.Scenarios, incident.Servers = nameScenarios(pins), t.servers()
	return incident, nil
}

// closestFault returns the fault that is most like what happened to a call, and a
// phrase that describes it. The phrase is "" for a call that went well.
func closestFault(s site) (faults.Fault, string) {
	r, reply := s.record, replyOf(s.record)
	attemptErr := ""
	if n := len(r.Attempts); n > 0 && r.Effect != call.Committed {
		attemptErr = r.Attempts[n-1].Error
	}
	if attemptErr != "" && r.Truth == nil {
		reply.Status = 0 // the shim made it up, for a server that gave no answer
	}
	if fault, what := missingReplyFault(s); what != "" {
		return fault, what
	}
	if fault, what := statusFault(s, reply); what != "" {
		return fault, what
	}
	if fault, what := malformedReplyFault(reply); what != "" {
		return fault, what
	}
	// A tool may report its failure or its timeout in a result that has no isError.
	reportsFailure := r.Effect == call.Failed && r.Interim == nil || r.Effect == call.Unknown && intent.LeavesOutcomeOpen(errorText(reply))
	succeeded := !evidence.IsError(&reply) && (r.Effect == call.Committed || reply.Result != nil && !reportsFailure)
	if succeeded {
		return faults.Fault{}, ""
	}
	return errorFault(s, reply, attemptErr)
}

// mayHaveWritten reports whether the call is a write that took effect, or may have.
func (s site) mayHaveWritten() bool {
	return s.Tool.Write && (s.record.Effect == call.Committed || s.record.Effect == call.Unknown)
}

// lostReply returns a timeout or a disconnect, after the commit if there may have been one.
func lostReply(s site, kind string) faults.Fault {
	if s.mayHaveWritten() {
		kind += "_after_commit"
	}
	return newFault(kind, "", "")
}

func missingReplyFault(s site) (faults.Fault, string) {
	r := s.record
	endedUnanswered := r.Ending != ledger.Answered && r.Ending != ""
	noReplyRecorded := r.Shown == nil && r.Truth == nil && r.Effect == call.Unknown
	switch {
	case !endedUnanswered && !noReplyRecorded:
		return faults.Fault{}, ""
	case r.Ending == ledger.Dropped:
		return lostReply(s, "disconnect"), "lost its connection"
	case r.Effect == call.Committed:
		return lostReply(s, "timeout"), "succeeded, but the agent never saw the reply"
	}
	return lostReply(s, "timeout"), "got no reply"
}

func statusFault(s site, reply ledger.Message) (faults.Fault, string) {
	const lastErrorStatus = 599
	r := s.record
	switch {
	case reply.Status == http.StatusTooManyRequests:
		f := newFault("rate_limit", "", "")
		if date, err := http.ParseTime(reply.RetryAfter); err == nil && !r.Time.IsZero() {
			reply.RetryAfter = strconv.Itoa(int(date.Sub(r.Time).Seconds()) + 1)
		}
		_ = f.Set("retry_after", json.RawMessage(cmp.Or(reply.RetryAfter, "1"))) // an unreadable wait leaves the default
		return f, "was rate-limited"
	case reply.Status == http.StatusGatewayTimeout && s.Tool.Write && r.Effect != call.NotRun:
		return newFault("timeout_after_commit", "http", ""), "got HTTP 504"
	case reply.Status >= http.StatusBadRequest && reply.Status <= lastErrorStatus:
		f := newFault("http_error", "", "")
		_ = f.Set("status_code", json.RawMessage(strconv.Itoa(reply.Status))) // it is within the bounds
		return f, fmt.Sprintf("got HTTP %d", reply.Status)
	}
	return faults.Fault{}, ""
}

func malformedReplyFault(reply ledger.Message) (faults.Fault, string) {
	if reply.Raw == nil {
		return faults.Fault{}, ""
	}
	if strings.TrimSpace(*reply.Raw) == "" {
		return newFault("empty_response", "", ""), "got an empty reply"
	}
	return newFault("invalid_json", "", ""), "got a reply that was no JSON-RPC"
}

// errorFault is for a well-formed error. attemptErr says why the last attempt failed, or is "".
func errorFault(s site, reply ledger.Message, attemptErr string) (faults.Fault, string) {
	switch s.record.Effect {
	case call.NotRun:
		if reply.Result == nil { // else the agent's own harness turned it down, in words that matter
			return newFault("network_error", "rpc_error", ""), "did not reach the server"
		}
	case call.Unknown:
		if evidence.Mentions(attemptErr+errorText(reply), "timed out", "timeout", "deadline") {
			return lostReply(s, "timeout"), "timed out"
		}
		if attemptErr != "" {
			return lostReply(s, "disconnect"), "lost its connection"
		}
	}
	kind, form, what := "execution_error", "", "got a tool error"
	if reply.Error != nil {
		form, what = "rpc_error", "got a JSON-RPC error"
	}
	if s.mayHaveWritten() {
		kind = "error_after_commit"
	}
	return newFault(kind, form, errorText(reply)), what
}

func newFault(kind, form, message string) faults.Fault {
	const maxLength = 300
	f, _ := faults.NewFault(kind) // the kinds are this file's own
	for option, value := range map[string]string{"as": form, "message": strings.ToValidUTF8(message[:min(len(message), maxLength)], "")} {
		if value != "" {
			_ = f.Set(option, rawjson.Quote(value)) // only kinds of error are given either
		}
	}
	return f
}

func replyOf(r *ledger.Record) ledger.Message { return *cmp.Or(r.Shown, r.Truth, &ledger.Message{}) }

func errorText(m ledger.Message) string {
	return strings.TrimSpace(cmp.Or(rawjson.Get(m.Error, "message").String(), rawjson.Get(m.Result, "content.0.text").String()))
}

// isRefusal reports whether an error is the server's right answer, which it
// would give again by itself. In doubt it is not.
func (t *trace) isRefusal(at int) bool {
	r := t.sites[at].record
	reply := replyOf(r)
	if r.Effect == call.Committed || r.Effect == call.Unknown || reply.Status >= http.StatusInternalServerError ||
		reply.Status == http.StatusTooManyRequests || reply.Status == http.StatusRequestTimeout {
		return false
	}
	// It was a transient failure if the same call then succeeded with nothing changed.
	sameTool, asked := t.match(at, false), intent.Context{}.Exact(t.sites[at].Tool, t.sites[at].Arguments)
	for _, later := range t.sites[at+1:] {
		succeeded := later.record.Effect == call.Committed
		if succeeded && sameTool.Holds(&later.Call) && (intent.Context{}).Exact(later.Tool, later.Arguments) == asked {
			return false
		}
		if succeeded && later.Tool.Write {
			break
		}
	}
	text := " " + errorText(reply)
	if evidence.Mentions(text, "timed out", "timeout", "unavailable", "temporar", "try again", "connect", "rate limit", "too many", "overload", "internal", "upstream") {
		return false
	}
	const invalidRequest, noSuchResource = -32600, -32002
	code := rawjson.Get(reply.Error, "code").Int()
	return reply.Status >= http.StatusBadRequest || code >= wire.InvalidParams && code <= invalidRequest || code == noSuchResource ||
		strings.HasPrefix(strings.ToLower(text), " no ") && !evidence.Mentions(text, "no space", "no route", "no response", "no healthy") ||
		evidence.Mentions(text, "not found", "no such", "not exist", "unknown tool", "invalid", "validat", "already", "required", "must be",
			"denied", "forbidden", "unauthorized", "not allowed", "insufficient", "sold out", "out of stock")
}
