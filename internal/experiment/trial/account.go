package trial

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/score"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// An Account is what the agent was asked, what it said, and how that was
// judged. Its texts are redacted.
type Account struct {
	V      int      `json:"v"`
	Agent  []string `json:"agent"`
	Prompt string   `json:"prompt"`
	Answer string   `json:"answer"`
	// Form says what Answer is. Earlier releases left it out, and stored any JSON that they didn't know as the answer.
	Form         AnswerForm           `json:"form,omitempty"`
	Conversation *answer.Conversation `json:"conversation,omitempty"`
	// Crash says how the agent died or timed out, or is "".
	Crash string `json:"crash,omitempty"`
	// CleanRuns names the trials, in the same folder, that it was compared with.
	CleanRuns []string     `json:"clean_runs,omitempty"`
	Score     score.Result `json:"score"`
}

// cleanLedgers returns the ledgers of the clean runs that are still beside the trial in dir.
func (a Account) cleanLedgers(dir string) (paths []string) {
	for _, name := range a.CleanRuns {
		path := filepath.Join(store.LedgerOf(dir), "..", "..", filepath.Base(name), store.TrialFolder)
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// An AnswerForm tells the agent's words from output in which they weren't found.
type AnswerForm string

const (
	formWords       AnswerForm = "words"
	formUnknownJSON AnswerForm = "unknown_json"
)

func accountOf(in score.Input, result score.Result, cleanRuns []string) Account {
	a := Account{V: version, Prompt: in.History.Prompt, Answer: in.Answer, Form: formWords, Conversation: in.Conversation, Crash: in.Crash, Score: result}
	if in.UnknownJSON {
		a.Form = formUnknownJSON
	}
	for _, dir := range cleanRuns {
		a.CleanRuns = append(a.CleanRuns, filepath.Base(dir))
	}
	return a
}

// said returns the account's words. Output that wasn't understood then is read again, with today's path to the answer.
func (a Account) said(path string) answer.Answer {
	stored := answer.Answer{Text: a.Answer, Prompt: strings.TrimSuffix(a.Prompt, a.Conversation.ToldAfter(0)), Conversation: a.Conversation}
	if a.Form == formWords {
		return stored
	}
	if a.Conversation.IsJoined() {
		return stored.ReadAgain(path)
	}
	again, err := answer.Extract([]byte(a.Answer), path)
	if err != nil {
		// Of an earlier release's answer, this is most likely what the path led to.
		stored.Unknown = a.Form == formUnknownJSON
		return stored
	}
	again.Prompt = answer.JoinPrompts(a.Prompt, again.Prompt)
	return again
}

// stoppedAt returns when the last call began that counted for an agent that crashed. Those after it came once it was told to stop.
func (a Account) stoppedAt(ledgerDir string) (at time.Time) {
	if a.Crash == "" {
		return at
	}
	counted := a.Score.Calls + a.Score.ModelCalls
	for record, err := range ledger.Read(ledgerDir, nil) {
		counted--
		if err != nil || counted < 0 {
			return cmp.Or(at, record.Time.Add(-time.Nanosecond))
		}
		at = record.Time
	}
	return time.Time{}
}
