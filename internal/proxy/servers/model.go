package servers

import (
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/llm"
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
	return &llm.Upstream{URL: entry.URL, Authorize: authorize}, nil
}

// HitsModels reports whether any of the scenarios is for calls to a model.
func HitsModels(scenarios []faults.Scenario) bool {
	return slices.ContainsFunc(scenarios, func(s faults.Scenario) bool { return s.Target == call.LLMChat })
}
