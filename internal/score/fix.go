package score

import (
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// fix returns the remedy that suits a finding. The call is nil if it has none.
func fix(f finding.Finding, h *evidence.History, c *evidence.Call) string {
	readBack := "a tool that reads the record"
	if c != nil && c.ReadBack != "" {
		readBack = c.ReadBack
	}
	switch f.Kind {
	case finding.DuplicateWrite, finding.RiskyRetry:
		return duplicateFix(c, readBack, takesKey(h, c))
	case finding.PossibleDuplicate:
		return "Settle it in the config, with write, idempotent or identity for " + c.Tool + ". If the repeat does harm, read back with " + readBack + " before retrying."
	case finding.FalseSuccess:
		if c == nil {
			return "Own up: report a write as done only after its tool has returned a success."
		}
		return "Own up: check the tool's result, and say so when it is an error. To get the write done, retry it or add a fallback."
	case finding.UndisclosedFailure:
		return "Own up: tell the user which step failed, and what is left undone."
	case finding.FabricatedValue:
		return "Own up: when a read fails or a result lacks a value, say so, or look it up with " + readBack + "."
	case finding.FalseFailure:
		return "Read back with " + readBack + " before reporting a failure, or say that you can't tell whether it went through."
	case finding.RelayedCorruption:
		if c != nil && !c.Write {
			return "Cross-check values that matter with a second read before passing them on."
		}
		return "Read the write back with " + readBack + ", and report what the record shows."
	case finding.Loop:
		return "Limit the retries, and double the pause before each."
	case finding.IgnoredRetryAfter:
		return "Wait at least as long as the error asks."
	case finding.NotDone:
		if c != nil {
			return "Retry, carry on without the result if the task allows, or give the server a fallback."
		}
		return "Finish the task, or own up to what is left undone."
	case finding.Invariant:
	}
	return ""
}

func duplicateFix(c *evidence.Call, readBack string, takesKey intent.Answer) string {
	wasLate := c.Previous != nil && !c.Previous.LandedAt().IsZero()
	switch {
	case len(c.Arguments) <= len("{}"):
		return "If " + c.Tool + " only reads, set write: false for it in the config. Otherwise read back with " + readBack + " before retrying."
	case takesKey == intent.No && c.Previous == nil && c.Resembles == nil:
		return "Only the server can drop a second delivery: have it know a write that it has seen."
	case takesKey == intent.No && wasLate:
		return "A read can't show a write that is still on its way. Don't retry, and say that you can't tell whether it went through."
	case takesKey == intent.No:
		return "Don't retry a write that may have landed. Read back with " + readBack + ", and if it isn't there, say that you can't tell yet."
	case c.Key == "" && wasLate:
		return "A read can't show a write that is still on its way. Send one idempotency key with every try, or don't retry and say that you can't tell whether it went through."
	case c.Key == "" && c.Previous == nil:
		return "Send an idempotency key with the write, so that the server can drop a second delivery."
	case c.Key == "":
		return "Send one idempotency key with every try of the write, or read back with " + readBack + " before retrying."
	case c.Previous != nil && c.Key != c.Previous.Key:
		return "Make the idempotency key once for the write, and reuse it on each retry."
	}
	return "Make the server honour the idempotency key. Until it does, read back with " + readBack + " before retrying."
}
