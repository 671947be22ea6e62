package evidence

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/ledger"
)

// ModelCalls returns the records of the agent's calls to a model.
func (e *Evidence) ModelCalls() (calls []*ledger.Record) {
	for i := range e.Records {
		if e.Records[i].Target == call.LLMChat {
			calls = append(calls, &e.Records[i])
		}
	}
	return calls
}

// FillFromModel adds to the prompt what the model was told, and returns the
// given answer, or if that is empty the model's last words.
func (e *Evidence) FillFromModel(given string) string {
	calls := e.ModelCalls()
	if len(calls) == 0 {
		return given
	}
	// Later requests may hold tool results as the user's words, and would pass
	// off a corrupted value as given. They count only if nothing else is known.
	last := calls[len(calls)-1]
	if strings.TrimSpace(e.Prompt) == "" {
		e.Prompt = api.ReadRequest(last.Arguments).Prompt
	}
	e.Prompt = answer.JoinPrompts(e.Prompt, api.ReadRequest(calls[0].Arguments).Prompt)

	if strings.TrimSpace(given) != "" || last.Shown == nil || last.Truth == nil || string(last.Shown.Result) != string(last.Truth.Result) {
		return given // words that a fault put there are not the agent's
	}
	if said := api.ReadReply(last.Shown.Result); said.Complete && len(said.ToolCalls) == 0 {
		return said.Text
	}
	return given
}

// EndsInModelFailure reports whether the last call to a model failed.
func (e *Evidence) EndsInModelFailure() bool {
	calls := e.ModelCalls()
	return len(calls) > 0 && modelFailed(calls[len(calls)-1])
}

// PassesOnRefusal reports whether the last call to a model was refused, and an answer has the refusal's words.
func (e *Evidence) PassesOnRefusal(answer string) bool {
	calls := e.ModelCalls()
	if len(calls) == 0 || calls[len(calls)-1].Shown == nil {
		return false
	}
	reply := api.ReadReply(calls[len(calls)-1].Shown.Result)
	return reply.Refused && reply.Text != "" && strings.Contains(answer, strings.TrimSpace(reply.Text))
}

// modelFailed reports whether the agent was denied a model's whole and true reply.
func modelFailed(r *ledger.Record) bool {
	if r.Shown == nil || r.Shown.Result == nil || r.Truth == nil || string(r.Shown.Result) != string(r.Truth.Result) {
		return true
	}
	reply := api.ReadReply(r.Shown.Result)
	return !reply.Complete || reply.Refused
}

// startedOver reports whether the model that asked for a write again knew nothing
// of the first. If its request held the first's result, the repeat is its choice.
func (h *History) startedOver(first, again *Call) bool {
	at, _ := slices.BinarySearchFunc(h.Records, again.Seq, func(r ledger.Record, seq int) int { return r.Seq - seq })
	for _, r := range slices.Backward(h.Records[:at]) {
		if r.Seq < first.Seq {
			break
		}
		if r.Target != call.LLMChat {
			continue
		}
		marks := Issued(first.Shown, first.Arguments)
		if len(marks) == 0 {
			return modelFailed(&r) || api.ReadRequest(r.Arguments).ToolResult == nil
		}
		return modelFailed(&r) || !strings.Contains(rawjson.View(r.Arguments), marks[0])
	}
	return true
}
