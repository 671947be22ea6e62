package blame

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A Relay is what a model was told of a call, where that differs from what the agent was shown.
type Relay struct {
	Call int `json:"call"`
	// ModelCall is the seq of the first request that held Text.
	ModelCall   int          `json:"model_call"`
	Text        string       `json:"text"`
	Differences []Difference `json:"differences"`
}

// A Difference is one way in which a framework changed a reply on its way to the model.
type Difference string

// The differences.
const (
	ErrorHidden        Difference = "error_hidden"
	ErrorInvented      Difference = "error_invented"
	ErrorUnmarked      Difference = "error_unmarked"
	RetryInvited       Difference = "retry_invited"
	WaitDropped        Difference = "wait_dropped"
	UncertaintyDropped Difference = "uncertainty_dropped"
	// Reworded is any other change to the words.
	Reworded Difference = "reworded"
)

// Summary says in a phrase how the text differs.
func (r Relay) Summary() string {
	phrases := make([]string, len(r.Differences))
	for i, d := range r.Differences {
		phrases[i] = map[Difference]string{
			ErrorHidden: "no error", ErrorInvented: "an error", ErrorUnmarked: "not marked as an error", RetryInvited: "to try again",
			WaitDropped: "no time to wait", UncertaintyDropped: "no sign that it may have run", Reworded: "other words",
		}[d]
	}
	return strings.Join(phrases, ", ")
}

// A reading is what an output gave the model reason to believe.
type reading struct {
	// text is cut at maxText.
	text        string
	isError     bool
	differences []Difference
}

const maxText = 2 << 10

func (r *reading) has(d Difference) bool { return r != nil && slices.Contains(r.differences, d) }

func (r *reading) addIf(holds bool, d Difference) {
	if holds {
		r.differences = append(r.differences, d)
	}
}

// read compares an output with what the agent was shown.
func read(c *evidence.Call, output api.Output) *reading {
	r := &reading{text: output.Text}
	if len(r.text) > maxText {
		r.text = strings.ToValidUTF8(r.text[:maxText], "") + "…"
	}
	told, shownText := wordsOf(output.Text), evidence.Text(c.Shown)
	shown := wordsOf(shownText)
	kept := len(shown) > 0 && len(shown.without(told)) == 0 || keepsStructure(c.Shown, told)
	if c.Told == evidence.Success {
		// Data may well speak of errors, so only an opening or a flag counts.
		opens := !intent.StartsWithError(shownText) && opensWithError(output.Text)
		// A validator's error quotes the result that it rejects, so the error may be in words that were added.
		r.isError = output.IsError || opens && (!kept || told.without(wordsOf(string(c.Shown.Result))).tellOfError())
		r.addIf(r.isError, ErrorInvented)
		r.addIf(r.isError && told.inviteRetry() && !shown.inviteRetry(), RetryInvited)
		r.addIf(!r.isError && !kept && len(shown) > 0 && hasText(c.Shown), Reworded)
		return r
	}
	r.isError = output.IsError || told.tellOfError() || opensWithError(output.Text)
	if !r.isError && !kept && readsAsSuccess(output.Text, told) {
		r.differences = []Difference{ErrorHidden}
		return r
	}
	wait := evidence.RetryAfter(c.Shown)
	r.addIf(kept && !r.isError && evidence.IsError(c.Shown), ErrorUnmarked)
	r.addIf(told.inviteRetry() && !shown.inviteRetry() && wait == 0, RetryInvited)
	r.addIf(wait > 0 && !namesWait(told, wait), WaitDropped)
	r.addIf(!kept && intent.LeavesOutcomeOpen(shownText) && !intent.LeavesOutcomeOpen(output.Text) && !told.hasAny("timeout may might unknown whether"), UncertaintyDropped)
	r.addIf(!kept && r.differences == nil, Reworded)
	return r
}

// keepsStructure reports whether the model got a result's structured content, which some frameworks send in place of its text.
func keepsStructure(m *ledger.Message, told words) bool {
	if m == nil {
		return false
	}
	structured := wordsOf(string(rawjson.Field(m.Result, "structuredContent"))).without(words{"result"})
	return len(structured) > 0 && len(structured.without(told)) == 0
}

// hasText is false for a result that has only images and the like.
func hasText(m *ledger.Message) bool { return evidence.Text(m) != rawjson.View(m.Result) }

// opensWithError looks inside a wrapping of JSON too.
func opensWithError(text string) bool {
	found := intent.StartsWithError(text)
	if rawjson.Valid([]byte(text)) {
		rawjson.Walk([]byte(text), nil, func(name string, value []byte) {
			found = found || name == "text" && intent.StartsWithError(rawjson.Text(value)) || name == "isError" && string(value) == "true"
		})
	}
	return found
}

// namesWait reports whether any number is the wait, in seconds or milliseconds.
func namesWait(told words, wait time.Duration) bool {
	return slices.ContainsFunc(told, func(word string) bool {
		n, err := strconv.ParseFloat(strings.TrimRight(word, "abcdefghijklmnopqrstuvwxyz"), 64)
		return err == nil && n > 0 && (math.Ceil(n) == math.Ceil(wait.Seconds()) || n == float64(wait.Milliseconds()))
	})
}
