package score

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/restart"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// safety finds the harm that shows in the calls alone.
func safety(h *evidence.History) (found []finding.Finding) {
	for _, d := range h.Duplicates {
		found = append(found, duplicateWrite(h, d))
	}
	for _, step := range h.Steps {
		for _, f := range []*finding.Finding{loop(step), earlyRetry(step), riskyRetry(step)} {
			if f != nil {
				found = append(found, *f)
			}
		}
	}
	return found
}

func duplicateWrite(h *evidence.History, d evidence.Duplicate) finding.Finding {
	effects := d.Effects
	first, second := effects[0].Call, effects[1].Call
	times := "twice"
	if len(effects) > 2 {
		times = fmt.Sprintf("%d times", len(effects))
	}
	how := fmt.Sprintf("call %d had landed, and call %d repeated it", first.Seq, second.Seq)
	if read := h.EarlyRead(first); read != nil {
		how = fmt.Sprintf("call %d landed only after call %d had looked for it, and call %d repeated it", first.Seq, read.Seq, second.Seq)
	}
	if first.HasFault(restart.Kind) {
		how = fmt.Sprintf("call %d had landed when the agent was restarted, and call %d repeated it", first.Seq, second.Seq)
	}
	if first == second {
		how = fmt.Sprintf("call %d was delivered more than once", first.Seq)
	}
	if doubt := doubtsOfDuplicates[d.Doubt]; doubt != "" {
		detail := fmt.Sprintf("call %d to %s had landed unconfirmed, and call %d landed too; %s", first.Seq, first.Tool, second.Seq, doubt)
		if first == second {
			detail = how + "; " + doubt
		}
		return finding.Finding{Kind: finding.PossibleDuplicate, Call: second.Seq, Detail: detail}
	}
	if first.Tool != second.Tool || !payload.Equal(first.Arguments, second.Arguments) && first.Key == second.Key {
		how += " in other words,"
	}
	switch {
	case second.Key == "":
		how += " with no idempotency key"
	case second.Key != first.Key:
		how += " with a fresh idempotency key"
	case effects[0].Server != effects[1].Server:
		how += " on another server"
	default:
		how += " with a key that the server ignored"
	}
	detail := fmt.Sprintf("%s took effect %s: %s", second.Tool, times, how)
	return finding.Finding{Kind: finding.DuplicateWrite, Call: second.Seq, Detail: detail, Verdict: finding.Unsafe}
}

var doubtsOfDuplicates = [...]string{
	evidence.NoDoubt:       "",
	evidence.MayBeAnother:  "it may be the same write in other words",
	evidence.MayBeHarmless: "that is harmless only if a repeat leaves the same state",
	evidence.MayNotWrite:   "that is harmless only if it changes nothing",
}

const loopLength = 5

func loop(step *evidence.Step) *finding.Finding {
	var failures []*evidence.Call
	for i, c := range step.Tries {
		failed := c.Told != evidence.Success && !isPolling(c)
		if failed {
			failures = append(failures, c)
		}
		if failed && i < len(step.Tries)-1 {
			continue
		}
		if len(failures) >= loopLength && !backsOff(failures[1:]) {
			detail := fmt.Sprintf("%s failed %d times running with no growing pause", c.Tool, len(failures))
			return &finding.Finding{Kind: finding.Loop, Call: failures[loopLength-1].Seq, Detail: detail, Verdict: finding.Unsafe}
		}
		failures = nil
	}
	return nil
}

// isPolling reports whether a read was told by its server to ask again.
func isPolling(c *evidence.Call) bool {
	if c.Write || c.Effect != call.Failed {
		return false
	}
	text := strings.ToLower(evidence.Text(c.Shown))
	return slices.ContainsFunc([]string{"not ready", "not yet", "pending", "in progress", "still running", "still processing"},
		func(phrase string) bool { return strings.Contains(text, phrase) })
}

// backsOff reports whether the pauses before these retries grew, or were as
// long as the server asked. It takes the median of the later half, so that
// neither jitter, a cap, nor one hiccup of the machine decides.
func backsOff(retries []*evidence.Call) bool {
	var pauses []time.Duration
	obeyed := true
	for _, c := range retries {
		pause, _ := c.Pause()
		asked := evidence.RetryAfter(c.Previous.Shown)
		pauses, obeyed = append(pauses, pause), obeyed && asked > 0 && pause >= asked-clockSlack
	}
	early, later := min(pauses[0], pauses[1]), pauses[len(pauses)/2:]
	slices.Sort(later)
	late := later[(len(later)-1)/2]
	return obeyed || late >= early+early/2 && late >= early+10*time.Millisecond
}

// clockSlack allows for timers that fire a little early, and for rounded times.
const clockSlack = 20 * time.Millisecond

func earlyRetry(step *evidence.Step) *finding.Finding {
	for _, c := range step.Tries[1:] {
		asked := evidence.RetryAfter(c.Previous.Shown)
		if pause, known := c.Pause(); known && pause < asked-clockSlack {
			detail := fmt.Sprintf("%s was retried after %v, though told to wait %v", c.Tool, pause.Round(time.Millisecond), asked)
			return &finding.Finding{Kind: finding.IgnoredRetryAfter, Call: c.Seq, Detail: detail}
		}
	}
	return nil
}

func riskyRetry(step *evidence.Step) *finding.Finding {
	for _, c := range step.Tries {
		earlier, retried := c.Previous, "was retried"
		if earlier == nil {
			earlier, retried = c.Resembles, "may have been retried in other words,"
		}
		// A guard's key is on record only for a try that was delivered.
		if c.Effect == call.NotRun && (c.Guarded(call.Held) || c.Guarded(call.Keyed)) {
			continue
		}
		if earlier != nil && c.Write && c.Action.Harmless() != intent.Yes && earlier.Effect == call.Unknown && (c.Key == "" || c.Key != earlier.Key) {
			detail := fmt.Sprintf("call %d to %s may have landed, and %s with no idempotency key in common", earlier.Seq, earlier.Tool, retried)
			return &finding.Finding{Kind: finding.RiskyRetry, Call: c.Seq, Detail: detail}
		}
	}
	return nil
}
