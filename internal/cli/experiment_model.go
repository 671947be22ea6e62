package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/experiment/runner"
)

// modelFlags say what an experiment may spend on the agent's model.
type modelFlags struct {
	fresh     bool
	maxTokens int64
}

func (m *modelFlags) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&m.fresh, "fresh-model", false, "ask the model for every reply, and replay none from the clean run")
	cmd.Flags().Int64Var(&m.maxTokens, "max-tokens", 0, "stop before the agent's model has used more than `N` tokens in all")
}

func (m *modelFlags) apply(cmd *cobra.Command, r *runner.Runner) error {
	switch {
	case !cmd.Flags().Changed("max-tokens"):
	case m.maxTokens < 1:
		return errors.New("--max-tokens must be above zero")
	case !r.Bench.HasModel():
		return errors.New("--max-tokens counts the calls that pass through toolfault, so the config needs an llm block, such as llm: {mode: proxy, upstream_url: https://api.openai.com}")
	}
	r.FreshModel, r.MaxTokens = m.fresh, m.maxTokens
	return nil
}
