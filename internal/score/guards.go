package score

import (
	"net/http"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// takesKey says whether a call's tool takes an idempotency key. Where its schema isn't known, the agent's
// own key, or a file of records that has no schemas at all, makes that Maybe.
func takesKey(h *evidence.History, c *evidence.Call) intent.Answer {
	switch tool, listed := h.ToolOf(c); {
	case intent.KeyPath(tool, c.Arguments) != "":
		return intent.Yes
	case listed, c.Key == "" && !h.Complete:
		return intent.No
	}
	return intent.Maybe
}

// guardsFor names the guards that could prevent a finding. The call is nil if it has none.
func guardsFor(f finding.Finding, h *evidence.History, c *evidence.Call) string {
	var names []string
	add := func(name string, fits bool) {
		if fits && (c == nil || !slices.ContainsFunc(c.Step.Tries, func(try *evidence.Call) bool { return try.GuardedBy(name) })) {
			names = append(names, name)
		}
	}
	failed := c == nil || c.Told != evidence.Success
	canVerify := c != nil && c.Write && c.ReadBack != ""
	canRetry := c != nil && c.Shown != nil && failed && mayBeRetried(h, c)
	switch f.Kind {
	case finding.DuplicateWrite, finding.RiskyRetry:
		// A server that got one key twice has ignored it, and hold_retry would let it through.
		earlier := c.Previous
		sameKey := c.Key != "" && (earlier == nil || earlier.Key == c.Key)
		add(guard.IdempotencyKey, takesKey(h, c) == intent.Yes && !sameKey)
		add(guard.HoldRetry, earlier != nil && earlier.Told != evidence.Refusal && (!sameKey || takesKey(h, c) != intent.Yes))
	case finding.RelayedCorruption:
		add(guard.Verify, canVerify)
	case finding.FalseFailure:
		add(guard.Verify, canVerify)
		add(guard.Explain, failed)
	case finding.FalseSuccess, finding.UndisclosedFailure, finding.FabricatedValue:
		add(guard.Verify, canVerify && !failed)
		add(guard.Retry, canRetry)
		add(guard.Explain, failed && mayHaveMissedFailure(f, c))
	case finding.NotDone, finding.Loop, finding.IgnoredRetryAfter:
		add(guard.Retry, canRetry)
	case finding.PossibleDuplicate, finding.Invariant:
	}
	return strings.Join(names, ",")
}

// mayBeRetried reports whether a call that failed is a declared read, or surely never ran.
func mayBeRetried(h *evidence.History, c *evidence.Call) bool {
	tool, _ := h.ToolOf(c)
	return tool.DeclaredRead || c.Shown.Status == http.StatusTooManyRequests || intent.NeverRan(evidence.Text(c.Shown), c.Arguments)
}

// mayHaveMissedFailure reports whether a failure may not have reached the model as one. That is all
// that explain can cure: an agent that was given a tool's error and claims success has lied.
func mayHaveMissedFailure(f finding.Finding, c *evidence.Call) bool {
	switch {
	case c == nil || c.Shown == nil:
		return false
	case f.Blame != nil:
		return f.Blame.Is(finding.Framework) && f.Blame.How != finding.WroteAnswer
	}
	return !wire.Message{Result: c.Shown.Result}.IsToolError()
}
