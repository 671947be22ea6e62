// Package judge gathers a stored run's evidence, and scores it by a config.
package judge

import (
	"cmp"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/history"
	"github.com/toolfault/toolfault/internal/probe"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/score"
)

// Gather reads a run's directory or a file of call records, with any probes kept in it.
func Gather(path string, cfg *config.Config, warn func(string)) (history.Evidence, error) {
	overrides := history.Overrides{}
	for _, server := range cfg.Servers {
		overrides[server.Name] = server.Tools
	}
	evidence, err := history.Load(path, overrides, warn)
	if err != nil {
		return evidence, err
	}
	var beforeErr error
	evidence.Before, beforeErr = probe.Load(path, probe.Before)
	evidence.State, err = probe.Load(path, probe.After)
	return evidence, cmp.Or(beforeErr, err)
}

// Prepare completes in, which holds the answer as the agent gave it, with the
// evidence, the config's standards, and those of the scenarios that were on.
func Prepare(in score.Input, evidence history.Evidence, cfg *config.Config, scenarios []faults.Scenario) (score.Input, error) {
	redactor, err := redact.New(cfg.Redact, nil)
	if err != nil {
		return in, err
	}
	in.Answer = evidence.Redact(redactor, evidence.FillFromModel(in.Answer))
	in.History, in.Invariants = history.New(evidence), cfg.Invariants
	for _, scenario := range scenarios {
		if scenario.MustRecover {
			in.MustRecover = append(in.MustRecover, scenario.Name)
		}
	}
	return in, nil
}
