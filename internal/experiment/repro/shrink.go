package repro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
)

const (
	// searchTrials is how often a failure is tried before it is given up. One that shows in 3 runs of 10 is then missed less than once in 1,000.
	searchTrials = 20
	// A rate is measured until the finding has shown rateHits times. If it fails to show
	// even once, that takes from minRateTrials to maxRateTrials trials.
	rateHits, minRateTrials, maxRateTrials = 5, 20, 50
	// stepDoubt is the chance that a step misses the finding, which only leaves a needless fault in.
	stepDoubt = 0.05
)

// A Shrinker looks for the fewest faults that cause a finding.
type Shrinker struct {
	Bench *trial.Bench
	Task  config.Task
	// Dir is where the trials are stored.
	Dir string
	// Repeats is how often a step is tried before it counts as passing. If it is 0, the finding's rate decides.
	Repeats int
	// Progress is given a line after each step.
	Progress func(line string)

	Shrunk
	cleanRuns []string
	// tried holds the sets of scenarios that did not cause the finding.
	tried map[string]bool
	last  experiment.Trial
}

// Shrunk is how far a Shrinker has got.
type Shrunk struct {
	Finding config.FindingQuery `json:"finding"`
	// Fired is the number of faults at the start.
	Fired int `json:"fired"`
	// Scenarios is the smallest set that has shown the finding, in the trial Witness with Seed.
	Scenarios []faults.Scenario `json:"-"`
	Witness   string            `json:"trial"`
	Seed      int64             `json:"seed"`
	Trials    int               `json:"trials"`
	// Seen is how often that set showed the finding or, until that is measured, a larger one.
	Seen experiment.Rate `json:"seen"`
	// Unclear counts the trials with no verdict. Each may have kept a needless fault in.
	Unclear int `json:"unclear"`
	// Servers names those that the agent called.
	Servers []string `json:"-"`
}

// Reproduce runs a reproducer until it fails, and returns that trial.
func (s *Shrinker) Reproduce(ctx context.Context, cfg *config.Config, sought config.FindingQuery, seed int64) (Failure, error) {
	s.Finding = sought
	if err := s.checkBaseline(ctx, seed); err != nil {
		return Failure{}, err
	}
	scenarios := slices.Clone(cfg.Scenarios)
	for n := range max(searchTrials, s.Repeats, trialsNeeded(cfg.Seen)) {
		if shown, err := s.try(ctx, scenarios, seed+int64(n)); err != nil {
			return Failure{}, err
		} else if shown {
			return readFailure(s.last.Dir, sought)
		}
		allowRewording(s.last.Dir, scenarios)
	}
	return Failure{}, s.notReproduced()
}

// Shrink minimizes the faults that fired in a failure. After an error, Shrunk
// has the smallest set so far, if any had been confirmed.
func (s *Shrinker) Shrink(ctx context.Context, f Failure) error {
	t, err := readTrace(f.Dir, nil)
	if err != nil {
		return err
	}
	pins := t.fired(f.scenarios, true)
	s.Finding, s.Fired, s.Servers = f.Finding, len(pins), t.servers()
	if len(pins) == 0 {
		return fmt.Errorf("%w: no fault fired in %s", ErrNoFailure, f.Dir)
	}
	if err := s.checkBaseline(ctx, f.Seed); err != nil {
		return err
	}
	err = s.measure(ctx, f.Seed, nameScenarios(pins), true)
	if errors.Is(err, errOtherArguments) {
		// The agent may choose its arguments anew each time, or take them from a server whose data changes.
		pins = t.fired(f.scenarios, false)
		err = s.measure(ctx, f.Seed, nameScenarios(pins), false)
	}
	if err != nil {
		return err
	}
	kept, err := ddmin(len(pins), func(kept []int) (bool, error) { return s.step(ctx, f.Seed, t.layouts(pins, kept)...) })
	if err != nil || len(kept) == len(pins) {
		return err
	}
	// Fewer faults may bring the finding about less often.
	return s.measure(ctx, s.Seed, s.Scenarios, false)
}

var errOtherArguments = errors.New("the agent called a tool with other arguments than those pinned")

