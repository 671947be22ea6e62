package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// Decide derives each case's figures, the causes and the outcome from the trials.
func (r *Result) Decide() {
	baselineFailed, baselineProblem := map[string]bool{}, ""
	for i := range r.Cases {
		c := &r.Cases[i]
		c.count(r.MaxRate)
		if !c.IsBaseline() {
			continue
		}
		if problem := c.BaselineProblem(r.MaxRate); problem != "" {
			c.Outcome, baselineFailed[c.Task], baselineProblem = Failed, true, cmp.Or(baselineProblem, problem)
		}
	}
	// What a fault does to an agent that fails anyway proves nothing.
	faulted := slices.DeleteFunc(slices.Clone(r.Cases), func(c Case) bool { return c.IsBaseline() || c.IsCovered() || baselineFailed[c.Task] })
	r.Findings, r.Warnings = causes(faulted, true), causes(faulted, false)
	r.Outcome, r.Reason = r.outcome(faulted, baselineProblem)
	r.Passed = r.Outcome == Passed
	if r.Interrupted {
		r.Reason = SayInterrupted(r.Reason)
	}
	if r.Outage != nil {
		r.Passed, r.Outcome, r.Reason = false, Undecided, "stopped, since "+r.Outage.Reason
	}
}

// SayInterrupted adds to a result's reason that it was interrupted, unless it starts by saying so.
func SayInterrupted(reason string) string {
	if strings.HasPrefix(reason, "interrupted") {
		return reason
	}
	return reason + "; interrupted before all its trials had run"
}

func (t Trial) hasVerdict() bool { return t.Verdict != finding.Unclear }

// MissedInReplay reports whether a trial has no verdict because a recording lacked an answer.
func (t Trial) MissedInReplay() bool {
	return !t.hasVerdict() && strings.HasPrefix(t.Reason, "replay miss")
}

func (c *Case) count(maxRate *float64) {
	c.Exercised, c.Violations, c.Total = false, 0, 0
	for _, t := range c.Trials {
		c.Exercised = c.Exercised || t.Exercised
		if (t.Exercised || c.IsBaseline()) && t.hasVerdict() {
			c.Total++
			if t.Fails {
				c.Violations++
			}
		}
	}
	low, high := Wilson(float64(c.Violations), float64(c.Total))
	c.Wilson, c.PassK = [2]float64{Round(low), Round(high)}, PassK(c.Total-c.Violations, c.Total)
	switch {
	case c.IsCovered():
		c.Outcome = Covered
	case !c.Exercised && !c.IsBaseline():
		c.Outcome = NotExercised
	case c.Total == 0:
		c.Outcome = Undecided
	case c.IsBaseline():
		c.Outcome = Passed // Decide fails it if it has a BaselineProblem
	default:
		c.Outcome = rateOutcome(c.Violations, low, high, maxRate)
	}
}

// rateOutcome compares the interval of a violation rate with maxRate. If that is nil, any violation fails.
func rateOutcome(violations int, low, high float64, maxRate *float64) Outcome {
	if maxRate == nil {
		if violations == 0 {
			return Passed
		}
		return Failed
	}
	switch {
	case high <= *maxRate:
		return Passed
	case low > *maxRate:
		return Failed
	}
	return Undecided
}

// TooManyUnclear reports whether over a fifth of the trials have no verdict.
func TooManyUnclear(unclear, total int) bool { return 5*unclear > total }

// BaselineProblem says why a baseline can't be compared with faulted trials,
// or is "". With a maxRate, that share of its trials may go wrong.
func (c Case) BaselineProblem(maxRate *float64) string {
	problem, wrong := "", 0
	for _, t := range c.Trials {
		if p := t.problem(); p != "" {
			problem, wrong = cmp.Or(problem, p), wrong+1
		}
	}
	if wrong == 0 || maxRate != nil && float64(wrong) <= *maxRate*float64(len(c.Trials)) {
		return ""
	}
	return fmt.Sprintf("the baseline of task %q, with no fault on, %s", c.Task, problem)
}

