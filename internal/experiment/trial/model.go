package trial

import "github.com/toolfault/toolfault/call"

// HasModel reports whether the agent's calls to its model pass through toolfault.
func (b *Bench) HasModel() bool { return b.model != nil }

// HasRealModel reports whether they go on to a provider.
func (b *Bench) HasRealModel() bool { return b.model != nil && b.model.URL != "" }

// AroundModel returns a bench whose model is behind a stage. The bench must have a model.
func (b *Bench) AroundModel(around func(model call.Stage) call.Stage) *Bench {
	bench, model := *b, *b.model
	bench.model, model.Around = &model, around
	return &bench
}
