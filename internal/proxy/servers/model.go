package servers

import (
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/llm/script"
	"github.com/toolfault/toolfault/internal/proxy/replay"
)

// Model returns where the config sends calls to a model, or nil if it has no llm block.
func (r *Resolver) Model(cfg *config.Config) (*llm.Upstream, error) {
	if cfg.LLM == nil {
		return nil, nil
	}
	entry, err := cfg.LLMUpstream(r.lookupEnv)
	if err != nil {
		return nil, err
	}
	authorize, _, err := entry.Auth.Authorizer(r.getenv)
	if err != nil {
		return nil, fmt.Errorf("llm: %w", err)
	}
	r.Secrets.Merge(entry.Secrets())
	scripts, err := scriptsOf(cfg)
	return &llm.Upstream{URL: entry.URL, Authorize: authorize, Scripts: scripts}, err
}

// scriptsOf returns the model's scripts, with the calls of their recordings.
func scriptsOf(cfg *config.Config) (scripts []script.Script, err error) {
	for _, s := range cfg.LLM.Scripts {
		if s.Recording != "" {
			if s.Calls, err = replay.ScriptOf(s.Recording, cfg.Dir); err != nil {
				return nil, fmt.Errorf("llm.script: %w", err)
			}
		}
		scripts = append(scripts, s.Script)
	}
	if err := script.Check(scripts); err != nil {
		return nil, fmt.Errorf("llm.script: %w", err)
	}
	return scripts, nil
}

// HitsModels reports whether any of the scenarios is for calls to a model.
func HitsModels(scenarios []faults.Scenario) bool {
	return slices.ContainsFunc(scenarios, func(s faults.Scenario) bool { return s.Target == call.LLMChat })
}
