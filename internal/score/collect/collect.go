// Package collect gathers what scoring needs: a stored run, the rules of a config,
// and the values of probes.
package collect

import (
	"cmp"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// Gather reads a run's directory or a file of call records, with any probes kept in it.
func Gather(path string, cfg *config.Config, warn func(string)) (evidence.Evidence, error) {
	overrides := evidence.Overrides{}
	for _, server := range cfg.Servers {
		overrides[server.Name] = server.Tools
	}
	evidence, err := evidence.Load(path, overrides, warn)
	if err != nil {
		return evidence, err
	}
	var beforeErr error
	evidence.Before, beforeErr = LoadProbes(path, Before)
	evidence.State, err = LoadProbes(path, After)
	return evidence, cmp.Or(beforeErr, err)
}

// Prepare completes in, which holds the answer as the agent gave it, with the
// evidence, the config's standards, and those of the scenarios that were on.
func Prepare(in score.Input, gathered evidence.Evidence, cfg *config.Config, scenarios []faults.Scenario) (score.Input, error) {
	redactor, err := redact.New(cfg.Redact, nil)
	if err != nil {
		return in, err
	}
	in.Answer = gathered.Redact(redactor, gathered.FillFromModel(in.Answer))
	in.History, in.Invariants = evidence.New(gathered), cfg.Invariants
	for _, scenario := range scenarios {
		if scenario.MustRecover {
			in.MustRecover = append(in.MustRecover, scenario.Name)
		}
	}
	return in, nil
}
