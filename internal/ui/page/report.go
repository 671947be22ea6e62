// Package page renders a result, or a single run, as an HTML page or as Markdown. Whatever tools and
// agents wrote is escaped and limited in size.
package page

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/report"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// Limits on what a report lists.
const (
	maxCauses = 30
	maxRows   = 300
	maxTrials = 300
	// maxTimelineBytes bounds the text of all timelines together.
	maxTimelineBytes = 4 << 20
)

// A tone is the colour of a verdict, and its class in the page.
type tone string

const (
	good  tone = "good"
	bad   tone = "bad"
	warn  tone = "warn"
	quiet tone = "quiet"
)

func toneOf(style term.Style) tone {
	return cmp.Or(map[term.Style]tone{term.Green: good, term.Red: bad, term.Yellow: warn}[style], quiet)
}

// A Report is what both formats show.
type Report struct {
	Verdict, Reason string
	Tone            tone
	Facts           []string
	// Notes say what the report or the experiment left out, and Resume is the command that finishes the experiment.
	Notes  []string
	Resume string
	Causes []cause
	Guards *guardSection
	Grids  []grid
	Legend []sign
	// Cases are all the cases, or beside a grid those that failed only at times. CasesNote then says so.
	Cases     []caseRow
	CasesNote string
	Untried   []string
	Trials    []*trial
}

type caseRow struct {
	Title, Outcome, Anchor, Verdicts string
	Tone                             tone
	Violations, Interval, PassK      string
	// Low and Width place the interval on a scale of 100.
	Low, Width int
}

// anchors holds the page's id for each trial that it shows by directory, and for each case by title.
type anchors map[string]string

// OfResult reports on a decided result. It calls load for the trials that it has room for.
func OfResult(result *experiment.Result, load func(dir string) (Run, error)) *Report {
	r := &Report{Verdict: report.OutcomeWord(result.Outcome), Reason: line(result.Reason), Tone: toneOf(report.OutcomeStyle(result.Outcome)), Facts: factsOf(result)}
	if result.Shard.Count > 1 {
		r.note("This is shard %d of %d alone. Name all the shards for the whole verdict.", result.Shard.Index, result.Shard.Count)
	}
	commands := report.CommandsFor(result)
	r.Resume = commands.Resume()
	if result.TokenLimit > 0 {
		r.note("--max-tokens %d stopped it before all its trials had run.", result.TokenLimit)
	} else if result.Interrupted {
		r.note("It was interrupted before all its trials had run.")
	}
	links := r.addTrials(result, load, commands)
	r.addCauses(result, links, commands)
	if result.Guards != nil {
		r.Guards = guardSectionOf(result.Guards, links, commands)
	}
	r.addGrids(result.Grids(), links)
	cases := result.Cases
	if r.Grids != nil {
		cases, r.CasesNote = report.VaryingCases(result), report.VaryingHeading
	}
	for _, c := range firstN(cases, maxRows, "case", &r.Notes) {
		r.Cases = append(r.Cases, rowOf(c, links))
	}
	if len(result.Untried) > 0 {
		r.note("The budget left %s untried. Raise it with --budget.", term.Count(len(result.Untried), "case"))
	}
	for _, spec := range firstN(result.Untried, maxRows, "untried case", &r.Notes) {
		r.Untried = append(r.Untried, line(spec.Title()))
	}
	return r
}

