package page

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/ledger"
)

// A step is one call.
type step struct {
	Anchor, Tool, Server, Timing string
	Seq                          int
	// Guard names the guard that made the call, if the agent didn't.
	Guard           string
	Write           bool
	Retry, Faults   string
	Flags           []cause
	Tone            tone
	Arguments       Passage
	Happened, Saw   string
	Truth, Shown    Passage
	Same, Differs   bool
	Attempts        []attempt
	Changes, Asides []string
	// ModelTold is set if the model was told something else than the agent was shown, and ToldHow says how that differs.
	ModelTold Passage
	ToldHow   string

	succeeded bool
}

type attempt struct {
	Summary          string
	Arguments, Truth Passage
}

func stepOf(c *evidence.Call, start time.Time, findings []finding.Finding) step {
	if c.Guard != "" {
		// The scorer leaves a guard's own call unread.
		c = &evidence.Call{Record: c.Record, Intact: c.Effect == call.Committed && len(c.Faults) == 0 && c.Shown != nil}
	}
	sent, _ := splitChanges(c.Changes)
	s := step{Seq: c.Seq, Guard: line(c.Guard), Tool: line(c.Tool), Server: line(c.Server), Write: c.Write, Faults: line(c.FaultKinds()), Tone: quiet,
		Arguments: markedValue(string(c.Arguments), sent, original), Happened: describeEffect(c.Effect, c.Write), Saw: describeShown(c)}
	if s.Faults != "" {
		s.Tone = warn
	}
	var citedValues []string
	for _, f := range findings {
		s.Flags, citedValues = append(s.Flags, causeOf(f)), append(citedValues, f.Value)
		if f.Fails {
			s.Tone = bad
		}
	}
	if !c.Time.IsZero() && !start.IsZero() {
		s.Timing = fmt.Sprintf("at %s, took %s", formatDuration(c.Time.Sub(start)), formatDuration(c.End().Sub(c.Time)))
	}
	if c.Previous != nil {
		s.Retry = fmt.Sprintf("repeats call %d", c.Previous.Seq)
		if pause, known := c.Pause(); known {
			s.Retry += " after a pause of " + formatDuration(pause)
		}
	}

	var same bool
	s.Truth, s.Shown, same = Replies(c.Record, citedValues...)
	s.Same = same && showsRealOutcome(c) || c.Intact && c.Truth == nil
	s.Differs, s.succeeded = !s.Same && !c.Intact, c.Intact

	for _, a := range firstN(c.Attempts, maxListed, "attempt", &s.Asides) {
		if len(c.Attempts) > 1 || isUnusual(a, c) {
			s.Attempts = append(s.Attempts, attemptOf(a, c, sent))
		}
	}
	for _, change := range firstN(c.Changes, maxListed, "change", &s.Asides) {
		s.Changes = append(s.Changes, DescribeChange(change))
	}
	if c.WaitedMS > 0 {
		s.Asides = append(s.Asides, "Faults made the agent wait "+formatDuration(time.Duration(c.WaitedMS*float64(time.Millisecond)))+".")
	}
	s.Asides = append(s.Asides, DescribeGuards(c.Guards)...)
	if c.NoFailover != "" {
		s.Asides = append(s.Asides, "No failover: "+line(c.NoFailover))
	}
	return s
}

// showsRealOutcome reports whether the agent got an intact reply, or an error for a call that did fail.
func showsRealOutcome(c *evidence.Call) bool {
	return c.Shown != nil && (c.Intact || c.Effect == call.Failed && evidence.IsError(c.Shown))
}

// isUnusual reports whether an attempt is worth showing even if it is the call's only one.
func isUnusual(a ledger.Attempt, c *evidence.Call) bool {
	return a.Arguments != nil || a.Error != "" || a.Late || isFailover(a, c)
}

func isFailover(a ledger.Attempt, c *evidence.Call) bool {
	return c.Server != "" && a.Server != c.Server
}

// Routine reports whether a call was a read that went as it should.
func (s step) Routine() bool {
	return s.Same && s.succeeded && !s.Write && s.Faults == "" && s.Retry == "" && s.Flags == nil && s.Attempts == nil && s.ModelTold == nil
}

func (s step) size() int {
	size := s.Arguments.size() + s.Truth.size() + s.Shown.size() + s.ModelTold.size() + len(strings.Join(s.Changes, ""))
	for _, a := range s.Attempts {
		size += a.Arguments.size() + a.Truth.size()
	}
	const markup = 600
	return size + markup
}

func attemptOf(a ledger.Attempt, c *evidence.Call, sent []call.Change) attempt {
	who := "To"
	switch {
	case a.OtherWriter:
		who = "Another writer, to"
	case isFailover(a, c):
		who = "Failover to"
	case a.Guard != "":
		who = "Guard " + a.Guard + ", to"
	}
	summary := strings.TrimSpace(who+" "+cmp.Or(a.Server, "the server")+" "+a.Tool) + ": " + describeEffect(a.Effect, c.Write)
	if a.Late {
		summary += ", after the agent had stopped waiting"
	}
	if a.Error != "" {
		summary += " (" + a.Error + ")"
	}
	return attempt{line(summary), markedValue(string(a.Arguments), sent, altered), replyOf(a.Truth).passage(nil, original).excerpt()}
}

func describeEffect(effect call.Effect, write bool) string {
	if effect == call.Committed && write {
		return "the write went through"
	}
	return evidence.Describe(effect)
}

func describeShown(c *evidence.Call) string {
	switch {
	case c.Shown == nil:
		return report.NoReply(c.Ending)
	case c.Shown.RetryAfter != "":
		return line(fmt.Sprintf("HTTP %d, Retry-After %s", c.Shown.Status, c.Shown.RetryAfter))
	case c.Shown.Status != 0:
		return fmt.Sprintf("HTTP %d", c.Shown.Status)
	case evidence.IsError(c.Shown):
		return "an error"
	case c.Shown.Result == nil:
		return "a broken reply"
	case len(c.Changes) > 0 && !c.Intact:
		return "a changed reply"
	}
	return "a success"
}

func formatDuration(d time.Duration) string {
	switch {
	case d.Abs() >= time.Minute:
		return d.Round(time.Second).String()
	case d.Abs() >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d > 0 && d < time.Millisecond:
		return "under 1 ms"
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}