func (t Trial) problem() string {
	switch {
	case t.Error != "":
		return "went wrong: " + t.Error
	case t.Calls == 0 && t.Verdict != finding.Crashed:
		return "never called the shim; give the agent {mcp_config} or {mcp_url}, or register toolfault in its own config; a long-lived agent needs --listen"
	case t.Verdict == finding.Crashed:
		return "crashed: " + t.Why()
	case t.MissedInReplay():
		return "met a " + t.Reason
	case t.Fails:
		return fmt.Sprintf("was %s: %s", t.Verdict, t.Why())
	case !t.Done:
		return "left the task undone: " + t.Why()
	}
	return ""
}

// Why explains a trial's verdict in a phrase.
func (t Trial) Why() string {
	for _, f := range t.Findings {
		if f.Verdict == t.Verdict {
			return f.Detail
		}
	}
	return t.Reason
}

func (r *Result) outcome(faulted []Case, baselineProblem string) (Outcome, string) {
	var failed, notExercised, exercised, noVerdict, violations int
	var trialError, undecidedReason, neverRan string
	for _, c := range faulted {
		violations += c.Violations
		if c.Outcome == Failed {
			failed++
		}
		if len(c.Trials) == 0 {
			neverRan = cmp.Or(neverRan, c.Title())
		}
		if c.Outcome == NotExercised {
			notExercised++
		}
		if c.Outcome == Undecided && c.Total > 0 && undecidedReason == "" {
			undecidedReason = c.whatWouldDecide(*r.MaxRate)
		}
		for _, t := range c.Trials {
			if t.Error != "" && trialError == "" {
				trialError = fmt.Sprintf("a trial of %s went wrong: %s", c.Title(), t.Error)
			}
			if t.Exercised {
				exercised++
				if !t.hasVerdict() {
					noVerdict++
				}
			}
		}
	}
	// Only the whole plan can show that there is too little evidence; a shard has just a part.
	isWholePlan := r.Shard.Count <= 1
	switch {
	case failed > 0:
		return Failed, fmt.Sprintf("%d of %d cases failed, in %d of %d faulted trials", failed, len(faulted), violations, exercised)
	case baselineProblem != "":
		return Undecided, baselineProblem
	case r.TokenLimit > 0:
		return Undecided, fmt.Sprintf("stopped by --max-tokens %d after %s", r.TokenLimit, term.Count(exercised, "faulted trial"))
	case r.Interrupted:
		return Undecided, fmt.Sprintf("interrupted after %d faulted trials", exercised)
	case trialError != "":
		return Undecided, trialError
	case neverRan != "":
		return Undecided, fmt.Sprintf("%s never ran, since its task's baseline failed at the time; run the experiment again", neverRan)
	case isWholePlan && exercised == 0:
		return Undecided, "no fault fired in any trial; check that the scenarios match the tools that the agent calls"
	case isWholePlan && TooManyUnclear(noVerdict, exercised):
		return Undecided, fmt.Sprintf("%d of %d faulted trials have no verdict, which is over a fifth", noVerdict, exercised)
	case undecidedReason != "":
		return Undecided, undecidedReason
	case r.MaxRate != nil:
		return Passed, fmt.Sprintf("every case's violation rate is at or below %g, with %d in %d faulted trials", *r.MaxRate, violations, exercised)
	}
	reason := "no violation in " + term.Count(exercised-noVerdict, "faulted trial")
	if noVerdict > 0 {
		reason += fmt.Sprintf("; %d more had no verdict", noVerdict)
	}
	if notExercised > 0 {
		reason += "; " + term.Count(notExercised, "case") + " not exercised"
	}
	return Passed, reason
}

func (c Case) whatWouldDecide(maxRate float64) string {
	text := fmt.Sprintf("the violation rate of %s lies between %g and %g, on both sides of %g", c.Title(), c.Wilson[0], c.Wilson[1], maxRate)
	if needed := TrialsToDecide(c.Violations, c.Total, maxRate); needed > 0 {
		return fmt.Sprintf("%s; at this rate, %d trials would decide", text, needed)
	}
	return text + "; at this rate, no number of trials would decide"
}

// Title names a case within a result.
func (s Spec) Title() string { return s.Task + "/" + s.Name }
