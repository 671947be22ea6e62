package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// wordEvents returns what the user and the agent said. Of a long conversation, it keeps the last turns and those with a finding.
func wordEvents(run Run) (events []placedEvent) {
	told := func(text string, after int) {
		if p := plain(readable(strings.TrimSpace(text))).excerpt(); p != nil {
			events = append(events, placedEvent{event{Told: p}, after})
		}
	}
	told(strings.TrimSuffix(run.History.Prompt, run.Conversation.ToldAfter(0)), math.MinInt)
	if run.Conversation == nil || len(run.Conversation.Turns) < 2 {
		last := event{Heading: "The agent's answer", Last: true, Said: markedAnswer(run.Answer, run.Score.Findings, run.Score.Unclear)}
		return append(events, placedEvent{last, math.MaxInt})
	}
	turns, places, skipped := run.Conversation.Turns, score.LastCallsBefore(run.Conversation, run.History), 0
	places[len(turns)-1] = math.MaxInt
	for i, turn := range turns {
		findings := slices.DeleteFunc(slices.Clone(run.Score.Findings), func(f finding.Finding) bool { return f.Turn != i+1 })
		doubts := slices.DeleteFunc(slices.Clone(run.Score.Unclear), func(d finding.Doubt) bool { return d.Turn != i+1 })
		if i < len(turns)-maxListed && len(findings)+len(doubts) == 0 {
			skipped++
			continue
		}
		if skipped > 0 {
			events, skipped = append(events, placedEvent{event{Note: term.Count(skipped, "turn") + " left out."}, places[i-1]}), 0
		}
		if i > 0 {
			told(turn.Told, places[i-1])
		}
		events = append(events, placedEvent{event{Heading: headingOf(i, turn), Last: i == len(turns)-1, Said: markedAnswer(turn.Text, findings, doubts)}, places[i]})
	}
	return events
}

func headingOf(index int, turn answer.Turn) string {
	if turn.Unfinished {
		return fmt.Sprintf("The agent's last words in turn %d", index+1)
	}
	return fmt.Sprintf("The agent's answer in turn %d", index+1)
}
