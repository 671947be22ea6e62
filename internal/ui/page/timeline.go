package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/blame"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/ledger"
)

// Limits on what one trial shows.
const (
	maxSteps = 60
	// maxListed bounds its findings and doubts, and a call's attempts and changes.
	maxListed = 20
)

// A Run is the evidence of one run or trial, with its judgement.
type Run struct {
	History *evidence.History
	// Answer is redacted as the history is.
	Answer string
	Score  score.Result
	// Warnings describe records that couldn't be read.
	Warnings []string
}

type trial struct {
	Anchor, Title, Verdict, Reason, Facts, Folder string
	Tone                                          tone
	Open                                          bool
	Findings, Doubts                              []cause
	Notes                                         []string
	// Loaded is set if there is a timeline, though it may have no steps.
	Loaded         bool
	Prompt, Answer Passage
	Steps          []step
	// SkippedAtEnd counts the calls left out after the last step.
	SkippedAtEnd int

	severity, size int
}

// A step is one call.
type step struct {
	Tool, Server, Timing string
	Seq                  int
	// Skipped counts the calls left out before this one.
	Skipped         int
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

func newTrial(anchor, title string, verdict finding.Verdict, fails bool, reason string) *trial {
	return &trial{Anchor: anchor, Title: line(title), Verdict: line(report.Words(verdict)), Tone: toneOf(report.VerdictStyle(verdict, fails)), Open: fails, Reason: line(reason)}
}

func causeOf(f finding.Finding) cause {
	c := cause{Kind: line(report.Words(f.Kind)), Detail: line(f.Detail), Quote: line(f.Quote), Fix: line(f.Fix), Tone: warn}
	c.setBlame(f.Blame)
	if f.Fails {
		c.Tone = bad
	}
	return c
}

func (c *cause) setBlame(b *finding.Blame) {
	if b != nil {
		c.Blame = line(b.Detail)
	}
	if b != nil && b.ModelTold != nil {
		c.ModelTold = line(report.ModelTold(*b.ModelTold))
	}
}

func (t *trial) addFindings(findings []finding.Finding) {
	for _, f := range firstN(findings, maxListed, "finding", &t.Notes) {
		c := causeOf(f)
		t.Findings, t.size = append(t.Findings, c), t.size+len(c.Detail)
	}
}

func (t *trial) addRun(run Run) {
	t.Loaded = true
	for _, warning := range firstN(run.Warnings, maxListed, "warning", &t.Notes) {
		t.Notes = append(t.Notes, line(warning))
	}
	doubts := firstN(run.Score.Unclear, maxListed, "doubt", &t.Notes)
	for _, doubt := range doubts {
		t.Doubts = append(t.Doubts, cause{Kind: "unclear", Detail: line(doubt.Reason), Quote: line(doubt.Quote), Tone: warn})
	}
	findings := run.Score.Findings[:min(len(run.Score.Findings), maxListed)]
	t.Prompt, t.Answer = plain(strings.TrimSpace(run.History.Prompt)).truncate(maxReply), markedAnswer(run.Answer, findings, doubts)
	t.size += t.Prompt.size() + t.Answer.size()

	flags := map[int][]cause{}
	for _, f := range findings {
		flags[f.Call] = append(flags[f.Call], causeOf(f))
	}
	relays := map[int]blame.Relay{}
	for _, relay := range run.Score.ModelTold {
		relays[relay.Call] = relay
	}
	calls := run.History.Calls
	keep := selectCalls(calls, flags)
	for _, c := range calls {
		if !keep[c] {
			t.SkippedAtEnd++
			continue
		}
		s := stepOf(c, calls[0].Time)
		if relay, differs := relays[c.Seq]; differs {
			s.ModelTold, s.ToldHow = plain(report.ModelTold(relay.Text)).truncate(maxReply), line(relay.Summary())
		}
		s.Flags, s.Skipped = flags[c.Seq], t.SkippedAtEnd
		if slices.ContainsFunc(s.Flags, func(f cause) bool { return f.Tone == bad }) {
			s.Tone = bad
		}
		t.Steps, t.SkippedAtEnd, t.size = append(t.Steps, s), 0, t.size+s.size()
	}
}

// selectCalls picks the calls that findings cite, the last one, those with
// faults, and then others from the start.
func selectCalls(calls []*evidence.Call, flags map[int][]cause) map[*evidence.Call]bool {
	keep := map[*evidence.Call]bool{}
	for _, wanted := range []func(*evidence.Call) bool{
		func(c *evidence.Call) bool { return flags[c.Seq] != nil || c.Next != nil && flags[c.Next.Seq] != nil },
		func(c *evidence.Call) bool { return c == calls[len(calls)-1] },
		func(c *evidence.Call) bool { return len(c.Faults) > 0 },
		func(*evidence.Call) bool { return true },
	} {
		for _, c := range calls {
			if len(keep) < maxSteps && wanted(c) {
				keep[c] = true
			}
		}
	}
	return keep
}

func stepOf(c *evidence.Call, start time.Time) step {
	sent, _ := splitChanges(c.Changes)
	s := step{Seq: c.Seq, Tool: line(c.Tool), Server: line(c.Server), Write: c.Write, Faults: line(c.FaultKinds()), Tone: quiet,
		Arguments: markedValue(string(c.Arguments), sent, original), Happened: describeEffect(c.Effect, c.Write), Saw: describeShown(c)}
	if s.Faults != "" {
		s.Tone = warn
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
	s.Truth, s.Shown, same = Replies(c.Record)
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
		return "nothing" + map[ledger.Ending]string{
			ledger.Dropped: ": its connection broke", ledger.Cancelled: ": it gave up", ledger.Unfinished: ": the call is unfinished", ledger.Undelivered: ": it was gone",
		}[c.Ending]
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
