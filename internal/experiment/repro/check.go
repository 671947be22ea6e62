package repro

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// assumedShare stands in for the rate of a reproducer that has none.
const assumedShare = 0.3

// trialsNeeded returns how many trials must lack a finding for it to be gone.
func trialsNeeded(seen config.Seen) int {
	if seen.Share == 0 {
		seen.Share = assumedShare
	}
	return experiment.Rate(seen).TrialsToRuleOut()
}

// A Check is one run of a reproducer. It lasts until a violation shows, or the finding is ruled out.
type Check struct {
	Config *config.Config
	// Fixed is set if the user chose the number of trials.
	Fixed bool

	// judged counts the trials that are tallied below. A trial is clear if a fault fired and it has a verdict.
	judged, shown, clear int
	unclear              []string
	// over is set by a violation, or by a trial that went wrong.
	over bool
}

// Needed returns how many trials must lack the finding for it to be gone.
func (k *Check) Needed() int { return trialsNeeded(k.Config.Seen) }

func (k *Check) tally(trials []experiment.Trial) {
	for _, t := range trials[k.judged:] {
		k.judged++
		k.over = k.over || t.Fails && t.Exercised || t.Error != ""
		if _, found := findViolation(t, k.Config.Reproduce); found && t.Exercised {
			k.shown++
		} else if reason := whyInconclusive(t); reason != "" {
			k.unclear = append(k.unclear, reason)
		} else if t.Exercised {
			k.clear++
		}
	}
}

// Again reports whether the case needs one more trial. It may aim the spec's faults anew for that.
func (k *Check) Again(spec *experiment.Spec, trials []experiment.Trial) bool {
	k.tally(trials)
	if k.Fixed || k.over {
		return false
	}
	if allowRewording(trials[len(trials)-1].Dir, k.Config.Scenarios) {
		spec.Scenarios = config.FormatScenarios(k.Config.Scenarios...)
		k.clear = 0 // a fault that missed its call has tested nothing
		return true
	}
	return k.clear < k.Needed() && k.judged-k.clear < k.Needed()
}

// Review rewrites the reason of the reproducer's result, and makes it undecided if its trials prove too little.
func (k *Check) Review(result *experiment.Result) {
	c, sought, seen := &result.Cases[0], k.Config.Reproduce, k.Config.Seen
	k.tally(c.Trials)
	undecided := func(reason string) {
		result.Passed, result.Outcome, c.Outcome, result.Reason = false, experiment.Undecided, experiment.Undecided, reason
	}
	ruledOut := k.clear >= k.Needed()
	if result.Interrupted {
		defer func() { result.Reason = experiment.SayInterrupted(result.Reason) }()
	}
	tooFew := fmt.Sprintf("%s did not show in %s with a fault, but it takes %d to be 99%% sure", sought, term.Count(k.clear, "trial"), k.Needed())
	switch {
	case k.shown > 0:
		result.Reason = fmt.Sprintf("reproduced %s in %d of %d trials", sought, k.shown, len(c.Trials))
	case result.Outcome == experiment.Failed:
		result.Reason = fmt.Sprintf("%s did not show, but %d of %d trials have another violation", sought, c.Violations, len(c.Trials))
	case result.Interrupted:
	case k.unclear != nil && (!ruledOut || experiment.TooManyUnclear(len(k.unclear), len(c.Trials))):
		undecided(fmt.Sprintf("%d of %d trials have no verdict: %s", len(k.unclear), len(c.Trials), k.unclear[0]))
	case !c.Exercised && c.Trials[0].Verdict == finding.Crashed:
		result.Reason = "before any fault fired, " + c.Trials[0].Why()
	case !c.Exercised:
		result.Reason = "the faults no longer fire: the agent does not make the calls that they are pinned to"
	case !result.Passed:
	case !ruledOut && (!k.Fixed || 0 < seen.Share && seen.Share < 1):
		undecided(tooFew)
	case !ruledOut:
		result.Reason = tooFew
	default:
		result.Reason = k.gone(result.Reason)
	}
}

func (k *Check) gone(evidence string) string {
	if sought := k.Config.Reproduce; sought.Kind != "" {
		evidence = fmt.Sprintf("%s is gone: %s", sought, evidence)
	}
	if k.Config.Seen.Share == 0 {
		return evidence + fmt.Sprintf(". The file has no rate, so that is 99%% sure if it showed in %.0f%% of runs or more", 100*assumedShare)
	}
	return evidence + fmt.Sprintf(". It showed in %.3g%% of runs, so that is 99%% sure", 100*k.Config.Seen.Share)
}
