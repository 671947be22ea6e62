package api

import (
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Usage is what an agent's calls to its model cost.
type Usage struct {
	// ModelCalls reached the model. ReplayedCalls were answered from a recording, and cost nothing.
	ModelCalls    int `json:"model_calls"`
	ReplayedCalls int `json:"replayed_calls"`
	// InputTokens include those read from or written to the provider's cache.
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// EstimatedCalls are the ModelCalls whose tokens the provider didn't report, and were judged by their size.
	EstimatedCalls int `json:"estimated_calls,omitempty"`
}

// Tokens returns those in and out.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Plus returns the sum of two.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.ModelCalls + v.ModelCalls, u.ReplayedCalls + v.ReplayedCalls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.EstimatedCalls + v.EstimatedCalls}
}

// ReadTokens raises the counts to those that a plain reply or the data of an event reports, in any of
// the APIs. A stream's counts are running totals.
func (u *Usage) ReadTokens(body []byte) {
	body = wire.Trim(body)
	usage := firstNonNull(rawjson.Field(body, "usage"), rawjson.Field(body, "response", "usage"), rawjson.Field(body, "message", "usage"))
	sum := func(keys ...string) (total int64) {
		const mostTokens = 1 << 40 // keeps the sums from overflowing
		for _, key := range keys {
			total += min(max(rawjson.Get(usage, key).Int(), 0), mostTokens)
		}
		return total
	}
	// Anthropic counts cached tokens apart, and OpenAI within the prompt's.
	input := sum("prompt_tokens")
	if input == 0 {
		input = sum("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
	}
	u.InputTokens = max(u.InputTokens, input)
	u.OutputTokens = max(u.OutputTokens, sum("completion_tokens"), sum("output_tokens"))
}
