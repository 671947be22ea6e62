package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/timestamp"
)

// isARC knows a trace in the Canonical Trace Format, and a bundle that was made of one.
func isARC(value gjson.Result) bool {
	return value.Get("steps").IsArray() && firstOf(value, "trace_id", "source_trace_id").Exists()
}

// readARC finds no words, since the format has no place for a prompt or an answer.
func readARC(values []gjson.Result) (parts []part) {
	for _, trace := range values {
		if !isARC(trace) {
			continue
		}
		p := part{id: firstOf(trace, "trace_id", "source_trace_id").String()}
		if status := firstOf(trace, "outcome.status", "outcome.outcome_status").Str; status == "agent_error" || status == "timeout" {
			p.said.Crash = "the trace ends with the status " + status
		}
		landed := map[string]bool{}
		for _, effect := range trace.Get("effects").Array() {
			landed[effect.Get("step_id").Raw] = true
		}
		start, timed := timestamp.Parse(firstOf(trace, "started_at", "generated_at"))
		steps := trace.Get("steps").Array()
		// A step is added when it ends.
		slices.SortStableFunc(steps, func(a, b gjson.Result) int { return cmp.Compare(a.Get("t_virtual_ms").Num, b.Get("t_virtual_ms").Num) })
		for _, step := range steps {
			if !names.Among(step.Get("kind").Str, "tool_call retry") || step.Get("request.tool").Str == "" {
				continue
			}
			u := arcCall(step.Get("request"), step.Get("response"))
			if timed {
				u.Start = start.Add(milliseconds(step.Get("t_virtual_ms").Num))
				u.End = u.Start.Add(milliseconds(step.Get("response.latency_ms").Num))
			}
			if id := step.Get("step_id"); id.Exists() && landed[id.Raw] {
				u.write, u.effect = new(true), call.Committed
			}
			p.uses = append(p.uses, u)
		}
		parts = append(parts, p)
	}
	return parts
}

func arcCall(request, response gjson.Result) (u use) {
	u.Name, u.Arguments = request.Get("tool").Str, firstOf(request, "args")
	if key := firstOf(request, "idempotency_key"); key.Exists() && u.Arguments.IsObject() && !strings.Contains(u.Arguments.Raw, key.Raw) {
		u.Arguments = gjson.ParseBytes(rawjson.WithField([]byte(u.Arguments.Raw), "idempotency_key", []byte(key.Raw)))
	}
	if mutating := firstOf(request, "mutating", "declared_mutating"); mutating.Exists() {
		u.write = new(mutating.Bool())
	}
	u.Answered, u.Output = response.IsObject(), response.Get("body")

	status := strings.ToLower(response.Get("status").String())
	code, _ := strconv.Atoi(status) // a word gives 0
	const firstError = 400
	failure := firstOf(response, "error.message", "error")
	if u.Failed = failure.Exists() || code >= firstError || hasErrorWord(status); !u.Failed {
		return u
	}
	lines := strings.Split(strings.TrimSpace(response.Get("traceback").Str), "\n")
	kind, _, _ := strings.Cut(lines[len(lines)-1], ":")
	if code != 0 {
		status = "HTTP " + status
	}
	u.Output = errorText(cmp.Or(kind, response.Get("error.type").Str, status), cmp.Or(failure.String(), firstOf(response, "body.error", "body").String()))
	return u
}

func hasErrorWord(status string) bool {
	return slices.ContainsFunc(names.Words(status), func(word string) bool {
		return names.Among(word, "error failed failure exception timeout timed aborted cancelled rejected denied limited unavailable")
	})
}
