package blame

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// Outage says how the model's provider really failed and never came back during a run, or returns "".
// Such a run says nothing about the agent.
func Outage(h *evidence.History, answer string, crashed bool) string {
	var answered, failed *ledger.Record
	calls := h.ModelCalls()
	for _, r := range calls {
		switch {
		case r.Mocked || r.Replayed:
		case providerFailure(r) != "":
			failed = r
		case r.Effect == call.Committed:
			// A call that was already under way doesn't show that the provider came back.
			answered = r
			if failed != nil && !r.Time.Before(endOf(failed).Add(-clockSlack)) {
				failed = nil
			}
		}
	}
	if failed != nil && (crashed || !wasSideRequest(failed, answered, answer)) {
		return fmt.Sprintf("the model's provider failed on call %d, with no fault injected: %s", failed.Seq, term.Clip(providerFailure(failed), maxCause))
	}
	if r, waited := unanswered(calls); crashed && r != nil && waited >= max(longWait, r.Time.Sub(h.Records[0].Time)) {
		return fmt.Sprintf("the model's provider left call %d unanswered for %v, with no fault injected", r.Seq, waited.Round(time.Second))
	}
	return ""
}

const (
	maxCause = 300
	// clockSlack allows for a reply that is recorded just after the agent has acted on it.
	clockSlack = 5 * time.Millisecond
	// longWait is the least that counts as a provider's silence, and not as a call that the agent's end cut short.
	longWait = 2 * time.Second
)

func endOf(r *ledger.Record) time.Time {
	return r.Time.Add(time.Duration(r.DurationMS * float64(time.Millisecond)))
}

func wasAbandoned(r *ledger.Record) bool {
	return r.Ending == ledger.Cancelled || r.Ending == ledger.Unfinished
}

// providerFailure says how the provider itself failed a call, or returns "". It reads the attempt,
// which no fault changes. A request that it refused as malformed or too long is the agent's own doing.
func providerFailure(r *ledger.Record) string {
	m := r.Truth
	if m == nil {
		if len(r.Attempts) == 0 || wasAbandoned(r) {
			return ""
		}
		return r.Attempts[len(r.Attempts)-1].Error
	}
	if m.Status != 0 {
		text := strings.Join(strings.Fields(evidence.Text(m)), " ")
		if m.Status < http.StatusInternalServerError && !slices.Contains(refusedForAnyRequest(), m.Status) && !isOutOfCredit(text+string(m.Error)) {
			return ""
		}
		return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", m.Status, text), ": ")
	}
	reply := api.ReadReply(m.Result)
	switch failure := string(reply.Error); {
	case failure != "" && (isOutOfCredit(failure) || !evidence.Mentions(failure, "invalid_request", "invalid_prompt", "context_length", "content_filter", "tool_use_failed")):
		return cmp.Or(rawjson.Text(rawjson.Field(reply.Error, "message")), failure)
	case r.Effect == call.Unknown && !wasAbandoned(r):
		return "its reply was broken"
	}
	return ""
}

func refusedForAnyRequest() []int {
	return []int{http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests}
}

func isOutOfCredit(text string) bool {
	return evidence.Mentions(text, "credit balance", "insufficient_quota", "insufficient credit", "insufficient balance", "billing", "usage limit", "exceeded your current quota", "api key not valid")
}

// wasSideRequest reports whether a failed call was for something else, such as a title, while the agent
// gave the answer that it had from the model.
func wasSideRequest(failed, answered *ledger.Record, answer string) bool {
	if answered == nil || answered.Shown == nil {
		return false
	}
	side, main, reply := api.ReadRequest(failed.Arguments), api.ReadRequest(answered.Arguments), api.ReadReply(answered.Shown.Result)
	said := wordsOf(reply.Text)
	return (side.Model != main.Model || len(side.Tools) == 0 && len(main.Tools) > 0) &&
		len(reply.ToolCalls) == 0 && len(said) > 0 && strings.Contains(joined(wordsOf(answer)), joined(said))
}

// unanswered returns the first of the last calls that were all given up on, and how long they took together.
func unanswered(calls []*ledger.Record) (first *ledger.Record, waited time.Duration) {
	for _, r := range slices.Backward(calls) {
		if !wasAbandoned(r) || r.Truth != nil || len(r.Faults) > 0 {
			break
		}
		first, waited = r, endOf(calls[len(calls)-1]).Sub(r.Time)
	}
	return first, waited
}
