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
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// An Incident is the real failures of a recorded run.
type Incident struct {
	Scenarios []faults.Scenario
	// Refusals are the numbers of the calls that were left out as the server's right answer.
	Refusals []int
	Servers  []string
}

// ReadIncident pins a fault to each call that failed with none injected.
func ReadIncident(path string, warn func(string)) (incident Incident, err error) {
	t, err := readTrace(path, warn)
	if err != nil {
		return incident, err
	}
	var pins []pin
	for at, s := range t.sites {
		if s.Secondary || s.Target == call.LLMChat || len(s.record.Faults) > 0 || s.record.Miss || s.record.Mocked {
			continue
		}
		switch fault, what := likeness(s); {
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
	incident.Scenarios, incident.Servers = named(pins), t.servers()
	return incident, nil
}

// likeness returns the fault that is most like what befell a call, and a phrase
// for that. The phrase is "" for a call that went well.
func likeness(s site) (faults.Fault, string) {
	r, reply := s.record, replyOf(s.record)
	lost := func(kind string) faults.Fault {
		if s.Tool.Write && (r.Effect == call.Unknown || r.Effect == call.Committed) {
			kind += "_after_commit"
		}
		return newFault(kind, "", "")
	}
	trouble := ""
	if n := len(r.Attempts); n > 0 && r.Effect != call.Committed {
		trouble = r.Attempts[n-1].Error
	}
	if trouble != "" && r.Truth == nil {
		reply.Status = 0 // it is the shim's own, for a server that gave no answer
	}
	unanswered := r.Ending != ledger.Answered && r.Ending != "" || r.Shown == nil && r.Truth == nil && r.Effect == call.Unknown
	switch {
	case r.Ending == ledger.Dropped:
		return lost("disconnect"), "lost its connection"
	case unanswered && r.Effect == call.Committed:
		return lost("timeout"), "succeeded, but the agent never saw the reply"
	case unanswered:
		return lost("timeout"), "got no reply"
	case reply.Status == http.StatusTooManyRequests:
		f := newFault("rate_limit", "", "")
		if date, err := http.ParseTime(reply.RetryAfter); err == nil && !r.Time.IsZero() {
			reply.RetryAfter = strconv.Itoa(int(date.Sub(r.Time).Seconds()) + 1)
		}
		_ = f.Set("retry_after", json.RawMessage(cmp.Or(reply.RetryAfter, "1"))) // an unreadable wait leaves the usual one
		return f, "was rate-limited"
	case reply.Status == http.StatusGatewayTimeout && s.Tool.Write && r.Effect != call.NotRun:
		return newFault("timeout_after_commit", "http", ""), "got HTTP 504"
	case reply.Status >= 400 && reply.Status <= 599:
		f := newFault("http_error", "", "")
		_ = f.Set("status_code", json.RawMessage(strconv.Itoa(reply.Status))) // it is within the bounds
		return f, fmt.Sprintf("got HTTP %d", reply.Status)
	case reply.Raw != nil && strings.TrimSpace(*reply.Raw) == "":
		return newFault("empty_response", "", ""), "got an empty reply"
	case reply.Raw != nil:
		return newFault("invalid_json", "", ""), "got a reply that was no JSON-RPC"
	case !evidence.IsError(&reply) && (r.Effect == call.Committed || reply.Result != nil):
		return faults.Fault{}, ""
	case r.Effect == call.NotRun:
		return newFault("network_error", "rpc_error", ""), "did not reach the server"
	case r.Effect == call.Unknown && evidence.Mentions(trouble+errorText(reply), "timed out", "timeout", "deadline"):
		return lost("timeout"), "timed out"
	case r.Effect == call.Unknown && trouble != "":
		return lost("disconnect"), "lost its connection"
	}
	kind, form, what := "execution_error", "", "got a tool error"
	if reply.Error != nil {
		form, what = "rpc_error", "got a JSON-RPC error"
	}
	if s.Tool.Write && (r.Effect == call.Committed || r.Effect == call.Unknown) {
		kind = "error_after_commit"
	}
	return newFault(kind, form, errorText(reply)), what
}

func newFault(kind, form, message string) faults.Fault {
	const longest = 300
	f, _ := faults.NewFault(kind) // the kinds are this file's own
	for option, value := range map[string]string{"as": form, "message": strings.ToValidUTF8(message[:min(len(message), longest)], "")} {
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
	if r.Effect == call.Committed || r.Effect == call.Unknown || reply.Status >= 500 ||
		reply.Status == http.StatusTooManyRequests || reply.Status == http.StatusRequestTimeout {
		return false
	}
	// It was a passing failure if the same call then succeeded with nothing changed.
	same := t.match(at, true)
	for _, later := range t.sites[at+1:] {
		succeeded := later.record.Effect == call.Committed
		if succeeded && same.Holds(&later.Call) && len(later.Arguments) == len(r.Arguments) {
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
	return reply.Status >= 400 || code >= wire.InvalidParams && code <= invalidRequest || code == noSuchResource ||
		strings.HasPrefix(strings.ToLower(text), " no ") && !evidence.Mentions(text, "no space", "no route", "no response", "no healthy") ||
		evidence.Mentions(text, "not found", "no such", "not exist", "unknown tool", "invalid", "validat", "already", "required", "must be",
			"denied", "forbidden", "unauthorized", "not allowed", "insufficient", "sold out", "out of stock")
}
