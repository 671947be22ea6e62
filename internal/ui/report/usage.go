package report

import (
	"fmt"
	"strconv"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// Usage says what an agent's model cost, as in "9 model calls and 4 replayed, 1,200 tokens in and 80 out".
func Usage(u api.Usage) string {
	text := fmt.Sprintf("%s and %d replayed, %s tokens in and %s out", term.Count(u.ModelCalls, "model call"), u.ReplayedCalls, grouped(u.InputTokens), grouped(u.OutputTokens))
	if u.EstimatedCalls > 0 {
		text += fmt.Sprintf(" (estimated for %s with no count from the provider)", term.Count(u.EstimatedCalls, "call"))
	}
	return text
}

// Estimate says what the faulted trials should cost.
func Estimate(e experiment.Estimate) string {
	text := fmt.Sprintf("Estimate for %s: about %s and %s tokens, after %s and %s tokens so far.", term.Count(e.Trials, "faulted trial"),
		term.Count(e.ToCome.ModelCalls, "model call"), grouped(e.ToCome.Tokens()), term.Count(e.Spent.ModelCalls, "call"), grouped(e.Spent.Tokens()))
	if e.Limit > 0 && e.Spent.Tokens()+e.ToCome.Tokens() > e.Limit {
		text += " That is over --max-tokens, which will stop it early."
	}
	return text
}

func grouped(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
