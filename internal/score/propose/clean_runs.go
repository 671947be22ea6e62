package propose

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

func namedCleanRuns(cfg *config.Config, warn func(string), runNames []string) (clean []Run, err error) {
	var paths []string
	for _, name := range runNames {
		path, err := store.Locate(name, cfg.Dir)
		if err != nil {
			return nil, err
		} else if slices.Contains(paths, path) {
			continue
		}
		runs, err := cleanRunsIn(cfg, warn, path)
		if err != nil {
			return nil, err
		} else if runs == nil {
			warn("left out " + name + ", which holds no clean run")
		}
		paths, clean = append(paths, path), append(clean, runs...)
	}
	if len(runNames) > 0 && clean == nil {
		return nil, errors.New("no clean run was named: one needs calls, no fault that fired, no mocked reply and, for a baseline trial, no violation")
	}
	return clean, nil
}

// recentCleanRuns leaves out the runs of other projects' servers, which may be within reach too.
func recentCleanRuns(cfg *config.Config, warn func(string)) (clean []Run) {
	const maxSearched, enough = 100, 20
	isProjectCall := func(r ledger.Record) bool { return len(cfg.Servers) == 0 || slices.Contains(cfg.Offered(), r.Server) }
	for i, dir := range store.NewestFirst(cfg.Dir) {
		if i == maxSearched || len(clean) >= enough {
			break
		}
		runs, err := cleanRunsIn(cfg, warn, dir)
		if err != nil && (store.IsResult(dir) || store.HoldsCalls(dir)) {
			warn(fmt.Sprintf("left out %s: %v", filepath.Base(dir), err))
		}
		for _, run := range runs {
			if slices.ContainsFunc(run.History.Records, isProjectCall) {
				clean = append(clean, run)
			}
		}
	}
	return clean
}

// cleanRunsIn returns the run at path, or the passing baselines of a result, if all their replies were real.
func cleanRunsIn(cfg *config.Config, warn func(string), path string) (clean []Run, err error) {
	folders := []string{""}
	if store.IsResult(path) {
		if folders, err = passingBaselines(path); err != nil {
			return nil, err
		}
	}
	for _, folder := range folders {
		facts, err := collect.Evidence(store.LedgerOf(filepath.Join(path, folder)), cfg, warn)
		if err != nil {
			return nil, err
		}
		isArtificial := func(r ledger.Record) bool { return len(r.Faults) > 0 || r.Mocked || r.Miss }
		if len(facts.Records) > 0 && !slices.ContainsFunc(facts.Records, isArtificial) {
			clean = append(clean, Run{Name: filepath.Join(filepath.Base(path), folder), History: evidence.New(facts)})
		}
	}
	return clean, nil
}

// passingBaselines returns the folders, within a result, of the baseline trials that broke no rule.
func passingBaselines(dir string) (folders []string, err error) {
	result, err := experiment.Load(filepath.Join(dir, experiment.ResultFile))
	if err != nil {
		return nil, err
	}
	for _, c := range result.Cases {
		for _, t := range c.Trials {
			if c.IsBaseline() && !t.Fails && t.Error == "" && t.Calls > 0 {
				folders = append(folders, filepath.Join(experiment.TrialsFolder, filepath.Base(t.Dir)))
			}
		}
	}
	return folders, nil
}
