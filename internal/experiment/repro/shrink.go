package repro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/experiment/trial"
)

// A Shrinker looks for the fewest faults that cause a finding.
type Shrinker struct {
	Bench *trial.Bench
	Task  config.Task
	// Dir is where the trials are stored.
	Dir string
	// Repeats is how often a step is tried before it counts as passing.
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
	if shown, err := s.shows(ctx, cfg.Scenarios, seed); err != nil {
		return Failure{}, err
	} else if !shown {
		return Failure{}, s.notReproduced()
	}
	return ReadFailure(s.last.Dir, sought)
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
	shown, err := s.step(ctx, f.Seed, nameScenarios(pins))
	if !shown && err == nil {
		// The agent may word its arguments differently each time, or take them from a server whose data changes.
		pins = t.fired(f.scenarios, false)
		shown, err = s.step(ctx, f.Seed, nameScenarios(pins))
	}
	if err != nil {
		return err
	} else if !shown {
		return s.notReproduced()
	}
	_, err = ddmin(len(pins), func(kept []int) (bool, error) { return s.step(ctx, f.Seed, t.layouts(pins, kept)...) })
	return err
}

// checkBaseline runs the task with no fault, once. The other trials are judged beside that run.
func (s *Shrinker) checkBaseline(ctx context.Context, seed int64) error {
	if s.tried != nil {
		return nil
	}
	s.tried = map[string]bool{}
	shown, err := s.shows(ctx, nil, seed)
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
			s.Scenarios, s.Witness, s.Seed, verdict = scenarios, s.last.Dir, s.last.Seed, "yes"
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
	for n := range s.Repeats {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		s.Trials++
		outcome, err := s.Bench.Run(ctx, trial.Spec{
			Dir:  filepath.Join(s.Dir, experiment.TrialsFolder, fmt.Sprintf("%04d", s.Trials)),
			Seed: seed + int64(n), Task: s.Task, Scenarios: written, CleanRuns: s.cleanRuns,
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
	}
	s.tried[string(written)] = true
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
	return fmt.Errorf("the same faults did not reproduce %s. In %s, %s. For an agent that varies, raise --trials", s.Finding, s.last.Dir, why)
}