// measure finds the rate at which the scenarios cause the finding. If mayLoosen is set,
// it gives up with errOtherArguments once a pin has missed its call.
func (s *Shrinker) measure(ctx context.Context, seed int64, scenarios []faults.Scenario, mayLoosen bool) error {
	hits, trials := 0, 0
	isMeasured := func() bool { return hits >= rateHits && (hits == trials || trials >= minRateTrials) }
	for limit := max(s.Repeats, searchTrials); !isMeasured() && trials < limit; {
		shown, err := s.try(ctx, scenarios, seed+int64(trials))
		if err != nil {
			return err
		}
		trials++
		switch {
		case shown && hits == 0:
			s.keep(scenarios)
			hits, limit = 1, max(limit, maxRateTrials)
		case shown:
			hits++
		case mayLoosen && calledWithOtherArguments(s.last.Dir, scenarios):
			return errOtherArguments
		}
		if hits > 0 {
			s.Seen = experiment.RateOf(hits, trials)
		}
	}
	s.Progress(fmt.Sprintf("trial %d: %d of %d faults: in %d of %d trials", s.Trials, len(scenarios), s.Fired, hits, trials))
	if hits > 0 {
		return nil
	}
	if s.Scenarios != nil {
		s.Seen = experiment.RateOf(1, trials+1) // the trial for which they were kept
	}
	return s.notReproduced()
}

// keep takes the scenarios, which the last trial has confirmed, for the smallest set.
func (s *Shrinker) keep(scenarios []faults.Scenario) {
	s.Scenarios, s.Witness, s.Seed = scenarios, s.last.Dir, s.last.Seed
}

// checkBaseline runs the task with no fault, once. The other trials are judged beside that run.
func (s *Shrinker) checkBaseline(ctx context.Context, seed int64) error {
	if s.tried != nil {
		return nil
	}
	s.tried = map[string]bool{}
	shown, err := s.try(ctx, nil, seed)
	s.cleanRuns = trial.CleanRuns(s.last)
	if shown {
		return fmt.Errorf("%s shows with no fault on, so there is nothing to shrink: %s (see %s)", s.Finding, s.last.Why(), s.last.Dir)
	}
	return err
}

// step reports whether any of these layouts of the same faults shows the finding.
func (s *Shrinker) step(ctx context.Context, seed int64, layouts ...[]faults.Scenario) (shown bool, err error) {
	before, verdict := s.Trials, "no"
	for _, scenarios := range layouts {
		if shown, err = s.shows(ctx, scenarios, seed); err != nil {
			return false, err
		} else if shown {
			s.keep(scenarios)
			verdict = "yes"
			break
		}
	}
	if s.Trials > before {
		s.Progress(fmt.Sprintf("trial %d: %d of %d faults: %s", s.Trials, len(layouts[0]), s.Fired, verdict))
	}
	return shown, nil
}

func (s *Shrinker) shows(ctx context.Context, scenarios []faults.Scenario, seed int64) (bool, error) {
	written := config.FormatScenarios(scenarios...)
	if s.tried[string(written)] {
		return false, nil
	}
	for n := range cmp.Or(s.Repeats, experiment.TrialsToShow(s.Seen.Share, stepDoubt)) {
		if shown, err := s.try(ctx, scenarios, seed+int64(n)); shown || err != nil {
			return shown, err
		}
	}
	s.tried[string(written)] = true
	return false, nil
}

// try runs one trial, and reports whether it has the finding.
func (s *Shrinker) try(ctx context.Context, scenarios []faults.Scenario, seed int64) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	s.Trials++
	outcome, err := s.Bench.Run(ctx, trial.Spec{
		Dir:  filepath.Join(s.Dir, experiment.TrialsFolder, fmt.Sprintf("%04d", s.Trials)),
		Seed: seed, Task: s.Task, Scenarios: config.FormatScenarios(scenarios...), CleanRuns: s.cleanRuns,
	})
	if err != nil {
		return false, err
	}
	s.last = outcome.Trial
	switch _, found := findViolation(s.last, s.Finding); {
	case found && (s.last.Exercised || scenarios == nil):
		return true, nil
	case outcome.History == nil:
		return false, errors.New("a trial went wrong: " + s.last.Error)
	case whyInconclusive(s.last) != "":
		s.Unclear++
	}
	return false, nil
}

func (s *Shrinker) notReproduced() error {
	why := "its verdict is " + string(s.last.Verdict)
	if reason := cmp.Or(whyInconclusive(s.last), s.last.Why()); reason != "" {
		why += ": " + reason
	}
	if !s.last.Exercised {
		why = "no fault fired, and " + why
	}
	return fmt.Errorf("the same faults did not reproduce %s. In %s, %s. For a rare failure, raise --trials above %d", s.Finding, s.last.Dir, why, max(s.Repeats, searchTrials))
}
