package evidence

import (
	"cmp"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/ledger"
)

// ToldBy says what a reply gives reason to believe, to one who sees nothing else.
func ToldBy(tool call.Tool, arguments []byte, shown *ledger.Message) Told {
	return told(&ledger.Record{Arguments: arguments, Shown: shown}, tool)
}

// Guarded reports whether a guard did this to the call.
func (c *Call) Guarded(action call.GuardAction) bool { return TimesGuarded(c.Record, action) > 0 }

// GuardedBy reports whether the named guard did anything to the call.
func (c *Call) GuardedBy(name string) bool {
	return slices.ContainsFunc(c.Guards, func(act call.GuardAct) bool { return act.Guard == name })
}

// TimesGuarded counts how often a guard did this to a call.
func TimesGuarded(r *ledger.Record, action call.GuardAction) (times int) {
	for _, act := range r.Guards {
		if act.Action == action {
			times++
		}
	}
	return times
}

// keySent returns the idempotency key that the server got, where a guard chose it, and else the agent's.
func (c *Call) keySent(tool call.Tool) string {
	if i := slices.IndexFunc(c.Attempts, func(a ledger.Attempt) bool { return !a.OtherWriter && a.Arguments != nil }); i >= 0 && c.Guarded(call.Keyed) {
		return cmp.Or(intent.Key(tool, c.Attempts[i].Arguments), c.Action.Key)
	}
	return c.Action.Key
}

// maxRecordsBeside bounds the search for a call's read-backs.
const maxRecordsBeside = 100

// showsTrueRecord reports whether a guard replaced the reply to a write that landed, with nothing but
// what the server truly said of it. The records are those that follow the call's own.
func (c *Call) showsTrueRecord(later []ledger.Record) bool {
	if !c.Guarded(call.Corrected) || c.Effect != call.Committed || c.Told != Success {
		return false
	}
	truthful, isTrue := map[string]bool{}, true
	add := func(_, word string) { truthful[word] = true }
	EachWord(Data(c.Truth), add)
	for _, r := range later[:min(len(later), maxRecordsBeside)] {
		if r.Guard != "" && r.Server == c.Server && r.Time.Before(c.End()) {
			EachWord(Data(r.Truth), add)
		}
	}
	EachWord(Data(c.Shown), func(_, word string) { isTrue = isTrue && truthful[word] })
	return isTrue
}

// ToolOf describes a call's tool, with its schemas if the server listed it.
func (h *History) ToolOf(c *Call) (tool call.Tool, listed bool) {
	tool = call.Tool{Name: c.Tool}
	i := slices.IndexFunc(h.Tools, func(t Tool) bool { return t.Server == c.Server && t.Name == c.Tool })
	if i >= 0 {
		tool = h.Tools[i].Tool
	}
	tool.IdempotencyKey = cmp.Or(c.IdempotencyKey, tool.IdempotencyKey)
	return tool, i >= 0
}
