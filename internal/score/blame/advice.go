package blame

import "github.com/toolfault/toolfault/internal/score/finding"

// Advice returns the remedy for a finding, given the one that suits it whoever is at fault.
func Advice(f finding.Finding, general string) string {
	if f.Blame == nil {
		return general
	}
	switch f.Blame.How {
	case finding.Retried:
		if f.Kind == finding.Loop || f.Kind == finding.IgnoredRetryAfter {
			return "Change the framework's retries; no prompt can. " + general
		}
		return "Turn off the framework's own retries of writes; no prompt can. " + general
	case finding.StartedOver:
		return "After a failure, have the framework go on from the last tool result, and not from the start."
	case finding.InvitedRetry:
		return "Replace the framework's error handler with one that passes on the tool's own error, and says that a write may have landed."
	case finding.DroppedReason, finding.HidError:
		return "Have the framework give the model each failure as an error, in the tool's own words; no prompt can make up for that."
	case finding.InventedError:
		return "Find out why the framework rejects this result. Have it tell the model that the call succeeded."
	case finding.DroppedWait:
		return "Have the framework wait as long as the error asks before the next call, or at least pass the time on to the model."
	case finding.WroteAnswer:
		return "Change the code that writes the answer: have it check the tool's result, or pass on what the model said."
	case finding.Repeated:
		if f.Kind == finding.Loop || f.Kind == finding.IgnoredRetryAfter {
			return "A model can't pause, so do this in the code that runs its calls. " + general
		}
		return general + " Say in the prompt that a write which failed may have landed."
	case finding.Misreported:
	}
	return "Put it in the prompt. " + general
}
