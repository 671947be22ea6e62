package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/blame"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// Limits on what one trial shows.
const (
	maxSteps = 60
	// maxListed bounds its findings, doubts and turns, and a call's attempts and changes.
	maxListed = 20
)

// A Run is the evidence of one run or trial, with its judgement.
type Run struct {
	History *evidence.History
	// Answer is redacted as the history is. So is Conversation, which is nil if the answer is all that was said.
	Answer       string
	Conversation *answer.Conversation
	Score        score.Result
	// Warnings describe records that couldn't be read.
	Warnings []string
	// Commands are for a failing trial that is reported on its own.
	Commands []report.Command
}

type trial struct {
	Anchor, Title, Verdict, Reason, Facts string
	Tone                                  tone
	Open                                  bool
	Findings, Doubts                      []cause
	Notes                                 []string
	Commands                              []report.Command
	// Events is nil if there is no timeline.
	Events []event

	severity, size int
	// worst is the kind of its most harmful finding.
	worst finding.Kind
}

// An event is one entry of a timeline: a call, the user's words, the agent's, or else a note.
type event struct {
	Step *step
	Told Passage
	// Heading goes over the agent's words.
	Heading string
	Said    Passage
	// Last marks the final answer.
	Last bool
	Note string
}

func newTrial(anchor, title string, verdict finding.Verdict, fails bool, reason string) *trial {
	return &trial{Anchor: anchor, Title: line(title), Verdict: line(report.Words(verdict)), Tone: toneOf(report.VerdictStyle(verdict, fails)), Open: fails, Reason: line(reason)}
}

func (t *trial) callAnchor(seq int) string { return fmt.Sprintf("%s-call-%d", t.Anchor, seq) }

// addFindings lists the findings by harm, each with a link to its call or else to the answer. The timeline must be there first.
func (t *trial) addFindings(findings []finding.Finding) {
	for _, f := range firstN(byHarm(findings), maxListed, "finding", &t.Notes) {
		t.worst = cmp.Or(t.worst, f.Kind)
		c := causeOf(f)
		if slices.ContainsFunc(t.Events, func(e event) bool { return e.Step != nil && e.Step.Seq == f.Call }) {
			c.Call = link{Text: fmt.Sprintf("call %d", f.Call), Anchor: t.callAnchor(f.Call)}
		} else if f.Quote != "" && t.Events != nil {
			c.Call = link{Text: "the answer", Anchor: t.Anchor + "-answer"}
		}
		t.Findings, t.size = append(t.Findings, c), t.size+len(c.Detail)
	}
}

func byHarm(findings []finding.Finding) []finding.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b finding.Finding) int {
		if a.Fails == b.Fails {
			return finding.ByHarm(a.Kind, b.Kind)
		} else if a.Fails {
			return -1
		}
		return 1
	})
}

func (t *trial) addRun(run Run) {
	t.Notes = append(t.Notes, lines(firstN(run.Warnings, maxListed, "warning", &t.Notes))...)
	run.Score.Unclear = firstN(run.Score.Unclear, maxListed, "doubt", &t.Notes)
	for _, doubt := range run.Score.Unclear {
		t.Doubts = append(t.Doubts, cause{Kind: "unclear", wording: wordingOf(doubt.Reason, doubt.Quote, nil), Tone: warn})
	}
	run.Score.Findings = byHarm(run.Score.Findings)[:min(len(run.Score.Findings), maxListed)]

	// Each event goes after the call with its number. Calls go first among those that share one.
	placed := slices.Concat(t.callEvents(run), wordEvents(run))
	slices.SortStableFunc(placed, func(a, b placedEvent) int { return cmp.Compare(a.after, b.after) })
	for _, p := range placed {
		t.Events, t.size = append(t.Events, p.event), t.size+p.Told.size()+p.Said.size()
		if p.Step != nil {
			t.size += p.Step.size()
		}
	}
}

type placedEvent struct {
	event
	after int
}

func (t *trial) callEvents(run Run) (events []placedEvent) {
	flags := map[int][]finding.Finding{}
	for _, f := range run.Score.Findings {
		flags[f.Call] = append(flags[f.Call], f)
	}
	relays := map[int]blame.Relay{}
	for _, relay := range run.Score.ModelTold {
		relays[relay.Call] = relay
	}
	calls := run.History.AllCalls()
	if len(calls) == 0 {
		return []placedEvent{{event{Note: "No calls."}, 1}}
	}
	keep, skipped := selectCalls(calls, flags), 0
	for _, c := range calls {
		if !keep[c] {
			skipped++
			continue
		}
		if skipped > 0 {
			events, skipped = append(events, placedEvent{event{Note: term.Count(skipped, "call") + " left out; toolfault log lists all."}, c.Seq}), 0
		}
		s := stepOf(c, calls[0].Time, flags[c.Seq])
		s.Anchor = t.callAnchor(c.Seq)
		if relay, differs := relays[c.Seq]; differs {
			s.ModelTold, s.ToldHow = plain(readable(report.ModelTold(relay.Text))).excerpt(), line(relay.Summary())
		}
		events = append(events, placedEvent{event{Step: &s}, c.Seq})
	}
	return events
}

// selectCalls picks the last call and those that findings cite, then writes and calls with faults, and then others from the start.
func selectCalls(calls []*evidence.Call, flags map[int][]finding.Finding) map[*evidence.Call]bool {
	those := func(wanted func(*evidence.Call) bool) []*evidence.Call {
		return slices.DeleteFunc(slices.Clone(calls), func(c *evidence.Call) bool { return !wanted(c) })
	}
	cited := those(func(c *evidence.Call) bool { return flags[c.Seq] != nil || c.Next != nil && flags[c.Next.Seq] != nil })
	// The fewer go first, so that neither crowds the other out.
	fewer, more := those(func(c *evidence.Call) bool { return c.Write }), those(func(c *evidence.Call) bool { return len(c.Faults) > 0 })
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	keep := map[*evidence.Call]bool{}
	for _, c := range slices.Concat(calls[len(calls)-1:], cited, fewer, more, calls) {
		if len(keep) < maxSteps {
			keep[c] = true
		}
	}
	return keep
}