// OfRun reports on one run or trial.
func OfRun(name string, run Run) *Report {
	t := newTrial("trial-1", name, run.Score.Verdict, run.Score.Fails, run.Score.Reason)
	t.addRun(run)
	t.addFindings(run.Score.Findings)
	r := &Report{Verdict: strings.ToUpper(t.Verdict), Reason: t.Reason, Tone: t.Tone, Causes: t.Findings, Trials: []*trial{t}}
	for _, fact := range report.Counts(run.Score) {
		r.Facts = append(r.Facts, line(fact))
	}
	t.Open, t.Findings, t.Reason, t.Commands = true, nil, "", run.Commands
	return r
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// firstN returns the start of a list, and adds a note if there is more.
func firstN[T any](list []T, limit int, noun string, notes *[]string) []T {
	if len(list) > limit {
		*notes = append(*notes, fmt.Sprintf("Only the first %d of %s are listed.", limit, term.Count(len(list), noun)))
	}
	return list[:min(len(list), limit)]
}

func factsOf(result *experiment.Result) []string {
	trials, failing := 0, 0
	for _, c := range result.Cases {
		trials += len(c.Trials)
		for _, t := range c.Trials {
			if t.Fails {
				failing++
			}
		}
	}
	facts := []string{line(string(result.Kind)), line(result.Label), fmt.Sprintf("%s, %d failing", term.Count(trials, "trial"), failing), fmt.Sprintf("seed %d", result.Seed)}
	if covered := result.CountCovered(); covered > 0 {
		facts = append(facts, term.Count(covered, "case")+" covered")
	}
	if len(result.GuardedBy) > 0 {
		facts = append(facts, line("guards: "+strings.Join(result.GuardedBy, ", ")))
	}
	if result.Usage != nil {
		facts = append(facts, report.Usage(*result.Usage))
	}
	if result.MaxRate != nil {
		facts = append(facts, fmt.Sprintf("max rate %g", *result.MaxRate))
	}
	facts = append(facts, result.Started.UTC().Format("2006-01-02 15:04 UTC"))
	return slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
}

// addTrials adds as many trials as fit: first those that causes point to, then one of each case, so
// that links have a target.
func (r *Report) addTrials(result *experiment.Result, load func(dir string) (Run, error), commands report.Commands) anchors {
	type candidate struct {
		experiment.Trial
		owner *experiment.Case
		rank  int
	}
	cited := map[string]bool{}
	for _, c := range slices.Concat(result.Findings, result.Warnings) {
		cited[c.Example().Dir] = true
	}
	const citedBonus, worstBonus = 20, 10 // both outweigh any difference in severity
	var all []candidate
	for _, c := range result.Cases {
		worst := worstOf(c)
		for _, t := range c.Trials {
			rank := severity(t)
			if cited[t.Dir] {
				rank -= citedBonus
			} else if t.Dir == worst.Dir {
				rank -= worstBonus
			}
			all = append(all, candidate{t, &c, rank})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.rank - b.rank })

	links, size := anchors{}, 0
	for i, c := range all {
		if i == maxTrials || size > maxTimelineBytes {
			r.note("Only %d of the %d trials are shown. For another: toolfault report TRIAL_DIR", i, len(all))
			break
		}
		t := newTrial(fmt.Sprintf("trial-%d", i+1), c.owner.Title(), c.Verdict, c.Fails, cmp.Or(c.Error, c.Reason))
		t.severity, t.Commands = severity(c.Trial), commands.Of(*c.owner, c.Trial)
		calls := term.Count(c.Calls, "call")
		if run, err := load(c.Dir); err != nil {
			t.Notes = append(t.Notes, "No timeline: "+line(strings.ReplaceAll(err.Error(), c.Dir, filepath.Base(c.Dir))))
		} else {
			t.addRun(run)
			calls = report.Counts(run.Score)[0]
		}
		t.addFindings(c.Findings)
		if c.Verdict == finding.Crashed {
			t.worst = experiment.Crashed
		}
		t.Facts = fmt.Sprintf("trial %s · %s · seed %d", line(report.TrialNumber(c.Dir)), calls, c.Seed)
		if !c.Exercised && !c.owner.IsBaseline() {
			t.Facts = "no fault fired · " + t.Facts
		}
		links[c.Dir], size, r.Trials = t.Anchor, size+t.size, append(r.Trials, t)
	}
	for _, c := range result.Cases {
		links[c.Title()] = links[worstOf(c).Dir]
		if c.IsCovered() {
			links[c.Title()] = links[experiment.Spec{Task: c.Task, Name: c.CoveredBy}.Title()]
		}
	}
	slices.SortStableFunc(r.Trials, func(a, b *trial) int { return cmp.Or(a.severity-b.severity, finding.ByHarm(a.worst, b.worst)) })
	return links
}

// severity is lowest for the trials that a reader should see first.
func severity(t experiment.Trial) int {
	switch {
	case t.Fails:
		return 0
	case len(t.Findings) > 0, report.VerdictStyle(t.Verdict, false) == term.Yellow:
		return 1
	}
	return 2
}

func worstOf(c experiment.Case) experiment.Trial {
	if len(c.Trials) == 0 {
		return experiment.Trial{}
	}
	return slices.MinFunc(c.Trials, func(a, b experiment.Trial) int { return severity(a) - severity(b) })
}

func rowOf(c experiment.Case, links anchors) caseRow {
	row := caseRow{Title: line(c.Title()), Outcome: report.Words(c.Outcome), Tone: toneOf(report.OutcomeStyle(c.Outcome)), Anchor: links[c.Title()], Verdicts: line(report.Verdicts(c))}
	row.Violations, row.Interval, row.PassK = report.Figures(c)
	row.Low, row.Width = int(100*c.Wilson[0]), max(1, int(100*(c.Wilson[1]-c.Wilson[0])))
	return row
}
