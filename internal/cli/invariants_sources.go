package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/score/collect"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/internal/score/propose"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// draw finds the candidates that the config doesn't have yet.
func (v *invariantsCommand) draw(cmd *cobra.Command, cfg *config.Config, args []string) (found suggestions, err error) {
	clean, err := namedCleanRuns(cmd, cfg, args)
	if err != nil {
		return found, err
	} else if len(args) == 0 {
		clean = recentCleanRuns(cmd, cfg)
	}
	found = suggestions{Runs: []string{}, Dropped: []propose.Dropped{}}
	var tools []evidence.Tool
	for _, run := range clean {
		found.Runs, tools = append(found.Runs, run.Name), append(tools, run.History.Tools...)
	}
	unlisted := slices.DeleteFunc(slices.Clone(cfg.Offered()), func(server string) bool {
		return slices.ContainsFunc(tools, func(t evidence.Tool) bool { return t.Server == server })
	})
	if len(args) > 0 {
		unlisted = slices.DeleteFunc(unlisted, func(server string) bool { return !anyCalls(clean, server) })
	}
	inspected, answered := v.inspectTools(cmd, cfg, unlisted)
	switch tools = append(tools, inspected...); {
	case clean == nil && len(unlisted) == 0:
		return found, errors.New("there is no clean run and no server to draw on; run your agent with no faults, name a run, or write a config with 'toolfault init'")
	case clean == nil && !answered:
		return found, noVerdict(errors.New("there is no clean run, and no server answered"))
	}
	// A secondary's writes count toward the rules for the tool that the agent called.
	tools = slices.DeleteFunc(tools, func(t evidence.Tool) bool {
		return slices.ContainsFunc(cfg.Servers, func(s config.Server) bool { return s.Name == t.Server }) && !slices.Contains(cfg.Offered(), t.Server)
	})
	kept, dropped := propose.Suggest(tools, clean)
	found.Candidates = append([]propose.Candidate{}, propose.Undecided(kept, cfg.Invariants)...)
	found.Decided = len(kept) - len(found.Candidates)
	for _, d := range dropped {
		if !slices.ContainsFunc(cfg.Invariants, func(i invariant.Invariant) bool { return i.ID == d.ID }) {
			found.Dropped = append(found.Dropped, d)
		}
	}
	return found, nil
}

func anyCalls(clean []propose.Run, server string) bool {
	return slices.ContainsFunc(clean, func(run propose.Run) bool {
		return slices.ContainsFunc(run.History.Records, func(r ledger.Record) bool { return r.Server == server })
	})
}

func namedCleanRuns(cmd *cobra.Command, cfg *config.Config, args []string) (clean []propose.Run, err error) {
	var paths []string
	for _, arg := range args {
		path, err := store.Locate(arg, cfg.Dir)
		if err != nil {
			return nil, err
		} else if slices.Contains(paths, path) {
			continue
		}
		within, err := cleanRunsIn(cmd, cfg, path)
		if err != nil {
			return nil, err
		} else if within == nil {
			printWarning(cmd, "left out "+arg+", which holds no clean run")
		}
		paths, clean = append(paths, path), append(clean, within...)
	}
	if len(args) > 0 && clean == nil {
		return nil, errors.New("no clean run was named: one needs calls, no fault that fired, no mocked reply and, for a baseline trial, no violation")
	}
	return clean, nil
}

// recentCleanRuns passes over the runs of other projects' servers, which may be within reach too.
func recentCleanRuns(cmd *cobra.Command, cfg *config.Config) (clean []propose.Run) {
	const searched, enough = 100, 20
	isOurs := func(r ledger.Record) bool { return len(cfg.Servers) == 0 || slices.Contains(cfg.Offered(), r.Server) }
	for i, dir := range newestFirst(cfg.Dir) {
		if i == searched || len(clean) >= enough {
			break
		}
		within, err := cleanRunsIn(cmd, cfg, dir)
		if err != nil && (store.IsResult(dir) || holdsCalls(dir)) {
			printWarning(cmd, fmt.Sprintf("left out %s: %v", filepath.Base(dir), err))
		}
		for _, run := range within {
			if slices.ContainsFunc(run.History.Records, isOurs) {
				clean = append(clean, run)
			}
		}
	}
	return clean
}

func cleanRunsIn(cmd *cobra.Command, cfg *config.Config, path string) (clean []propose.Run, err error) {
	members := []string{""}
	if store.IsResult(path) {
		if members, err = soundBaselines(path); err != nil {
			return nil, err
		}
	}
	for _, member := range members {
		gathered, err := collect.Evidence(store.LedgerOf(filepath.Join(path, member)), cfg, func(warning string) { printWarning(cmd, warning) })
		if err != nil {
			return nil, err
		}
		isTainted := func(r ledger.Record) bool { return len(r.Faults) > 0 || r.Mocked || r.Miss }
		if len(gathered.Records) > 0 && !slices.ContainsFunc(gathered.Records, isTainted) {
			clean = append(clean, propose.Run{Name: filepath.Join(filepath.Base(path), member), History: evidence.New(gathered)})
		}
	}
	return clean, nil
}

// soundBaselines returns the folders, within a result, of the baseline trials that broke no rule.
func soundBaselines(dir string) (folders []string, err error) {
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

func (v *invariantsCommand) inspectTools(cmd *cobra.Command, cfg *config.Config, servers []string) (tools []evidence.Tool, anyAnswered bool) {
	source := sourceFlags{timeout: v.timeout}
	var targets []target
	for _, name := range servers {
		targets = append(targets, source.configured(cfg, name))
	}
	source.reach(cmd, targets)
	answered, _ := tellTrouble(cmd, "no schemas from", targets)
	for _, t := range answered {
		for _, tool := range t.inspection().knownTools() {
			tools = append(tools, evidence.Tool{Tool: tool, Server: t.entry.Name})
		}
	}
	return tools, len(answered) > 0
}
