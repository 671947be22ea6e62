package trial

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/ledger"
)

// The placeholders that hold the prompt. An agent with none of them gets it on stdin.
const (
	promptPlaceholder     = "{prompt}"
	promptJSONPlaceholder = "{prompt_json}"
	messagesPlaceholder   = "{messages_json}"
)

// converse takes the agent through the task's turns, and returns its answer and how it
// crashed, if it did. The error is for an agent that could not be started or understood.
func (t *trial) converse(ctx context.Context) (said answer.Answer, crash string, err error) {
	ctx, stop := withTimeout(ctx, t.agent.Timeout)
	defer stop(nil)
	defer time.AfterFunc(watchDelay, func() { t.enforceMaxCalls(ctx, stop) }).Stop()
	if t.guest != nil {
		said, crash = t.awaitTurns(ctx)
		return said, crash, nil
	}
	if t.address != nil && t.address.silentTrials >= maxSilentTrials {
		return said, "", errSilentService
	}
	defer t.inviteShims()()

	stderr, prompts := newTail(maxStderr, stop), t.Task.Prompts()
	var replies []answer.Reply
	for i := 0; i < len(prompts) && crash == ""; i++ {
		reply := answer.Reply{Told: t.setTurn(prompts[i], replies)}
		if reply.Answer, crash, err = t.launch(ctx, stop, reply.Told, stderr); err != nil {
			return said, "", err
		}
		if len(prompts) > 1 {
			reply.Recorded = t.lastRecorded()
		}
		replies = append(replies, reply)
	}
	return answer.Join(replies), crash, t.checkService(crash)
}

// lastRecorded returns the number of the ledger's last call, or 0. Judging reports a ledger that can't be read.
func (t *trial) lastRecorded() (seq int) {
	for record := range ledger.Read(t.ledgerDir, nil) {
		seq = max(seq, record.Seq)
	}
	return seq
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// setTurn sets the placeholders for the turn that follows the earlier ones, and returns its prompt, filled in.
func (t *trial) setTurn(prompt string, earlier []answer.Reply) string {
	prompt = strings.ReplaceAll(prompt, servers.TrialDir, t.Dir)
	var messages []chatMessage
	for _, reply := range earlier {
		messages = append(messages, chatMessage{"user", reply.Told}, chatMessage{"assistant", strings.TrimSpace(reply.Text)})
	}
	list, _ := json.Marshal(append(messages, chatMessage{"user", prompt})) // it holds only text
	ofTurn := []string{promptPlaceholder, prompt, promptJSONPlaceholder, string(rawjson.Quote(prompt)), messagesPlaceholder, string(list)}
	t.placeholders, t.turnEnv = strings.NewReplacer(append(ofTurn, t.fixedPlaceholders...)...), "TOOLFAULT_TURN="+strconv.Itoa(len(earlier)+1)
	return prompt
}

func (t *trial) takesPromptOnStdin() bool {
	return !slices.ContainsFunc(slices.Concat(t.agent.Command, t.agent.Env), func(word string) bool {
		return strings.Contains(word, promptPlaceholder) || strings.Contains(word, promptJSONPlaceholder) || strings.Contains(word, messagesPlaceholder)
	})
}
